/* SPDX-License-Identifier: GPL-2.0 */
/* What a session has on each CPU: a ring, and all else that sampling writes. */
#ifndef _NMIPROF_CPU_BUFFER_H
#define _NMIPROF_CPU_BUFFER_H

#include <linux/ptrace.h>

#include "core/error.h"
#include "core/pages.h"
#include "record/resolve.h"
#include "record/ring.h"

/* A ring's size is given in these. */
#define NP_RING_ENTRY_SIZE (2 * sizeof(long))

/* Counted by a ring's writer.  Those up to @no_memory are among @received. */
struct np_cpu_stats {
	unsigned long received;
	unsigned long late;
	unsigned long idle;
	unsigned long lost_overflow;
	unsigned long backtrace_aborted;
	unsigned long invalid_eip;
	unsigned long no_mm;
	unsigned long nested;
	unsigned long no_memory;
	unsigned long throttled;
	unsigned long overrun;
};

/* What changes when another task runs, or the same one execs or is renamed. */
struct np_task_identity {
	u64 start_time;
	u64 exec_id;
	u64 comm[TASK_COMM_LEN / sizeof(u64)];
	pid_t pid;
};

/**
 * struct np_cpu_buffer - one writer's ring
 * @ring: of struct np_record
 * @pages: its memory
 * @drained_task: for the drain alone, like the next two: the task at the tail
 * @drained_time: the time there
 * @idle_ns: the CPU's idle time when it was last looked at
 * @last: the task that was last interrupted
 * @look_at: the jiffies from which a sample looks at that and the clock again
 * @time_ns: what the clock then said, since the start
 * @step_end_ns: when the step of time that it lay in ends
 * @due: NP_RECORD_TASK and NP_RECORD_TIME, if the ring lacks the latest
 * @last_is_target: whether that task is to be sampled
 * @writing: a sample is being taken.  Another can interrupt it if one is of a
 *	software event, or while hotplug moves "nmi" to or from a plain timer
 * @kicked: the drain has been asked to come early; it clears this
 * @resolver: for user addresses; NULL while there is no ring
 * @stats: they outlive the ring
 * @kick: asks for @drain_work
 * @drain_work: drains all of the session's rings
 * @callers: scratch space for a stack
 * @user_regs: and for the registers that it starts from
 */
struct np_cpu_buffer {
	struct np_ring ring;
	struct np_pages pages;
	struct np_task drained_task;
	u64 drained_time;
	u64 idle_ns;

	struct np_task_identity last ____cacheline_aligned_in_smp;
	unsigned long look_at;
	u64 time_ns;
	u64 step_end_ns;
	u8 due;
	bool last_is_target;
	bool writing;
	bool kicked;
	struct np_resolver *resolver;
	struct np_cpu_stats stats;
	struct irq_work kick;
	struct work_struct *drain_work;
	unsigned long callers[NP_STREAM_MAX_DEPTH + 1];
	struct pt_regs user_regs;
};

/**
 * struct np_buffers - those of a session
 * @cpu: each CPU's, from init to exit
 * @sleepers: for the stacks of threads that are on no CPU
 * @cpus: those that are sampled
 * @resolver: for all of them
 * @ring_size: in bytes
 * @slack: the longest record
 * @drain_work: is queued when a ring is half full
 * @hotplug: gives a ring to a CPU that comes online
 */
struct np_buffers {
	struct np_cpu_buffer __percpu *cpu;
	struct np_cpu_buffer sleepers;
	const struct cpumask *cpus;
	struct np_late_resolver resolver;
	unsigned long ring_size;
	size_t slack;
	struct work_struct *drain_work;
	struct hlist_node hotplug;
};

/**
 * struct np_buffers_request - what np_buffers_open() is to make
 * @entries: in each ring; rounded up
 * @stack_bytes: of a user stack in a record
 * @with_sleepers: whether that ring is needed
 */
struct np_buffers_request {
	unsigned long entries;
	unsigned long stack_bytes;
	bool with_sleepers;
};

/* @buffers starts zeroed.  Before open, set its cpus and drain_work. */
int np_buffers_init(struct np_buffers *buffers);
void np_buffers_exit(struct np_buffers *buffers);

int np_buffers_open(struct np_buffers *buffers,
		    const struct np_buffers_request *request,
		    struct np_cookies *cookies, struct np_error *why);
/* Nothing may be sampling, and no record pending. */
void np_buffers_close(struct np_buffers *buffers);

/* Writers are the CPUs by their numbers, and then the sleepers. */
static inline unsigned int np_nr_writers(void)
{
	return nr_cpu_ids + 1;
}

/* NULL for a CPU that cannot exist. */
static inline struct np_cpu_buffer *np_buffer_of(struct np_buffers *buffers,
						 unsigned int writer)
{
	if (writer == nr_cpu_ids)
		return &buffers->sleepers;
	return cpu_possible(writer) ? per_cpu_ptr(buffers->cpu, writer) : NULL;
}

static inline bool np_buffer_has_ring(const struct np_cpu_buffer *buffer)
{
	/* Pairs with add_ring(). */
	return buffer && smp_load_acquire(&buffer->resolver);
}

int np_buffers_register(void);
void np_buffers_unregister(void);

#endif
