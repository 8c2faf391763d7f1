/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_LIB_ANALYSIS_PRECISE_H
#define NMIPROF_LIB_ANALYSIS_PRECISE_H

#include "lib/profile/profile.h"

/*
 * A precise sample is recorded as its address, and then the whole stack of its
 * interrupt, which came later.  This keeps of that stack what is above the sampled
 * function.  If the function had returned by then, its callers are unknown.
 * Call it once, when the profile has its names.
 */
void join_precise_stacks(struct profile *profile);

#endif
