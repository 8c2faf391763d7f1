/* SPDX-License-Identifier: GPL-2.0 */
/* What changed between two profiles, and whether sampling could explain it. */
#ifndef NMIPROF_LIB_ANALYSIS_DIFF_H
#define NMIPROF_LIB_ANALYSIS_DIFF_H

#include "lib/analysis/calltree.h"

/* The two sides of a call tree or a change. */
enum {
	BEFORE,
	AFTER
};

struct diff_scale {
	double period[2]; /* what a sample stands for */
	double sigmas; /* standard errors that a change must exceed */
};

/* In nanoseconds or events, or in samples if the periods are unknown. */
struct change {
	double value[2];
	double delta;
	double noise;
	bool significant; /* the delta is beyond the noise */
};

/*
 * Sets the periods.  Returns NULL, or a message to be freed if the two events
 * cannot be compared.
 */
char *diff_scale_init(struct diff_scale *scale, const struct event *before,
		      const struct event *after);

/* Sets the threshold to suit the number of changes that @tree will show. */
void diff_scale_fit(struct diff_scale *scale, const struct calltree *tree);

struct change diff_change(const struct diff_scale *scale,
			  const uint64_t samples[2]);

#endif
