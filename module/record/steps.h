/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that every kind of sample is written in.  NMI context. */
#ifndef _NMIPROF_STEPS_H
#define _NMIPROF_STEPS_H

#include "arch/unwind.h"
#include "record/capture.h"
#include "record/user_stack.h"
#include "user_regs.h"

static __always_inline bool
np_current_is_target(const struct np_capture *capture,
		     struct np_cpu_buffer *buffer)
{
	if (!np_is_last_task(&buffer->last) ||
	    time_after_eq(jiffies, buffer->look_at))
		np_meet_task(capture, buffer);
	return buffer->last_is_target;
}

static inline struct pt_regs *np_user_regs_behind(struct np_cpu_buffer *buffer,
						  struct pt_regs *interrupted)
{
	struct pt_regs *regs = np_entry_regs(current);

	return regs ? np_regs_behind(interrupted, regs, &buffer->user_regs) :
		      NULL;
}

/* Adds @regs' own frame and up to @callers more.  False on a cache miss. */
static __always_inline bool np_add_user_frames(struct np_cpu_buffer *buffer,
					       struct np_record *record,
					       struct pt_regs *regs,
					       unsigned int callers)
{
	const struct np_space *space =
		np_resolver_space(buffer->resolver, current->mm);
	struct np_frame *frames = np_record_user(record);
	bool resolved =
		np_space_lookup(space, instruction_pointer(regs), frames);
	unsigned int i;

	if (callers)
		callers = np_unwind_user(regs, buffer->callers, callers);
	for (i = 0; i < callers; i++)
		resolved &= np_space_lookup(space, buffer->callers[i],
					    &frames[i + 1]);
	record->nr_user = callers + 1;
	return resolved;
}

/* Goes on from the kernel's frames, unless there is no room or no @regs. */
static __always_inline bool np_add_user_part(const struct np_capture *capture,
					     struct np_cpu_buffer *buffer,
					     struct np_record *record,
					     struct pt_regs *regs)
{
	unsigned int depth = capture->depth;
	bool resolved = true;

	if (regs && record->nr_kernel <= depth)
		resolved = np_add_user_frames(
			buffer, record, regs,
			capture->stack_bytes ? 0 : depth - record->nr_kernel);
	if (depth && record->nr_kernel + record->nr_user > depth)
		buffer->stats.backtrace_aborted++;
	return resolved;
}

/* Returns the user registers, if the stack is to go on from there. */
static __always_inline struct pt_regs *
np_add_kernel_frames(struct np_cpu_buffer *buffer, struct np_record *record,
		     struct pt_regs *regs, unsigned int depth)
{
	record->nr_kernel = 1;
	record->kernel[0] = instruction_pointer(regs);
	if (!depth)
		return NULL;
	record->nr_kernel += np_unwind_kernel(regs, &record->kernel[1], depth);
	return np_user_regs_behind(buffer, regs);
}

static __always_inline struct np_record *
np_begin_record(const struct np_sampled_event *event,
		struct np_cpu_buffer *buffer, unsigned int weight)
{
	const struct np_capture *capture = event->capture;
	unsigned long room = np_ring_room(&buffer->ring);
	struct np_record *record;

	if (unlikely(room < buffer->ring.size / 2 + NP_RING_ENTRY_SIZE)) {
		if (!READ_ONCE(buffer->kicked)) {
			WRITE_ONCE(buffer->kicked, true);
			irq_work_queue(&buffer->kick);
		}
		if (room < NP_RECORD_MAX_SIZE(capture->depth) +
				   (capture->stack_bytes ?
					    NP_USER_STACK_OVERHEAD :
					    0)) {
			buffer->stats.lost_overflow += weight;
			return NULL;
		}
	}
	record = np_ring_at(&buffer->ring, buffer->ring.head);
	*record = (struct np_record){ .counter = event->counter };
	return record;
}

/* Gives @take this CPU's buffer, unless another sample is being written there. */
static __always_inline void
np_take_with(struct np_sampler *sampler, struct pt_regs *regs, bool late,
	     void (*take)(const struct np_sampled_event *event,
			  struct np_cpu_buffer *buffer, struct pt_regs *regs,
			  bool late))
{
	const struct np_sampled_event *event =
		container_of(sampler, struct np_sampled_event, sampler);
	struct np_cpu_buffer *buffer =
		this_cpu_ptr(event->capture->buffers.cpu);

	if (unlikely(READ_ONCE(buffer->writing))) {
		np_lose_nested(event->capture);
		return;
	}
	WRITE_ONCE(buffer->writing, true);
	barrier(); /* An NMI from here on leaves the buffer alone. */
	take(event, buffer, regs, late);
	barrier(); /* Pairs with the one above. */
	WRITE_ONCE(buffer->writing, false);
}

#endif
