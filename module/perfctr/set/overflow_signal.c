// SPDX-License-Identifier: GPL-2.0
/*
 * An overflow suspends its set until the thread resumes it, so the handler's own
 * work is not counted and no period can flood the thread with signals.
 */
#include <linux/sched/signal.h>

#include "compat/perf.h"
#include "perfctr/set/cpu.h"
#include "perfctr/set/cpu_counts.h"
#include "perfctr/set/overflow_signal.h"
#include "pmu/perf_event.h"

static void send_signal(struct irq_work *work)
{
	struct np_set *set = container_of(work, struct np_set, signal_work);
	struct kernel_siginfo info;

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

/* A period goes with the thread, so it needs a counter of its own. */
int np_overflow_signal_open(struct np_set *set, struct np_error *why)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];
		struct perf_event_attr attr;
		struct perf_event *event;

		if (!slot->item.period)
			continue;
		np_perf_attr(&attr, &slot->item.event);
		attr.sample_period = slot->item.period;
		attr.disabled = true;
		attr.pinned = true;
		event = np_perf_create(&attr, -1, set->task, on_perf_overflow,
				       slot);
		if (IS_ERR(event))
			return np_fail(why, PTR_ERR(event),
				       "the kernel will not interrupt on %s",
				       slot->item.event.name);
		slot->overflow_event = event;
	}
	return 0;
}

void np_overflow_signal_close(struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		if (set->slots[i].overflow_event)
			perf_event_release_kernel(set->slots[i].overflow_event);
		set->slots[i].overflow_event = NULL;
	}
}

void np_overflow_signal_start(struct np_set *set)
{
	unsigned long overflowed = set->overflowed;

	set->overflowed = 0;
	WRITE_ONCE(set->suspended, false);
	for (unsigned int i = 0; set->options.signal && i < set->nr; i++) {
		struct np_count *count = &set->thread_counts->events[i];
		struct np_slot *slot = &set->slots[i];

		if (overflowed & BIT(i))
			count->due = count->sum + slot->item.period;
		if (!slot->overflow_event)
			continue;
		perf_event_period(slot->overflow_event,
				  np_count_until_due(count));
		perf_event_enable(slot->overflow_event);
	}
}

void np_overflow_signal_stop(struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++)
		if (set->slots[i].overflow_event)
			perf_event_disable(set->slots[i].overflow_event);
	irq_work_sync(&set->suspend_work);
	irq_work_sync(&set->signal_work);
}
