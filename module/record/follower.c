// SPDX-License-Identifier: GPL-2.0
/* The watcher's callbacks, and all that they call, run with interrupts off. */
#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "record/follower.h"

#define RECHECK_INTERVAL (HZ / 10)

/*
 * If targets may change, @task is what runs there, and RCU holds it until it has
 * been replaced here.
 */
struct np_follower_cpu {
	struct task_struct *task;
	bool is_sampling;
};

static noinline void switch_samplers(struct np_follower *follower, bool on)
{
	for (unsigned int i = 0; i < follower->nr_events; i++) {
		struct np_sampler *sampler = &follower->events[i].sampler;

		if (on)
			np_sampler_resume(sampler);
		else if (sampler->gated)
			np_sampler_pause(sampler);
	}
}

static inline void follow(void *data, struct task_struct *task, bool is_target)
{
	struct np_follower *follower = data;

	this_cpu_write(follower->cpu->task, task);
	if (__this_cpu_read(follower->cpu->is_sampling) == is_target)
		return;
	this_cpu_write(follower->cpu->is_sampling, is_target);
	switch_samplers(follower, is_target);
}

static void follow_switch(void *data, bool preempt, struct task_struct *prev,
			  struct task_struct *next, unsigned int prev_state)
{
	struct np_follower *follower = data;

	follow(follower, next, np_is_target(follower->targets, next));
}

static void follow_current(void *data)
{
	struct np_follower *follower = data;

	follow(follower, current,
	       follower->waits ? np_waits_refresh(follower->waits) :
				 np_is_target(follower->targets, current));
}

static bool is_misjudged(struct np_follower *follower, unsigned int number)
{
	const struct np_follower_cpu *cpu = per_cpu_ptr(follower->cpu, number);
	struct task_struct *task;
	bool wrong;

	rcu_read_lock();
	task = READ_ONCE(cpu->task);
	wrong = task && !is_idle_task(task) &&
		np_other_is_target(follower->targets, task) !=
			READ_ONCE(cpu->is_sampling);
	rcu_read_unlock();
	return wrong;
}

/* A task may change its user, or be moved to a cgroup, with no switch. */
static void recheck(struct work_struct *work)
{
	struct np_follower *follower =
		container_of(work, struct np_follower, recheck.work);
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (is_misjudged(follower, cpu))
			smp_call_function_single(cpu, follow_current, follower,
						 true);
	queue_delayed_work(system_highpri_wq, &follower->recheck,
			   RECHECK_INTERVAL);
}

int np_follower_start(struct np_follower *follower, struct np_error *why)
{
	struct np_watcher *watcher = &follower->watcher;
	int err;

	if (follower->cpu ||
	    (!follower->waits && !np_samplers_are_gated(follower->targets)))
		return 0;
	follower->cpu =
		alloc_percpu_gfp(struct np_follower_cpu, GFP_KERNEL_ACCOUNT);
	if (!follower->cpu)
		return np_fail(why, -ENOMEM, "no memory to follow the targets");

	if (follower->waits)
		*watcher = np_waits_watcher(follower->waits, follow, follower);
	else
		*watcher = (struct np_watcher){
			.data = follower,
			.switching = follow_switch,
			.changed = follow_current,
		};
	err = np_watcher_add(watcher, why);
	if (err) {
		free_percpu(follower->cpu);
		follower->cpu = NULL;
		return err;
	}
	on_each_cpu(follow_current, follower, true);

	INIT_DELAYED_WORK(&follower->recheck, recheck);
	if (np_targets_may_change(follower->targets))
		queue_delayed_work(system_highpri_wq, &follower->recheck,
				   RECHECK_INTERVAL);
	return 0;
}

void np_follower_stop(struct np_follower *follower)
{
	if (!follower->cpu)
		return;
	cancel_delayed_work_sync(&follower->recheck);
	np_watcher_remove(&follower->watcher);
	free_percpu(follower->cpu);
	follower->cpu = NULL;
}
