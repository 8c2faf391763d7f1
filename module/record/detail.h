/* SPDX-License-Identifier: GPL-2.0 */
/* Takes samples that have a precise address or a branch stack. */
#ifndef _NMIPROF_DETAIL_H
#define _NMIPROF_DETAIL_H

#include "sampler/sampler.h"

/* A sample's branches make a list for each of these, in each mode. */
enum np_branch_list {
	NP_BRANCHES_TAKEN,
	NP_BRANCHES_MISPREDICTED,
	NP_NR_BRANCH_LISTS
};

/* For the sampler of a struct np_sampled_event that has either. */
extern const struct np_sampler_ops np_capture_detail_ops;

#endif
