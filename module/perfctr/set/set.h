/* SPDX-License-Identifier: GPL-2.0 */
/* A set: some events, counted for a thread, a process or the machine. */
#ifndef _NMIPROF_PERFCTR_SET_H
#define _NMIPROF_PERFCTR_SET_H

#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/irq_work.h>

#include "perfctr/backend/arith.h"
#include "perfctr/set/spec.h"

struct np_set;
struct np_user;
struct pid;

/* The most kinds of core that a hybrid CPU has. */
#define NP_MAX_CORE_KINDS 4

enum np_scope {
	NP_THREAD,
	NP_PROCESS,
	NP_MACHINE,
};

/**
 * struct np_subject - what is counted, and for whom
 * @scope: how much
 * @pid: of the thread or process; NULL for the machine
 * @user: who pays; NULL for anybody with privilege
 */
struct np_subject {
	enum np_scope scope;
	struct pid *pid;
	struct np_user *user;
};

/**
 * struct np_page - belongs to a target, so that it outlasts a change of set
 * @shared: NULL until it is first mapped
 * @rdpmc: the thread's process may use RDPMC
 */
struct np_page {
	struct nmiprof_page *shared;
	bool rdpmc;
};

static inline bool np_page_mapped(const struct np_page *page)
{
	return page && READ_ONCE(page->shared);
}

/**
 * struct np_slot - one event of a set
 * @item: what was asked for
 * @stand_in: the TSC counts in place of cycles
 * @carried: taken over from the set before, by keep=
 * @counter: the kernel's counters for the event, unless we program one for it
 * @set: its owner
 * @overflow: with a period, raises its overflows on the pmu source
 * @nr_overflow_events: of @overflow_events
 * @overflow_events: raise them on the perf source, each on one kind of core
 */
struct np_slot {
	struct np_item item;
	bool stand_in;
	u64 carried;
	struct np_perf_counter *counter;
	struct np_set *set;
	struct np_overflow overflow;
	unsigned int nr_overflow_events;
	struct perf_event *overflow_events[NP_MAX_CORE_KINDS];
};

/**
 * struct np_set - events that start and stop together
 * @running: CPUs count for it
 * @suspended: an overflow has halted everything but the TSC
 * @retired: it has given up all but its counts
 * @hooked: it holds the scheduler's tracepoints
 * @reserved: it holds one of the places for the machine's sets
 * @nr: of @slots
 * @nr_wants: of @wants
 * @resting: a bit for each slot that is to have no counter just now
 * @thread_counts: those of a thread, which is on one CPU at a time
 * @cpu_counts: else those of each CPU
 * @page: where the thread may read its counts, or NULL
 * @rows: the counts of each task, with by=process or by=thread
 * @wants: on the pmu source, the hardware events, choosiest first
 * @subject: borrowed from the target
 * @options: as asked for
 * @hold: on the counters; its source is NP_SOURCE_AUTO if there is none
 * @task: the thread, if that is the scope
 * @function: the function to which counting is confined, or NULL
 * @cpus: where a set of the machine counts
 * @tasks: under the tracking lock
 * @machine_node: in cpu.c's list while a machine's set is running
 * @nr_tasks: under the tracking lock
 * @uncounted: tasks that found no room, or that the user may not trace
 * @calls: to the function of @function
 * @carried_tsc: as np_slot.carried
 * @overflowed: a bit for each slot that is due
 * @signal_owed: their signal is still to be sent
 * @suspend_work: leaves the NMI
 * @signal_work: leaves hard interrupt context, on PREEMPT_RT
 * @started: a bit for each slot whose np_slot.counter it has started
 * @nr_turns: of @turns; 0 if all of its events fit at once
 * @turn: the present one
 * @turns: the slots that count in each
 * @note: text that is kept for the set's users, or NULL
 * @charge: bytes charged to the user
 * @slots: in the order given
 */
struct np_set {
	bool running;
	bool suspended;
	bool retired;
	bool hooked;
	bool reserved;
	unsigned int nr;
	unsigned int nr_wants;
	u32 resting;
	struct np_cpu_counts *thread_counts;
	struct np_cpu_counts __percpu *cpu_counts;
	struct np_page *page;
	struct np_rows *rows;
	struct np_want *wants;
	struct np_subject subject;
	struct np_options options;
	struct np_hold hold;
	struct task_struct *task;
	struct np_function_probe *function;
	cpumask_var_t cpus;
	struct list_head tasks;
	struct list_head machine_node;
	unsigned int nr_tasks;
	atomic_t uncounted;
	atomic_long_t calls;
	u64 carried_tsc;
	unsigned long overflowed;
	unsigned int signal_owed;
	struct irq_work suspend_work;
	struct irq_work signal_work;
	u32 started;
	unsigned int nr_turns;
	unsigned int turn;
	u32 turns[NMIPROF_MAX_EVENTS];
	char *note;
	size_t charge;
	struct np_slot slots[];
};

/* Whether nothing is left to count. */
static inline bool np_set_ended(const struct np_set *set)
{
	return set->retired ||
	       (set->subject.scope != NP_MACHINE && !READ_ONCE(set->nr_tasks));
}

#endif
