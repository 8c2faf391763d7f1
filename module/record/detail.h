/* SPDX-License-Identifier: GPL-2.0 */
/* What a precise address and a branch stack add to a sample.  NMI context. */
#ifndef _NMIPROF_DETAIL_H
#define _NMIPROF_DETAIL_H

#include "record/cpu_buffer.h"
#include "sampler/sampler.h"

/* A sample's branches make a list for each of these, in each mode. */
enum np_branch_list {
	NP_BRANCHES_TAKEN,
	NP_BRANCHES_MISPREDICTED,
	NP_NR_BRANCH_LISTS
};

/*
 * Puts the address of @exact before the frames of @record, which has nothing
 * after them yet.  False on a cache miss.
 */
bool np_prepend_frame(struct np_cpu_buffer *buffer, struct np_record *record,
		      struct pt_regs *exact);

/*
 * Stores the source and the target of each branch that is in @list and stays in
 * the kernel, or else in user mode.  Returns the number of addresses.
 */
unsigned int np_list_branches(const struct np_detail *detail,
			      enum np_branch_list list, bool kernel,
			      unsigned long addresses[2 * NP_MAX_BRANCHES]);

#endif
