/* SPDX-License-Identifier: GPL-2.0 */
/* The threads whose waits a session follows, by the address of their task. */
#ifndef _NMIPROF_THREADS_H
#define _NMIPROF_THREADS_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/rculist_nulls.h>
#include <linux/sched.h>

#include "uapi/stream.h"

#define NP_THREAD_BUCKET_BITS 12

/* Samples of a wait that still lack a stack.  The times are local_clock()'s. */
struct np_owed {
	u64 from;
	u64 to;
	u32 periods;
};

/**
 * struct np_thread - one of them
 * @node: in its bucket
 * @task: not held: the thread is removed at its last switch.  NULL while free
 * @state: enum np_thread_state.  This and the next four belong to the
 *	scheduler's hooks, which its run queue's lock serialises
 * @is_light_sleep: it is blocked, but does not count as load
 * @runs: how often it has been switched in
 * @since: when it entered @state
 * @ran_ns: its time on a CPU before that.  Its waiting clock lags by as much
 * @sampled_ns: the part of that which has been sampled
 * @lock: for removing it, and for the rest
 * @cell: on its waiting clock, where the period that is to be sampled begins
 * @due: the moment in that period that is sampled
 * @counted_to: up to when a wait that goes on has been counted
 * @owed: for NP_STATE_RUNNABLE and NP_STATE_BLOCKED
 * @next_free: private
 */
struct np_thread {
	struct hlist_nulls_node node;
	struct task_struct *task;
	u8 state;
	bool is_light_sleep;
	unsigned int runs;
	u64 since;
	u64 ran_ns;
	u64 sampled_ns;

	raw_spinlock_t lock;
	u64 cell;
	u64 due;
	u64 counted_to;
	struct np_owed owed[2];
	struct np_thread *next_free;
};

/**
 * struct np_threads - the table.  Hooks cannot allocate, so it has an array
 * @buckets: searched with no lock, and an entry may be reused meanwhile
 * @lock: for changing them
 * @free: entries that have been used
 * @nr_used: entries from here on never have
 * @size: of @array
 * @array: the entries
 */
struct np_threads {
	struct hlist_nulls_head buckets[1 << NP_THREAD_BUCKET_BITS];
	raw_spinlock_t lock;
	struct np_thread *free;
	unsigned int nr_used;
	unsigned int size;
	struct np_thread array[];
};

/* Up to then it may wait, as for its files to close. */
static __always_inline bool np_task_is_dead(const struct task_struct *task)
{
	return READ_ONCE(task->__state) == TASK_DEAD;
}

/* NULL without memory.  kvfree() undoes it. */
struct np_threads *np_threads_new(unsigned int size);

/* The rest need interrupts off. */

static __always_inline struct np_thread *
np_thread_find(struct np_threads *threads, const struct task_struct *task)
{
	unsigned long bucket = hash_ptr(task, NP_THREAD_BUCKET_BITS);
	struct hlist_nulls_node *at;
	struct np_thread *thread;

	do {
		hlist_nulls_for_each_entry_rcu(thread, at,
					       &threads->buckets[bucket], node)
			if (READ_ONCE(thread->task) == task)
				return thread;
	} while (get_nulls_value(at) != bucket);
	return NULL;
}

/*
 * Adds a copy of @model, unless its task is there already.  NULL if the task is
 * dead, and an error if the table is full.
 */
struct np_thread *np_thread_add(struct np_threads *threads,
				const struct np_thread *model);
void np_thread_remove(struct np_threads *threads, struct task_struct *task);

#endif
