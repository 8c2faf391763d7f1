// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/unwind/trail.h"

void trail_reset(struct trail *trail, const struct thread *thread,
		 struct code_map *code, uint32_t generation)
{
	code_map_get(code);
	code_map_put(trail->code);
	trail->code = code;
	trail->pid = thread->pid;
	trail->generation = generation;
	trail->abi = thread->abi;
	trail->length = 0;
}

void trail_extend(struct trail *trail, unsigned int kept,
		  const struct footprint *steps, const uint32_t *locations,
		  unsigned int count)
{
	unsigned int first = PROFILE_MAX_DEPTH - kept - count;

	memcpy(&trail->steps[first], steps, count * sizeof(*steps));
	memcpy(&trail->locations[first], locations, count * sizeof(*locations));
	trail->length = kept + count;
}

void trails_free(struct trails *trails)
{
	for (size_t i = 0; i < ARRAY_SIZE(trails->by_thread); i++)
		code_map_put(trails->by_thread[i].code);
}
