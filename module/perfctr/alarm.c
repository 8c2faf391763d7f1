// SPDX-License-Identifier: GPL-2.0
/*
 * An overflow suspends its set until the thread resumes it, so the handler's own
 * work is not counted and no period can flood the thread with signals.
 */
#include <linux/sched/signal.h>

#include "perfctr/alarm.h"
#include "perfctr/cpu.h"
#include "perfctr/tally.h"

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

void np_alarm_raise(struct np_slot *slot)
{
	struct np_set *set = slot->set;

	/* A counter of the kernel's runs on while the tally is not counting. */
	if (READ_ONCE(set->suspended) || READ_ONCE(set->tally->cpu) < 0)
		return;
	set_bit(slot - set->slots, &set->overflowed);
	irq_work_queue(&set->suspend_work);
}

/* NMI context.  The counter runs on, so the tally's difference stays true. */
static u32 on_overflow(struct np_overflow *overflow, struct pt_regs *regs)
{
	np_alarm_raise(container_of(overflow, struct np_slot, overflow));
	return 0;
}

void np_alarm_init(struct np_set *set)
{
	set->suspend_work = IRQ_WORK_INIT_HARD(suspend);
	set->signal_work = IRQ_WORK_INIT(send_signal);
	for (unsigned int i = 0; i < set->nr; i++)
		set->slots[i].overflow.handler = on_overflow;
	np_alarm_reset(set);
}

static u64 sum_of(const struct np_slot *slot)
{
	return slot->set->tally->counts[slot - slot->set->slots].sum;
}

u32 np_alarm_distance(const struct np_slot *slot)
{
	/* Past due if the thread left its CPU just as the counter overflowed. */
	return max_t(s64, slot->due - sum_of(slot), NP_MIN_ALARM_PERIOD);
}

void np_alarm_flush(struct np_set *set)
{
	irq_work_sync(&set->suspend_work);
	irq_work_sync(&set->signal_work);
}

void np_alarm_rewind(struct np_set *set)
{
	unsigned int i;

	for_each_set_bit(i, &set->overflowed, set->nr)
		set->slots[i].due =
			sum_of(&set->slots[i]) + set->slots[i].item.period;
	set->overflowed = 0;
	WRITE_ONCE(set->suspended, false);
}

void np_alarm_reset(struct np_set *set)
{
	set->overflowed = 0;
	for (unsigned int i = 0; i < set->nr; i++)
		set->slots[i].due = set->slots[i].item.period;
}
