/* SPDX-License-Identifier: GPL-2.0 */
/* Stretches of a profile's time, and the samples that lie in them. */
#ifndef NMIPROF_LIB_PROFILE_STRETCH_H
#define NMIPROF_LIB_PROFILE_STRETCH_H

#include <stdint.h>

/* Later times are refused, so that no sum of a few overflows.  It is 36 years. */
#define TIME_LIMIT_NS (1ULL << 60)

/* From the start of the profile.  The end is not in it. */
struct stretch {
	uint64_t start_ns, end_ns;
};

/* Samples that lie evenly over a time, or all at one if @span_ns is 0. */
struct spread {
	uint64_t time_ns, span_ns;
	uint64_t count;
};

/*
 * The part of @spread that is in @stretch.  The parts in adjoining stretches add
 * up exactly.  @serial decides the rounding, which is fair if it counts up from
 * one spread to the next.
 */
struct spread spread_within(const struct spread *spread,
			    const struct stretch *stretch, uint32_t serial);

#endif
