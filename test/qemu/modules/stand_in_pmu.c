// SPDX-License-Identifier: GPL-2.0
/*
 * Two PMUs that answer as the kernel's drivers do for a hybrid CPU, whose CPU 0
 * is a big core.  It is for a guest without counters.  Each event happens once a
 * nanosecond in either mode, so the interrupts of a user-mode event all skid.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <asm/irq_regs.h>

#include "compat.h"

#if defined(CONFIG_X86) && defined(CONFIG_PERF_EVENTS)
#define OFFCORE_EVENT 0xb7
#define OFFCORE_MSR 0x1a6

static bool exclude_guest;
module_param(exclude_guest, bool, 0644);
MODULE_PARM_DESC(exclude_guest, "the only value of that bit that is accepted");

struct counter {
	struct hrtimer timer;
	struct perf_event *event;
	u64 read_ns;
};

static struct pmu big, small;

static bool is_own_cpu(const struct perf_event *event, int cpu)
{
	return event->pmu == (cpu ? &small : &big);
}

static void read_counter(struct perf_event *event)
{
	struct counter *counter = event->pmu_private;
	u64 now = ktime_get_ns();

	if (!event->hw.state)
		local64_add(now - counter->read_ns, &event->count);
	counter->read_ns = now;
}

static enum hrtimer_restart overflow(struct hrtimer *timer)
{
	struct counter *counter = container_of(timer, struct counter, timer);
	struct perf_event *event = counter->event;

	read_counter(event);
	event->overflow_handler(event, NULL, get_irq_regs());
	hrtimer_forward_now(timer, event->hw.sample_period);
	return HRTIMER_RESTART;
}

static void destroy(struct perf_event *event)
{
	kfree(event->pmu_private);
}

static int init_event(struct perf_event *event)
{
	struct counter *counter;

	if ((event->attr.type != PERF_TYPE_HARDWARE &&
	     event->attr.type != event->pmu->type) ||
	    (event->cpu >= 0 && !is_own_cpu(event, event->cpu)))
		return -ENOENT;
	if (event->attr.exclude_guest != exclude_guest)
		return exclude_guest ? -EOPNOTSUPP : -EINVAL;
	if ((u8)event->attr.config == OFFCORE_EVENT)
		event->hw.extra_reg.reg = OFFCORE_MSR;

	counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	if (!counter)
		return -ENOMEM;
	hrtimer_setup(&counter->timer, overflow, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	counter->event = event;
	event->pmu_private = counter;
	event->destroy = destroy;
	return 0;
}

static void start(struct perf_event *event, int flags)
{
	struct counter *counter = event->pmu_private;

	if (!is_own_cpu(event, smp_processor_id()))
		return;
	read_counter(event);
	event->hw.state = 0;
	if (is_sampling_event(event))
		hrtimer_start(&counter->timer, event->hw.sample_period,
			      HRTIMER_MODE_REL_PINNED_HARD);
}

static void stop(struct perf_event *event, int flags)
{
	struct counter *counter = event->pmu_private;

	hrtimer_try_to_cancel(&counter->timer);
	read_counter(event);
	event->hw.state = PERF_HES_STOPPED;
}

static int add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START)
		start(event, flags);
	return 0;
}

static int __init stand_in_init(void)
{
	int err;

	big = (struct pmu){
		.module = THIS_MODULE,
		.capabilities = PERF_PMU_CAP_EXTENDED_HW_TYPE,
		.event_init = init_event,
		.add = add,
		.del = stop,
		.start = start,
		.stop = stop,
		.read = read_counter,
	};
	small = big;
	err = perf_pmu_register(&small, "cpu_atom", -1);
	if (err)
		return err;
	err = perf_pmu_register(&big, "cpu_core", PERF_TYPE_RAW);
	if (err)
		perf_pmu_unregister(&small);
	return err;
}
module_init(stand_in_init);

static void __exit stand_in_exit(void)
{
	perf_pmu_unregister(&big);
	perf_pmu_unregister(&small);
}
module_exit(stand_in_exit);
#endif

MODULE_DESCRIPTION("Stands in for the counters of a hybrid CPU");
MODULE_LICENSE("GPL");
