// SPDX-License-Identifier: GPL-2.0
/*
 * Readers take every frame of a mode but the first for a return address, and step
 * back a byte into its call.  So the others that are stored there are one too high.
 */
#include <linux/perf_event.h>

#include "record/detail.h"

bool np_prepend_frame(struct np_cpu_buffer *buffer, struct np_record *record,
		      struct pt_regs *exact)
{
	struct np_frame *user = np_record_user(record);

	if (record->nr_kernel + record->nr_user > NP_STREAM_MAX_DEPTH) {
		if (record->nr_user)
			record->nr_user--;
		else
			record->nr_kernel--;
	}
	if (user_mode(exact)) {
		user->value++;
		memmove(user + 1, user, record->nr_user++ * sizeof(*user));
		return np_space_lookup(np_resolver_space(buffer->resolver,
							 current->mm),
				       instruction_pointer(exact), user);
	}

	if (record->nr_kernel++)
		record->kernel[0]++;
	memmove(np_record_user(record), user, record->nr_user * sizeof(*user));
	memmove(record->kernel + 1, record->kernel,
		(record->nr_kernel - 1) * sizeof(long));
	record->kernel[0] = instruction_pointer(exact);
	return true;
}

/* A branch record is zero or all ones where its address was withheld. */
static bool is_in_mode(u64 address, bool kernel)
{
	return address && address < ULONG_MAX - 1 &&
	       kernel == (address >= TASK_SIZE);
}

unsigned int np_list_branches(const struct np_detail *detail,
			      enum np_branch_list list, bool kernel,
			      unsigned long addresses[2 * NP_MAX_BRANCHES])
{
	unsigned int nr = 0;

	for (unsigned int i = 0; i < detail->nr_branches; i++) {
		const struct perf_branch_entry *branch = &detail->branches[i];

		if (!is_in_mode(branch->from, kernel) ||
		    !is_in_mode(branch->to, kernel) ||
		    (list == NP_BRANCHES_MISPREDICTED && !branch->mispred))
			continue;
		addresses[nr] = branch->from + !!nr;
		addresses[nr + 1] = branch->to + 1;
		nr += 2;
	}
	return nr;
}
