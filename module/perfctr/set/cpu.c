// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU counts for the machine's sets, and then for those of its task, oldest
 * first; that is also the order in which they get counters.
 *
 * It finds and uses a set only with interrupts off, and only if the set is
 * running.  So once it has answered an interrupt that was sent after the set
 * was stopped, it has let go of the set for good.
 */
#include <linux/cpu.h>
#include <linux/rculist.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "perfctr/set/cpu.h"
#include "perfctr/set/cpu_counts.h"
#include "perfctr/set/rows.h"
#include "perfctr/set/tracked_task.h"

/**
 * struct cpu_sets - the sets that one CPU is counting for
 * @nr_task: of @task
 * @nr_machine: of @machine
 * @online: the machine's sets count here
 * @machine_busy: the counters that they use
 * @task: those of the current task, and then NULL
 * @found: room for those of another task
 * @machine: those of the machine
 */
struct cpu_sets {
	unsigned int nr_task;
	unsigned int nr_machine;
	bool online;
	unsigned long machine_busy;
	struct np_set *task[NP_MAX_TASK_SETS + 1];
	struct np_set *found[NP_MAX_TASK_SETS + 1];
	struct np_set *machine[NP_MAX_MACHINE_SETS];
};

static DEFINE_PER_CPU(struct cpu_sets, cpu_sets);

/* Guards the next two.  Readers of the list just keep interrupts off. */
static DEFINE_MUTEX(machine_lock);
static LIST_HEAD(machine_sets);
static unsigned int nr_reserved;

/* Running sets with a row for each task, which must fold at every switch. */
static atomic_t nr_with_rows __read_mostly;

static struct np_cpu_counts *counts_here(const struct np_set *set)
{
	return set->thread_counts ?: this_cpu_ptr(set->cpu_counts);
}

static __always_inline void start_sets(struct np_set *const *sets,
				       unsigned int nr,
				       struct task_struct *task,
				       unsigned long *busy)
{
	for (unsigned int i = 0; i < nr; i++) {
		struct np_cpu_counts *counts = counts_here(sets[i]);

		np_cpu_counts_start(counts, task, *busy);
		*busy |= counts->placement.counters;
	}
}

static __always_inline void stop_sets(struct np_set *const *sets,
				      unsigned int nr, struct task_struct *task)
{
	for (unsigned int i = 0; i < nr; i++)
		np_cpu_counts_stop(counts_here(sets[i]), task);
}

static void start_current(struct cpu_sets *cpu)
{
	unsigned long busy = cpu->machine_busy;

	cpu->nr_task = np_tracked_counting(current, cpu->task);
	start_sets(cpu->task, cpu->nr_task, current, &busy);
}

void np_cpu_refresh(void)
{
	struct cpu_sets *cpu = this_cpu_ptr(&cpu_sets);

	lockdep_assert_irqs_disabled();
	stop_sets(cpu->task, cpu->nr_task, current);
	start_current(cpu);
}

static void stop_all(void)
{
	struct cpu_sets *cpu = this_cpu_ptr(&cpu_sets);

	lockdep_assert_irqs_disabled();
	stop_sets(cpu->task, cpu->nr_task, current);
	stop_sets(cpu->machine, cpu->nr_machine, current);
	cpu->nr_task = 0;
	cpu->task[0] = NULL;
	cpu->nr_machine = 0;
	cpu->machine_busy = 0;
}

static void start_all(void)
{
	struct cpu_sets *cpu = this_cpu_ptr(&cpu_sets);
	struct np_set *set;

	list_for_each_entry_rcu(set, &machine_sets, machine_node,
				irqs_disabled())
		if (cpu->online && cpu->nr_machine < NP_MAX_MACHINE_SETS &&
		    cpumask_test_cpu(smp_processor_id(), set->cpus))
			cpu->machine[cpu->nr_machine++] = set;
	start_sets(cpu->machine, cpu->nr_machine, current, &cpu->machine_busy);
	start_current(cpu);
}

void np_cpu_while_paused(void (*change)(void *), void *data)
{
	unsigned long flags;

	local_irq_save(flags);
	stop_all();
	change(data);
	start_all();
	local_irq_restore(flags);
}

static void note_online(void *online)
{
	__this_cpu_write(cpu_sets.online, online);
}

void np_cpu_set_online(void *online)
{
	np_cpu_while_paused(note_online, online);
}

static noinline void fold_rows(struct np_set *const *sets, unsigned int nr,
			       struct task_struct *task)
{
	for (unsigned int i = 0; i < nr; i++)
		if (sets[i]->rows)
			np_cpu_counts_fold(counts_here(sets[i]), task);
}

static void pass_faults(struct task_struct *prev, struct task_struct *next)
{
	__this_cpu_add(np_software.fault_base,
		       np_task_faults(prev) - np_task_faults(next));
}

static noinline void switch_sets(struct task_struct *prev,
				 struct task_struct *next, bool same)
{
	struct cpu_sets *cpu = this_cpu_ptr(&cpu_sets);
	unsigned long busy = cpu->machine_busy;

	if (atomic_read(&nr_with_rows)) {
		fold_rows(cpu->machine, cpu->nr_machine, prev);
		fold_rows(cpu->task, cpu->nr_task, prev);
	}
	if (same) {
		pass_faults(prev, next);
		return;
	}
	stop_sets(cpu->task, cpu->nr_task, prev);
	pass_faults(prev, next);
	cpu->nr_task = np_tracked_counting(next, cpu->task);
	start_sets(cpu->task, cpu->nr_task, next, &busy);
}

/* The probe itself.  Between tasks with the same sets, the counts go on counting. */
void np_cpu_switch(void *data, bool preempt, struct task_struct *prev,
		   struct task_struct *next, unsigned int prev_state)
{
	struct cpu_sets *cpu = this_cpu_ptr(&cpu_sets);
	bool same = np_tracked_counts_for(next, cpu->task);

	__this_cpu_inc(np_software.switches);
	if (likely(same && !atomic_read(&nr_with_rows)))
		pass_faults(prev, next);
	else
		switch_sets(prev, next, same);
}

/* By its last switch a task may have been reaped, and have no number left. */
void np_cpu_exit(void)
{
	struct cpu_sets *cpu = this_cpu_ptr(&cpu_sets);

	fold_rows(cpu->machine, cpu->nr_machine, current);
}

static void add_migration(struct np_set *set, struct task_struct *task, int to)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		if (set->slots[i].item.kind != NP_MIGRATIONS ||
		    READ_ONCE(set->suspended))
			continue;
		if (set->rows)
			atomic64_inc(&np_rows_find(set, task)[i]);
		atomic64_inc(&np_cpu_counts_of(set, to)->migrations);
		return;
	}
}

void np_cpu_migrate(struct task_struct *task, int to)
{
	struct cpu_sets *cpu = this_cpu_ptr(&cpu_sets);
	unsigned int nr = np_tracked_counting(task, cpu->found);
	struct np_set *set;

	for (unsigned int i = 0; i < nr; i++)
		add_migration(cpu->found[i], task, to);
	/* It counts where the task arrives, whichever CPU moves it. */
	list_for_each_entry_rcu(set, &machine_sets, machine_node,
				irqs_disabled())
		if (cpumask_test_cpu(to, set->cpus))
			add_migration(set, task, to);
}

int np_cpus_reserve(struct np_set *set, struct np_error *why)
{
	mutex_lock(&machine_lock);
	set->reserved = nr_reserved < NP_MAX_MACHINE_SETS;
	nr_reserved += set->reserved;
	mutex_unlock(&machine_lock);

	if (!set->reserved)
		return np_fail(why, -EBUSY,
			       "%d sets are counting the machine already",
			       NP_MAX_MACHINE_SETS);
	return 0;
}

void np_cpus_unreserve(struct np_set *set)
{
	mutex_lock(&machine_lock);
	nr_reserved -= set->reserved;
	mutex_unlock(&machine_lock);
}

static void take_in(void *info)
{
	const struct np_set *set = info;

	if (set->subject.scope == NP_MACHINE) {
		stop_all();
		start_all();
	} else {
		np_cpu_refresh();
	}
}

static void tell_cpus(struct np_set *set)
{
	/* A thread that is running here is neither running nor moving elsewhere. */
	if (set->task == current) {
		local_irq_disable();
		np_cpu_refresh();
		local_irq_enable();
		return;
	}

	cpus_read_lock();
	on_each_cpu(take_in, set, true);
	cpus_read_unlock();
}

void np_cpus_start(struct np_set *set)
{
	if (set->rows)
		atomic_inc(&nr_with_rows);

	/* Publishes the set; pairs with should_count() in tracked_task.c. */
	smp_store_release(&set->running, true);
	if (set->subject.scope == NP_MACHINE) {
		mutex_lock(&machine_lock);
		list_add_tail_rcu(&set->machine_node, &machine_sets);
		mutex_unlock(&machine_lock);
	}
	tell_cpus(set);
}

void np_cpus_stop(struct np_set *set)
{
	WRITE_ONCE(set->running, false);
	if (set->subject.scope == NP_MACHINE) {
		mutex_lock(&machine_lock);
		list_del_rcu(&set->machine_node);
		mutex_unlock(&machine_lock);
	}
	tell_cpus(set);

	if (set->rows)
		atomic_dec(&nr_with_rows);
}

static bool counts_on(int cpu, void *set)
{
	if (set)
		return READ_ONCE(np_cpu_counts_of(set, cpu)->cpu) == cpu;
	return READ_ONCE(per_cpu(cpu_sets.nr_task, cpu)) ||
	       READ_ONCE(per_cpu(cpu_sets.nr_machine, cpu));
}

void np_cpus_refresh(struct np_set *set)
{
	on_each_cpu_cond(counts_on, take_in, set, true);
}

static void fold_sets(struct np_set *const *sets, unsigned int nr,
		      const struct np_set *only)
{
	for (unsigned int i = 0; i < nr; i++)
		if (!only || sets[i] == only)
			np_cpu_counts_fold(counts_here(sets[i]), current);
}

static void fold_here(void *set)
{
	struct cpu_sets *cpu = this_cpu_ptr(&cpu_sets);

	fold_sets(cpu->machine, cpu->nr_machine, set);
	fold_sets(cpu->task, cpu->nr_task, set);
}

void np_cpus_fold(struct np_set *set)
{
	on_each_cpu_cond(counts_on, fold_here, set, true);
}
