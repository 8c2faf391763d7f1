// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel loads of known shares.  Writing a time in milliseconds to a file in
 * /sys/module/kload/parameters runs that load in the writer, for that long.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/sched.h>

/* The same instructions in every caller, so that shares go by @turns. */
static __always_inline void spin(unsigned long turns)
{
	while (turns--)
		barrier();
}

/* noipa keeps identical functions apart, and their names free of suffixes. */
#define DEFINE_SPINNER(name)                                         \
	static __attribute__((noipa)) void name(unsigned long turns) \
	{                                                            \
		spin(turns);                                         \
	}

DEFINE_SPINNER(kload_fifty)
DEFINE_SPINNER(kload_thirty_irqs_off)
DEFINE_SPINNER(kload_twenty)
DEFINE_SPINNER(kload_thirty_on_waking)
DEFINE_SPINNER(kload_seventy_after)

#define TURNS_A_PERCENT 4000

static void shares_round(void)
{
	kload_fifty(50 * TURNS_A_PERCENT);
	local_irq_disable();
	kload_thirty_irqs_off(30 * TURNS_A_PERCENT);
	local_irq_enable();
	kload_twenty(20 * TURNS_A_PERCENT);
	cond_resched();
}

/* Nearly all with interrupts off, so that two CPUs have them off together. */
static void blind_round(void)
{
	local_irq_disable();
	kload_thirty_irqs_off(100 * TURNS_A_PERCENT);
	local_irq_enable();
	cond_resched();
}

/* What KVM looks like to an interrupt that ends a guest's run. */
static void guest_round(void)
{
	current->flags |= PF_VCPU;
	kload_fifty(100 * TURNS_A_PERCENT);
	current->flags &= ~PF_VCPU;
	kload_twenty(100 * TURNS_A_PERCENT);
	cond_resched();
}

static unsigned int step_us = 100;
module_param(step_us, uint, 0644);

/* Wakes on every second multiple of step_us, and works for half a step. */
static void in_step_round(void)
{
	static unsigned long turns = 1000;
	u64 step = step_us * NSEC_PER_USEC;
	ktime_t wake = (div64_u64(ktime_get_ns(), 2 * step) + 1) * 2 * step;
	ktime_t begun;

	set_current_state(TASK_UNINTERRUPTIBLE);
	schedule_hrtimeout(&wake, HRTIMER_MODE_ABS);

	begun = ktime_get();
	kload_thirty_on_waking(3 * turns);
	kload_seventy_after(7 * turns);
	if (ktime_sub(ktime_get(), begun) < step / 2)
		turns += turns / 16 + 1;
	else
		turns -= turns / 16;
}

static int run(const char *text, const struct kernel_param *param)
{
	void (*round)(void) = param->arg;
	unsigned int ms;
	ktime_t end;
	int err;

	err = kstrtouint(text, 10, &ms);
	if (err)
		return err;

	/* Loads on several CPUs must not take turns at the parameter's lock. */
	kernel_param_unlock(THIS_MODULE);
	end = ktime_add_ms(ktime_get(), ms);
	while (ktime_before(ktime_get(), end))
		round();
	kernel_param_lock(THIS_MODULE);
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = run };

module_param_cb(shares, &run_ops, shares_round, 0200);
module_param_cb(blind, &run_ops, blind_round, 0200);
module_param_cb(guest, &run_ops, guest_round, 0200);
module_param_cb(in_step, &run_ops, in_step_round, 0200);

MODULE_DESCRIPTION("Kernel loads of known shares");
MODULE_LICENSE("GPL");
