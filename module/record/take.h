/* SPDX-License-Identifier: GPL-2.0 */
/* The first stage: from the interrupt into a ring of the CPU's own. */
#ifndef _NMIPROF_TAKE_H
#define _NMIPROF_TAKE_H

#include "record/capture.h"

/* For the sampler of a struct np_sampled_event. */
extern const struct np_sampler_ops np_capture_ops;

/* NMI context.  The parts of those that other ops share. */
void np_take_any(const struct np_sampled_event *event,
		 struct np_cpu_buffer *buffer, struct pt_regs *regs, bool late);
void np_count_missed(struct np_sampler *sampler, enum np_miss cause,
		     unsigned int count);

/* Hard interrupt context. */
void np_capture_wall(const struct np_sampled_event *event,
		     const struct np_wall_sample *sample);

#endif
