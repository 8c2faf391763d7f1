/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds one copy of a stack. */
#ifndef NMIPROF_LIB_UNWIND_WALK_H
#define NMIPROF_LIB_UNWIND_WALK_H

#include "lib/unwind/trail.h"

/*
 * Adds callers to @sample until it has @max_depth frames, and sets its end.  If
 * they end for want of tables that may yet come, returns their mapping; else
 * PROFILE_NONE.
 */
uint32_t walk_stack(struct sites *sites, struct trails *trails,
		    struct profile *profile, unsigned int max_depth,
		    const struct stack_copy *copy,
		    struct partial_sample *sample);

#endif
