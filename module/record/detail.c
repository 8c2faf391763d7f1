// SPDX-License-Identifier: GPL-2.0
/*
 * NMI context.
 *
 * Readers take every frame of a mode but the first for a return address, and step
 * back a byte into its call.  So the others that are stored there are one too high.
 */
#include <linux/perf_event.h>

#include "record/detail.h"
#include "record/steps.h"
#include "record/take.h"

/* @record has nothing after its frames yet.  False on a cache miss. */
static bool prepend_frame(struct np_cpu_buffer *buffer,
			  struct np_record *record, struct pt_regs *exact)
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

/* Stores both ends of each branch that stays in one mode, and counts them. */
static unsigned int list_branches(const struct np_detail *detail,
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

/*
 * @exact is good only for its address and its mode: the rest may be the kernel's
 * registers.  So the stack is that of @regs, the interrupt's, or else there is none.
 */
static void capture_precise(const struct np_sampled_event *event,
			    struct np_cpu_buffer *buffer, struct pt_regs *exact,
			    struct pt_regs *regs)
{
	const struct np_capture *capture = event->capture;
	struct np_record *record;
	bool resolved;

	if (user_mode(exact) && !current->mm) {
		buffer->stats.no_mm++;
		return;
	}
	record = np_begin_record(event, buffer, 1);
	if (!record)
		return;

	buffer->stats.idle += !user_mode(exact) && np_found_idle();
	if (!capture->depth)
		regs = NULL;
	else if (!user_mode(regs) && user_mode(exact))
		regs = np_user_regs_behind(buffer, regs);
	else if (!user_mode(regs))
		regs = np_add_kernel_frames(buffer, record, regs,
					    capture->depth);
	resolved = np_add_user_part(capture, buffer, record, regs);
	resolved &= prepend_frame(buffer, record, exact);
	np_complete_record(capture, buffer, record, regs, resolved, NULL);
}

static void capture_branches(const struct np_sampled_event *event,
			     struct np_cpu_buffer *buffer,
			     enum np_branch_list list, bool kernel)
{
	const struct np_capture *capture = event->capture;
	unsigned int nr = list_branches(np_sampler_detail(&event->sampler),
					list, kernel, buffer->callers);
	struct np_record *record;
	bool resolved = true;

	if (!nr || np_ring_room(&buffer->ring) < NP_RECORD_MAX_SIZE(nr))
		return;
	record = np_ring_at(&buffer->ring, buffer->ring.head);
	*record = (struct np_record){
		.counter = capture->branch_counter + list,
		.flags = NP_RECORD_BRANCHES,
	};
	if (kernel) {
		record->nr_kernel = nr;
		memcpy(record->kernel, buffer->callers, nr * sizeof(long));
	} else {
		const struct np_space *space =
			np_resolver_space(buffer->resolver, current->mm);

		record->nr_user = nr;
		for (unsigned int i = 0; i < nr; i++)
			resolved &= np_space_lookup(space, buffer->callers[i],
						    &np_record_user(record)[i]);
	}
	np_complete_record(capture, buffer, record, NULL, resolved, NULL);
}

static void take_detail(const struct np_sampled_event *event,
			struct np_cpu_buffer *buffer, struct pt_regs *regs,
			bool late)
{
	const struct np_detail *detail = np_sampler_detail(&event->sampler);
	unsigned long head = buffer->ring.head;

	if (!detail->exact || (!event->kernel && !user_mode(detail->exact))) {
		np_take_any(event, buffer, regs, false);
	} else if (np_current_is_target(event->capture, buffer)) {
		buffer->stats.received++;
		capture_precise(event, buffer, detail->exact, regs);
	}
	if (buffer->ring.head == head || np_found_guest())
		return;
	for (unsigned int list = 0; list < NP_NR_BRANCH_LISTS; list++) {
		if (event->kernel)
			capture_branches(event, buffer, list, true);
		if (event->sampler.event.user && np_entry_regs(current))
			capture_branches(event, buffer, list, false);
	}
}

static void take_detailed_sample(struct np_sampler *sampler,
				 struct pt_regs *regs, bool late)
{
	np_take_with(sampler, regs, late, take_detail);
}

const struct np_sampler_ops np_capture_detail_ops = {
	.sample = take_detailed_sample,
	.missed = np_count_missed,
};
