/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the samples that found a CPU with nothing to do. */
#ifndef NMIPROF_LIB_PROFILE_IDLE_H
#define NMIPROF_LIB_PROFILE_IDLE_H

#include "lib/profile/profile.h"

#define IDLE_PID 0

/*
 * For a sample of the idle task.  That also serves the interrupts that come to
 * an idle CPU, which are work: all of a router's, for one.
 */
bool location_is_idle(const struct profile *profile, uint32_t location);

bool sample_is_idle(const struct profile *profile, const struct sample *sample);

#endif
