/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's summed samples one at a time, each with a time, in order. */
#ifndef NMIPROF_OPCTL_SCRIPT_TIMELINE_H
#define NMIPROF_OPCTL_SCRIPT_TIMELINE_H

#include "lib/profile/profile.h"
#include "lib/profile/stretch.h"

struct timeline {
	uint64_t samples, undated; /* that it has, and that it leaves out */
	uint64_t resolution_ns; /* how well the times are known; 0 if exactly */

	/* private: */
	struct series *heap;
	size_t nr_series;
};

/* @profile was read with its times.  @stretch is what was read of it, or NULL. */
void timeline_init(struct timeline *timeline, const struct profile *profile,
		   uint32_t event, const struct stretch *stretch);

/* NULL after the last. */
const struct sample *timeline_next(struct timeline *timeline,
				   uint64_t *time_ns);

void timeline_free(struct timeline *timeline);

#endif
