// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "lib/profile/stretch.h"

/* Its multiples, modulo 2^32, fill the range more evenly than any other's. */
#define GOLDEN_RATIO_32 0x9e3779b9U

static uint64_t count_before(const struct spread *spread, uint64_t time_ns,
			     uint32_t serial)
{
	double phase = (uint32_t)(serial * GOLDEN_RATIO_32) / 0x1p32;
	double part;

	if (time_ns <= spread->time_ns)
		return 0;
	if (time_ns - spread->time_ns >= spread->span_ns)
		return spread->count;
	part = (double)(time_ns - spread->time_ns) / spread->span_ns;
	return MIN((uint64_t)(part * spread->count + phase), spread->count);
}

struct spread spread_within(const struct spread *spread,
			    const struct stretch *stretch, uint32_t serial)
{
	uint64_t start = MAX(spread->time_ns, stretch->start_ns);
	uint64_t end = MIN(spread->time_ns + spread->span_ns, stretch->end_ns);

	return (struct spread){
		.time_ns = start,
		.span_ns = end > start ? end - start : 0,
		.count = count_before(spread, stretch->end_ns, serial) -
			 count_before(spread, stretch->start_ns, serial),
	};
}
