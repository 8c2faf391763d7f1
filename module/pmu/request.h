/* SPDX-License-Identifier: GPL-2.0 */
/* What a consumer may ask of a sampler. */
#ifndef _NMIPROF_REQUEST_H
#define _NMIPROF_REQUEST_H

#include <linux/bits.h>

#include "core/error.h"
#include "pmu/event.h"

#define NP_DEFAULT_HZ 1000
#define NP_MAX_HZ 50000
/* Jitter halves a period at most, and errata rule out less than 128. */
#define NP_MIN_PERIOD 256
#define NP_MAX_PERIOD BIT_ULL(40)

enum np_source_id {
	NP_SOURCE_AUTO,
	NP_SOURCE_PMU,
	NP_SOURCE_PERF,
	NP_SOURCE_NMI,
	NP_SOURCE_TIMER,
};

const char *np_source_name(enum np_source_id id);
int np_source_parse(enum np_source_id *id, const char *text,
		    struct np_error *why);

/**
 * struct np_request - what a consumer asks for
 * @source: may be NP_SOURCE_AUTO
 * @event: what to sample
 * @period: events between samples, or 0 to go by @hz.  Where a clock stands in
 *	for cycles, this is still in cycles, at np_sampler.khz
 * @hz: samples a second on each CPU
 */
struct np_request {
	enum np_source_id source;
	struct np_event event;
	u64 period;
	unsigned int hz;
};

/* Refuses a rate or a period that is out of range. */
int np_request_check(const struct np_request *request, struct np_error *why);

#endif
