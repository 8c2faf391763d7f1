// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/stream/code_map.h"

#define MAX_WRITERS 65536

struct code_map *code_map_new(struct address_map *files, size_t nr_ranges)
{
	struct code_map *code =
		xmalloc(sizeof(*code) + nr_ranges * sizeof(code->ranges[0]));

	*code = (struct code_map){ .files = files, .references = 1 };
	return code;
}

void code_map_put(struct code_map *code)
{
	if (code && !--code->references)
		free(code);
}

bool code_maps_add(struct code_maps *maps, uint32_t writer, uint32_t serial,
		   struct code_map *code)
{
	struct code_map **slot;

	if (writer >= MAX_WRITERS || !serial)
		return false;
	while (maps->nr_writers <= writer)
		ARRAY_APPEND(maps->by_writer, maps->nr_writers);
	if (!maps->by_writer[writer])
		maps->by_writer[writer] =
			xcalloc(NP_STREAM_MAPS_KEPT, sizeof(struct code_map *));
	slot = &maps->by_writer[writer][serial % NP_STREAM_MAPS_KEPT];
	code_map_put(*slot);
	*slot = code_map_get(code);
	code->serial = serial;
	return true;
}

struct code_map *code_maps_find(const struct code_maps *maps, uint32_t writer,
				uint32_t serial)
{
	struct code_map *code;

	if (writer >= maps->nr_writers || !maps->by_writer[writer])
		return NULL;
	code = maps->by_writer[writer][serial % NP_STREAM_MAPS_KEPT];
	return code && code->serial == serial ? code : NULL;
}

void code_maps_free(struct code_maps *maps)
{
	for (uint32_t writer = 0; writer < maps->nr_writers; writer++) {
		struct code_map **kept = maps->by_writer[writer];

		for (int i = 0; kept && i < NP_STREAM_MAPS_KEPT; i++)
			code_map_put(kept[i]);
		free(kept);
	}
	free(maps->by_writer);
}
