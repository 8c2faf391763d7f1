// SPDX-License-Identifier: GPL-2.0
/* Asking the kernel's driver for a counter. */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/sched/task.h>

#include "compat/perf.h"
#include "core/error.h"
#include "pmu/perf_event.h"

void np_perf_attr(struct perf_event_attr *attr, const struct np_event *event)
{
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = event->type,
		.config = event->config,
		.exclude_user = !event->user,
		.exclude_kernel = !event->kernel,
	};
}

/*
 * Consumers check the rights of whoever opened a file.  The kernel would check
 * current's too, and a user's do not reach to a whole CPU's counter.
 */
struct perf_event *np_perf_create(struct perf_event_attr *attr, int cpu,
				  struct task_struct *task,
				  perf_overflow_handler_t handler,
				  void *context)
{
	struct cred *cred = prepare_kernel_cred(&init_task);
	const struct cred *saved;
	struct perf_event *event;

	if (!cred)
		return ERR_PTR(-ENOMEM);
	saved = override_creds(cred);
	event = perf_event_create_kernel_counter(attr, cpu, task, handler,
						 context);
	revert_creds(saved);
	put_cred(cred);
	return event;
}

int np_perf_explain(struct np_error *why, long err,
		    const struct np_event *event)
{
	if (err == -ENOMEM)
		return np_fail(why, -ENOMEM, "out of memory");
	if (err == -EBUSY)
		return np_fail(why, -EBUSY,
			       "another driver has reserved the counters");
	if (np_event_is_cycles(event))
		return np_fail(why, -ENODEV,
			       "the kernel has no counter that can sample");
	return np_fail(why, -EOPNOTSUPP, "the kernel's driver cannot count %s",
		       event->name);
}

int np_perf_check(const struct np_event *event, struct np_error *why)
{
	struct perf_event_attr attr;
	struct perf_event *counter;

	np_perf_attr(&attr, event);
	attr.disabled = true;

	cpus_read_lock();
	counter = np_perf_create(&attr, cpumask_first(cpu_online_mask), NULL,
				 NULL, NULL);
	cpus_read_unlock();
	if (IS_ERR(counter))
		return np_perf_explain(why, PTR_ERR(counter), event);
	perf_event_release_kernel(counter);
	return 0;
}
