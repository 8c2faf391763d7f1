// SPDX-License-Identifier: GPL-2.0
/* Asking the kernel's driver for a counter. */
#include <linux/cpumask.h>
#include <linux/cred.h>
#include <linux/sched/task.h>

#include "arch/pmu.h"
#include "arch/precise.h"
#include "compat/perf.h"
#include "core/error.h"
#include "pmu/perf_event.h"

/* Only an event that samples can be precise.  Any driver takes this period. */
#define TRIAL_PERIOD 0x10000

void np_perf_attr(struct perf_event_attr *attr, const struct np_event *event)
{
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = event->type,
		.config = event->config,
		.config1 = event->config1,
		.config2 = event->config2,
		.precise_ip = event->precise,
		/* Or PEBS would keep records back, for a ring that we lack. */
		.wakeup_events = 1,
		.exclude_user = !event->user,
		.exclude_kernel = !event->kernel,
	};
	/* It refuses these bits, so the sampler drops the other mode's samples. */
	if (event->precise && np_precise_is_ibs()) {
		attr->exclude_user = false;
		attr->exclude_kernel = false;
	}
	if (event->type == PERF_TYPE_RAW)
		attr->config = np_pmu_translate(event->config);
}

static struct perf_event *create_as_current(struct perf_event_attr attr,
					    int cpu, struct task_struct *task,
					    perf_overflow_handler_t handler,
					    void *context)
{
	struct perf_event *event;

	/* Some drivers demand this bit, and some refuse it. */
	attr.exclude_guest = true;
	event = perf_event_create_kernel_counter(&attr, cpu, task, handler,
						 context);
	if (event != ERR_PTR(-EINVAL) && event != ERR_PTR(-EOPNOTSUPP))
		return event;
	attr.exclude_guest = false;
	return perf_event_create_kernel_counter(&attr, cpu, task, handler,
						context);
}

/*
 * Consumers check the rights of whoever opened a file.  The kernel would check
 * current's too, and a user's do not reach to a whole CPU's counter.
 */
static struct perf_event *create(struct perf_event_attr attr, int cpu,
				 struct task_struct *task,
				 perf_overflow_handler_t handler, void *context)
{
	struct cred *cred = prepare_kernel_cred(&init_task);
	const struct cred *saved;
	struct perf_event *event;

	if (!cred)
		return ERR_PTR(-ENOMEM);
	saved = override_creds(cred);
	event = create_as_current(attr, cpu, task, handler, context);
	revert_creds(saved);
	put_cred(cred);
	return event;
}

/* Nothing that is exported says which it is, but the kernel finds it for cycles. */
int np_perf_core_pmu(int cpu)
{
	struct perf_event_attr attr;
	struct perf_event *event;
	int type;

	np_perf_attr(&attr, &np_event_cycles);
	attr.disabled = true;
	event = create(attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	type = np_perf_pmu_type(event);
	perf_event_release_kernel(event);
	return type;
}

void np_perf_aim(struct perf_event_attr *attr, int pmu_type)
{
	if (attr->type == PERF_TYPE_RAW)
		attr->type = pmu_type;
	else
		attr->config |= (u64)pmu_type << PERF_PMU_TYPE_SHIFT;
}

struct perf_event *np_perf_create(const struct np_event *what,
				  const struct perf_event_attr *attr, int cpu,
				  struct task_struct *task,
				  perf_overflow_handler_t handler,
				  void *context)
{
	struct perf_event_attr aimed = *attr;
	struct perf_event *event;
	int pmu_type;

	/* Some PMUs, as that of uprobes, want more than CAP_PERFMON. */
	if (what->numbered)
		return create_as_current(*attr, cpu, task, handler, context);

	event = create(*attr, cpu, task, handler, context);
	/* On a hybrid CPU, PERF_TYPE_RAW stands for the big cores alone. */
	if (event != ERR_PTR(-ENOENT) || attr->type != PERF_TYPE_RAW || cpu < 0)
		return event;
	pmu_type = np_perf_core_pmu(cpu);
	if (pmu_type < 0)
		return ERR_PTR(pmu_type);
	np_perf_aim(&aimed, pmu_type);
	return create(aimed, cpu, task, handler, context);
}

int np_perf_explain(struct np_error *why, long err,
		    const struct np_event *event)
{
	if (err == -ENOMEM)
		return np_fail(why, -ENOMEM, "out of memory");
	if (err == -EBUSY)
		return np_fail(why, -EBUSY,
			       "another driver has reserved the counters");
	if (err == -EACCES || err == -EPERM)
		return np_fail(
			why, -EACCES,
			"the kernel's driver wants more privilege for %s",
			event->name);
	if (event->precise)
		return np_fail(
			why, -EOPNOTSUPP,
			"the kernel's driver cannot sample %s: that takes an event of Intel's PEBS, or cycles with AMD's IBS, and most virtual machines have neither",
			event->name);
	if (np_event_is_cycles(event))
		return np_fail(why, -ENODEV,
			       "the kernel has no counter that can sample");
	return np_fail(why, -EOPNOTSUPP, "the kernel's driver cannot count %s",
		       event->name);
}

static int check(const struct np_event *event, bool samples,
		 struct np_error *why)
{
	struct perf_event_attr attr;
	struct perf_event *counter = ERR_PTR(-ENOENT);
	bool incomplete, is_probe;
	int cpu;

	np_perf_attr(&attr, event);
	attr.disabled = true;
	if (samples)
		attr.sample_period = TRIAL_PERIOD;

	/* Some kinds of event take the hotplug lock themselves. */
	for_each_online_cpu(cpu) {
		counter = np_perf_create(event, &attr, cpu, NULL, NULL, NULL);
		/* The CPU may have just gone, or be of another kind than the PMU. */
		if (counter != ERR_PTR(-ENODEV) &&
		    (counter != ERR_PTR(-ENOENT) || !event->numbered))
			break;
	}
	if (IS_ERR(counter))
		return np_perf_explain(why, PTR_ERR(counter), event);
	incomplete = event->type == PERF_TYPE_RAW && !event->config1 &&
		     np_perf_has_second_msr(counter);
	is_probe = np_perf_is_probe(counter);
	perf_event_release_kernel(counter);
	/* It could not be opened again while a CPU comes online. */
	if (is_probe)
		return np_fail(
			why, -EOPNOTSUPP,
			"%s is a probe; make a tracepoint of it, and record that",
			event->name);
	/* The driver would load it with 0, and count nothing. */
	if (incomplete)
		return np_fail(
			why, -EOPNOTSUPP,
			"%s needs a second register, which a raw code cannot set",
			event->name);
	return 0;
}

int np_perf_check(const struct np_event *event, struct np_error *why)
{
	return check(event, event->precise, why);
}

int np_perf_check_sampling(const struct np_event *event, struct np_error *why)
{
	int err = check(event, true, why);

	if (err == -EOPNOTSUPP && !check(event, false, why))
		np_fail(why, err, "%s can be counted, but not sampled",
			event->name);
	return err;
}
