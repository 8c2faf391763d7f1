/* SPDX-License-Identifier: GPL-2.0 */
/* The first stage: from the interrupt into a ring of the CPU's own. */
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
 * @sampler: its ops are one of the two below, unless it is the wall clock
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

extern const struct np_sampler_ops np_capture_ops;
/* For an event that is precise or has branches. */
extern const struct np_sampler_ops np_capture_detail_ops;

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

/* Hard interrupt context.  Takes a sample of current. */
void np_capture_wall(const struct np_sampled_event *event,
		     const struct np_wall_sample *sample);

/* The rest is for sleeper.c, which writes records of its own. */

/* NMI context.  Where @task entered the kernel; NULL if that is in no program. */
struct pt_regs *np_entry_regs(struct task_struct *task);

/* NMI context.  Leaves in @pending any cgroup that has no cookie yet. */
void np_describe_task(const struct np_capture *capture,
		      struct task_struct *task, struct mm_struct *mm,
		      struct np_task *description, struct np_pending *pending);

/* NMI context.  The time of the run that was so long ago. */
u64 np_capture_time(const struct np_capture *capture, u64 ago_ns);

#endif
