/* SPDX-License-Identifier: GPL-2.0 */
/* The branches of a recording that was made with -b; see event_is_branches(). */
#ifndef NMIPROF_LIB_ANALYSIS_BRANCHES_H
#define NMIPROF_LIB_ANALYSIS_BRANCHES_H

#include "lib/profile/profile.h"

/* @from and @to are locations.  @taken includes @mispredicted. */
struct branch {
	uint32_t from, to;
	uint64_t taken, mispredicted;
};

struct branches {
	struct branch *list; /* in no order; the caller frees it */
	size_t count;
	uint64_t taken, mispredicted;
};

/* The profile must have been read with its callers. */
void branches_sum(struct branches *branches, const struct profile *profile);

/* Leaves each branch at its source alone, so no view takes a target for a caller. */
void branches_drop_targets(struct profile *profile);

#endif
