/* SPDX-License-Identifier: GPL-2.0 */
/* Counts events, by name, around stretches of code; see perfctr_region(3). */
#ifndef NMIPROF_PERFCTR_REGION_H
#define NMIPROF_PERFCTR_REGION_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perfctr_region;

#pragma GCC visibility push(default)

/*
 * Counts @events, such as "instructions:u cycles:u", for the calling thread.
 * On failure returns NULL, with errno and perfctr_error() set.
 */
struct perfctr_region *perfctr_region_open(const char *events);
void perfctr_region_close(struct perfctr_region *region);

/* The events between each start and the next stop are added up.  0 or -1. */
int perfctr_region_start(struct perfctr_region *region);
int perfctr_region_stop(struct perfctr_region *region);
void perfctr_region_reset(struct perfctr_region *region);

/* Events are numbered from 0, in the order given, and @index must be one. */
unsigned int perfctr_region_size(const struct perfctr_region *region);
const char *perfctr_region_name(const struct perfctr_region *region,
				unsigned int index);
uint64_t perfctr_region_count(const struct perfctr_region *region,
			      unsigned int index);

/* The percentage of the time since open that the event had a counter, or -1. */
double perfctr_region_coverage(const struct perfctr_region *region,
			       unsigned int index);

/* The count since open, inside regions or not; UINT64_MAX on failure. */
uint64_t perfctr_region_read(const struct perfctr_region *region,
			     unsigned int index);

/* Why this thread's last open or control failed, as a sentence. */
const char *perfctr_error(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
