/* SPDX-License-Identifier: GPL-2.0 */
/* The first stage: from the interrupt into a ring of the CPU's own. */
#ifndef _NMIPROF_CAPTURE_H
#define _NMIPROF_CAPTURE_H

#include "record/resolve.h"
#include "record/ring.h"
#include "sampler/sampler.h"

/* What changes when another task runs, or the same one execs or is renamed. */
struct np_task_identity {
	u64 start_time;
	u64 exec_id;
	u64 comm[TASK_COMM_LEN / sizeof(u64)];
	pid_t pid;
};

/**
 * struct np_cpu_buffer - all that sampling on one CPU writes to
 * @ring: of struct np_record
 * @drained_task: for the drain alone: the task as of the ring's tail
 * @last: the task that was last interrupted
 * @last_is_target: whether it is to be sampled
 * @last_is_written: whether the ring has its description
 * @writing: a sample is being taken.  A session has one source, so another can
 *	interrupt it only while hotplug moves "nmi" to or from a plain timer
 * @kicked: the drain has been asked to come early; it clears this
 * @kick: asks it
 * @callers: scratch space for a user stack
 * @resolver: for user addresses
 */
struct np_cpu_buffer {
	struct np_ring ring;
	struct np_task drained_task;

	struct np_task_identity last ____cacheline_aligned_in_smp;
	bool last_is_target;
	bool last_is_written;
	bool writing;
	bool kicked;
	struct irq_work kick;
	unsigned long callers[NP_STREAM_MAX_DEPTH];
	struct np_resolver resolver;
};

/**
 * struct np_channel - one event of a session
 * @sampler: its ops are np_capture_ops
 * @counter: the number that its samples carry
 * @depth: callers to record
 */
struct np_channel {
	struct np_sampler sampler;
	unsigned int counter;
	unsigned int depth;
};

extern const struct np_sampler_ops np_capture_ops;

/* @entries is rounded up.  @kick is called in an interrupt, at half full. */
int np_capture_open(unsigned long entries, void (*kick)(void),
		    struct np_error *why);
/* The samplers must be stopped, and np_capture_flush() called since. */
void np_capture_close(void);

/* Waits for the records that are in the rings now to be complete. */
void np_capture_flush(void);

/* NULL for a CPU that has not been online. */
struct np_cpu_buffer *np_cpu_buffer(unsigned int cpu);

#endif
