/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_OPCTL_FLAME_SVG_H
#define NMIPROF_OPCTL_FLAME_SVG_H

#include "lib/analysis/diff.h"
#include "opctl/flame/activity.h"

#define FLAME_DEFAULT_MIN_PERCENT 0.01

struct flame {
	const struct calltree *tree; /* sorted, and not empty */
	const struct event *event;
	const struct diff_scale *diff; /* NULL unless the tree has two sides */
	const struct activity *activity; /* NULL if it has */
	const char *title;
	double min_percent; /* narrower frames are left out */
	uint64_t lost;
};

/* Prints the graph as one SVG file that needs no other. */
void flame_print(const struct flame *flame);

#endif
