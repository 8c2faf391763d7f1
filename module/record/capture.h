/* SPDX-License-Identifier: GPL-2.0 */
/* What a session's samples hold. */
#ifndef _NMIPROF_CAPTURE_H
#define _NMIPROF_CAPTURE_H

#include "record/cpu_buffer.h"
#include "sampler/sampler.h"
#include "task/target.h"

/**
 * struct np_capture - what a session's samples hold, and where they go
 * @buffers: the rings
 * @targets: whom to sample
 * @depth: callers to record
 * @stack_bytes: if not 0, user stacks are copied, not walked
 * @timestamps: each sample has its own time
 * @cgroups: tasks are described with theirs
 * @any_lock_held: some event's samples may be taken in the code that caused them
 * @branch_counter: the number of the first enum np_branch_list; 0 if there are none
 * @start_ns: the monotonic time at the start
 */
struct np_capture {
	struct np_buffers buffers;
	struct np_targets targets;
	unsigned int depth;
	unsigned int stack_bytes;
	bool timestamps;
	bool cgroups;
	bool any_lock_held;
	unsigned int branch_counter;
	u64 start_ns;
};

/**
 * struct np_sampled_event - one event of a session
 * @sampler: its ops are those of take.h or detail.h, unless it is the wall clock
 * @capture: the session's
 * @counter: the number that its samples carry
 * @kernel: whether they may show the kernel
 * @by_period: it was asked for by a period, not a rate
 */
struct np_sampled_event {
	struct np_sampler sampler;
	struct np_capture *capture;
	unsigned int counter;
	bool kernel;
	bool by_period;
};

/* Begins a run, before any of its samples. */
void np_capture_reset(struct np_capture *capture);

/**
 * struct np_wall_sample - a sample of the wall clock
 * @wall: its state and weight
 * @ago_ns: how long ago its span began
 * @regs: where it was interrupted, if it was running.  Else it has these two:
 * @kernel: its kernel stack
 * @nr_kernel: the addresses in that
 */
struct np_wall_sample {
	struct np_stream_wall wall;
	u64 ago_ns;
	struct pt_regs *regs;
	const unsigned long *kernel;
	unsigned int nr_kernel;
};

/* NMI context.  Where @task entered the kernel; NULL if that is in no program. */
struct pt_regs *np_entry_regs(struct task_struct *task);

/* NMI context.  Leaves in @pending any cgroup that has no cookie yet. */
void np_describe_task(const struct np_capture *capture,
		      struct task_struct *task, struct mm_struct *mm,
		      struct np_task *description, struct np_pending *pending);

/* NMI context.  The time of the run that was so long ago. */
u64 np_capture_time(const struct np_capture *capture, u64 ago_ns);

/* NMI context.  For another task than the last, or when the clock is due. */
void np_meet_task(const struct np_capture *capture,
		  struct np_cpu_buffer *buffer);

/* NMI context.  Commits a record that has more than its frames, or is not @resolved. */
void np_complete_record(const struct np_capture *capture,
			struct np_cpu_buffer *buffer, struct np_record *record,
			struct pt_regs *user_regs, bool resolved,
			const struct np_wall_sample *sample);

/* NMI context.  Counts a sample that interrupted another. */
void np_lose_nested(const struct np_capture *capture);

/* The rest runs in NMI context too. */

static __always_inline u64 np_comm_word(const struct task_struct *task,
					int index)
{
	u64 word;

	memcpy(&word, task->comm + index * sizeof(word), sizeof(word));
	return word;
}

static __always_inline bool np_is_last_task(const struct np_task_identity *last)
{
	const struct task_struct *task = current;

	static_assert(sizeof(last->comm) == sizeof(task->comm));
	return last->pid == task->pid && last->start_time == task->start_time &&
	       last->exec_id == task->self_exec_id &&
	       last->comm[0] == np_comm_word(task, 0) &&
	       last->comm[1] == np_comm_word(task, 1);
}

static __always_inline void np_commit_record(struct np_cpu_buffer *buffer,
					     struct np_record *record,
					     void *end)
{
	size_t size = end - (void *)record;

	record->units = size / NP_RECORD_UNIT;
	np_ring_commit(&buffer->ring, size);
}

#endif
