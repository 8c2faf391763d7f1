/* SPDX-License-Identifier: GPL-2.0 */
/* The strip of activity above a flame graph, and what strip.js needs for it. */
#ifndef NMIPROF_OPCTL_FLAME_STRIP_H
#define NMIPROF_OPCTL_FLAME_STRIP_H

#include "opctl/flame/activity.h"

#define STRIP_HEIGHT 68 /* pixels */

/* Prints it across the page, from @y down. */
void strip_print(const struct activity *activity, const struct event *event,
		 unsigned int y);

/* Prints the attributes that say when the samples of @node were taken. */
void strip_print_cells(const struct activity *activity, uint32_t node);

#endif
