// SPDX-License-Identifier: GPL-2.0
/*
 * An overflow suspends its set until the thread resumes it, so the handler's own
 * work is not counted and no period can flood the thread with signals.
 */
#include <linux/cpu.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "compat/perf.h"
#include "perfctr/set/cpu.h"
#include "perfctr/set/cpu_counts.h"
#include "perfctr/set/overflow_signal.h"
#include "pmu/perf_event.h"

/*
 * The kernel takes current for the sender, and zeroes si_pid if the thread knows
 * no number for it: the idle task, or one outside its PID namespace.  The signal
 * then waits until the thread runs again.  PREEMPT_RT sends from a kernel thread,
 * so there waiting would not help.
 */
static bool can_send(const struct np_set *set)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) ||
	       task_pid_nr_ns(current, task_active_pid_ns(set->task));
}

static void send_signal(struct irq_work *work)
{
	struct np_set *set = container_of(work, struct np_set, signal_work);
	struct kernel_siginfo info;

	/* The work may be queued again while it runs on another CPU. */
	if (!can_send(set) || !xchg(&set->signal_owed, false))
		return;
	clear_siginfo(&info);
	info.si_signo = set->options.signal;
	info.si_code = NMIPROF_SI_OVERFLOW;
	info.si_pid = READ_ONCE(set->overflowed);
	send_sig_info(info.si_signo, &info, set->task);
}

/* Hard interrupt context, straight after the NMI. */
static void suspend(struct irq_work *work)
{
	struct np_set *set = container_of(work, struct np_set, suspend_work);

	if (set->suspended)
		return;
	WRITE_ONCE(set->signal_owed, true);
	WRITE_ONCE(set->suspended, true);
	np_cpu_refresh();
	irq_work_queue(&set->signal_work);
}

/* NMI context, on the thread's CPU. */
static void raise_overflow(struct np_slot *slot)
{
	struct np_set *set = slot->set;

	/* A counter of the kernel's runs on while the set is not counting. */
	if (READ_ONCE(set->suspended) || READ_ONCE(set->thread_counts->cpu) < 0)
		return;
	set_bit(slot - set->slots, &set->overflowed);
	irq_work_queue(&set->suspend_work);
}

/* NMI context.  The counter runs on, so the count's difference stays true. */
static u32 on_overflow(struct np_overflow *overflow, struct pt_regs *regs)
{
	raise_overflow(container_of(overflow, struct np_slot, overflow));
	return 0;
}

void np_overflow_signal_init(struct np_set *set)
{
	set->suspend_work = IRQ_WORK_INIT_HARD(suspend);
	set->signal_work = IRQ_WORK_INIT(send_signal);
	for (unsigned int i = 0; i < set->nr; i++)
		set->slots[i].overflow.handler = on_overflow;
}

/* NMI context. */
static void on_perf_overflow(struct perf_event *event,
			     struct perf_sample_data *data,
			     struct pt_regs *regs)
{
	raise_overflow(np_perf_context(event));
}

static int add_overflow_event(struct np_slot *slot, int pmu_type)
{
	struct perf_event_attr attr;
	struct perf_event *event;

	np_perf_attr(&attr, &slot->item.event);
	if (pmu_type)
		np_perf_aim(&attr, pmu_type);
	attr.sample_period = slot->item.period;
	attr.disabled = true;
	attr.pinned = true;
	event = np_perf_create(&slot->item.event, &attr, -1, slot->set->task,
			       on_perf_overflow, slot);
	if (!IS_ERR(event))
		slot->overflow_events[slot->nr_overflow_events++] = event;
	return PTR_ERR_OR_ZERO(event);
}

static bool has_overflow_event(const struct np_slot *slot, int pmu_type)
{
	for (unsigned int i = 0; i < slot->nr_overflow_events; i++)
		if (np_perf_pmu_type(slot->overflow_events[i]) == pmu_type)
			return true;
	return false;
}

/* A kind of core that lacks the event does not count it either. */
static void cover_other_cores(struct np_slot *slot)
{
	int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		int pmu_type = np_perf_core_pmu(cpu);

		if (pmu_type > 0 && !has_overflow_event(slot, pmu_type) &&
		    slot->nr_overflow_events < NP_MAX_CORE_KINDS)
			add_overflow_event(slot, pmu_type);
	}
	cpus_read_unlock();
}

/* A period goes with the thread, so it needs a counter of its own. */
int np_overflow_signal_open(struct np_set *set, struct np_error *why)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];
		int err;

		if (!slot->item.period)
			continue;
		err = add_overflow_event(slot, 0);
		if (err)
			return np_fail(why, err,
				       "the kernel will not interrupt on %s",
				       slot->item.event.name);
		cover_other_cores(slot);
	}
	return 0;
}

void np_overflow_signal_close(struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];

		while (slot->nr_overflow_events)
			perf_event_release_kernel(
				slot->overflow_events
					[--slot->nr_overflow_events]);
	}
}

/* The driver refuses a period below the CPU's least, but has taken @longest. */
static void restart(struct perf_event *event, u64 period, u64 longest)
{
	while (perf_event_period(event, period) && period < longest)
		period *= 2;
	perf_event_enable(event);
}

void np_overflow_signal_start(struct np_set *set)
{
	unsigned long overflowed = set->overflowed;

	set->overflowed = 0;
	set->signal_owed = false;
	WRITE_ONCE(set->suspended, false);
	for (unsigned int i = 0; set->options.signal && i < set->nr; i++) {
		struct np_count *count = &set->thread_counts->events[i];
		struct np_slot *slot = &set->slots[i];

		if (overflowed & BIT(i))
			count->due = count->sum + slot->item.period;
		for (unsigned int k = 0; k < slot->nr_overflow_events; k++)
			restart(slot->overflow_events[k],
				np_count_until_due(count), slot->item.period);
	}
}

void np_overflow_signal_stop(struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];

		for (unsigned int k = 0; k < slot->nr_overflow_events; k++)
			perf_event_disable(slot->overflow_events[k]);
	}
	irq_work_sync(&set->suspend_work);
	irq_work_sync(&set->signal_work);
}
