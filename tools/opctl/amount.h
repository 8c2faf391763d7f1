/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_OPCTL_AMOUNT_H
#define NMIPROF_OPCTL_AMOUNT_H

#include "lib/profile/profile.h"

struct amount {
	char text[32];
};

/*
 * Samples times their period, for people: "1.25 s", "310 ms" or "4.20 M".  With
 * @sign, a value above zero starts with '+'.
 */
struct amount amount_of(const struct event *event, double value, bool sign);

static inline struct amount amount_of_samples(const struct event *event,
					      uint64_t samples)
{
	return amount_of(event, (double)samples * event->period, false);
}

/* Its samples are shown as time, since they stand for no time on a CPU. */
static inline bool event_is_timed_wall(const struct event *event)
{
	return event_is_wall(event) && event->clock && event->period;
}

#endif
