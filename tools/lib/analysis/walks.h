/* SPDX-License-Identifier: GPL-2.0 */
/* Judges the stacks that do not say how they end, as walks of frame pointers. */
#ifndef NMIPROF_LIB_ANALYSIS_WALKS_H
#define NMIPROF_LIB_ANALYSIS_WALKS_H

#include "lib/profile/profile.h"

/*
 * Gives STACK_SHORT_WALK to those that reach neither main nor the start of a
 * thread.  The profile needs its callers and its names.
 */
void mark_short_walks(struct profile *profile);

#endif
