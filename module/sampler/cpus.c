// SPDX-License-Identifier: GPL-2.0
/* Running samplers on each CPU, as CPUs come and go. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/mutex.h>
#include <linux/percpu.h>

#include "sampler/source.h"

struct cpumask np_cpus_up;

/*
 * Changing the list takes the hotplug lock and then this mutex.  The hotplug
 * callbacks exclude the first, so they read it without the second.
 */
static DEFINE_MUTEX(samplers_lock);
static LIST_HEAD(samplers);
static enum cpuhp_state hotplug_state;

/* On the CPU concerned, with interrupts off. */
static void follow_wish(struct np_sampler_cpu *state)
{
	const struct np_source *driver = state->sampler->driver;
	bool wanted = state->live && !state->paused;
	bool limited = driver != &np_source_software;

	if (wanted == state->sampling)
		return;
	if (wanted) {
		if (limited)
			np_limit_resume(state);
		WRITE_ONCE(state->sampling, true);
		driver->resume(state);
	} else {
		driver->pause(state);
		WRITE_ONCE(state->sampling, false);
		if (limited)
			np_limit_pause(state);
	}
}

static void set_paused(struct np_sampler *sampler, bool paused)
{
	struct np_sampler_cpu *state = this_cpu_ptr(sampler->cpu);

	lockdep_assert_irqs_disabled();
	state->paused = paused;
	follow_wish(state);
}

void np_sampler_pause(struct np_sampler *sampler)
{
	set_paused(sampler, true);
}

void np_sampler_resume(struct np_sampler *sampler)
{
	set_paused(sampler, false);
}

static void follow_started(void *data)
{
	struct np_sampler_cpu *state = data;

	state->live = state->started;
	follow_wish(state);
}

static void set_started(struct np_sampler_cpu *state, bool started)
{
	state->started = started;
	smp_call_function_single(state->cpu, follow_started, state, true);
}

static int claim_cpu(struct np_sampler *sampler, unsigned int cpu,
		     struct np_error *why)
{
	struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);
	int err;

	if (!np_sampler_wants_cpu(sampler, cpu))
		return 0;
	np_limit_init(state);
	if (state->claimed || !sampler->driver->claim)
		return 0;
	err = sampler->driver->claim(state, why);
	state->claimed = !err;
	return err;
}

void np_sampler_unclaim_cpu(struct np_sampler *sampler, unsigned int cpu)
{
	struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);

	if (state->claimed && sampler->driver->unclaim)
		sampler->driver->unclaim(state);
	state->claimed = false;
}

int np_sampler_start_cpu(struct np_sampler *sampler, unsigned int cpu,
			 struct np_error *why)
{
	struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);
	int err;

	if (!np_sampler_wants_cpu(sampler, cpu))
		return 0;
	err = claim_cpu(sampler, cpu, why) ?:
					     sampler->driver->start(state, why);
	if (!err)
		set_started(state, true);
	return err;
}

void np_sampler_stop_cpu(struct np_sampler *sampler, unsigned int cpu)
{
	struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);

	if (!state->started)
		return;
	set_started(state, false);
	if (sampler->driver->stop)
		sampler->driver->stop(state);
}

static void undo_all(struct np_sampler *sampler,
		     void (*undo)(struct np_sampler *, unsigned int))
{
	unsigned int cpu;

	for_each_cpu(cpu, &np_cpus_up)
		undo(sampler, cpu);
}

static int
do_all(struct np_sampler *sampler,
       int (*step)(struct np_sampler *, unsigned int, struct np_error *),
       void (*undo)(struct np_sampler *, unsigned int), struct np_error *why)
{
	unsigned int cpu;

	for_each_cpu(cpu, &np_cpus_up) {
		int err = step(sampler, cpu, why);

		if (err) {
			undo_all(sampler, undo);
			return err;
		}
	}
	return 0;
}

int np_sampler_enlist(struct np_sampler *sampler, struct np_error *why)
{
	int err;

	cpus_read_lock();
	err = do_all(sampler, claim_cpu, np_sampler_unclaim_cpu, why);
	if (!err) {
		mutex_lock(&samplers_lock);
		list_add_tail(&sampler->node, &samplers);
		mutex_unlock(&samplers_lock);
	}
	cpus_read_unlock();
	return err;
}

void np_sampler_delist(struct np_sampler *sampler)
{
	cpus_read_lock();
	undo_all(sampler, np_sampler_unclaim_cpu);
	mutex_lock(&samplers_lock);
	list_del(&sampler->node);
	mutex_unlock(&samplers_lock);
	cpus_read_unlock();
}

int np_sampler_start(struct np_sampler *sampler, struct np_error *why)
{
	int err;

	if (sampler->running)
		return 0;

	cpus_read_lock();
	err = do_all(sampler, np_sampler_start_cpu, np_sampler_stop_cpu, why);
	sampler->running = !err;
	cpus_read_unlock();
	return err;
}

void np_sampler_stop(struct np_sampler *sampler)
{
	if (!sampler->running)
		return;

	cpus_read_lock();
	undo_all(sampler, np_sampler_stop_cpu);
	sampler->running = false;
	cpus_read_unlock();
}

/* A CPU that cannot be sampled is no reason to refuse it. */
static void join_or_warn(struct np_sampler *sampler, unsigned int cpu)
{
	struct np_error why = {};

	if (sampler->running ? np_sampler_start_cpu(sampler, cpu, &why) :
			       claim_cpu(sampler, cpu, &why))
		pr_warn("%s takes no samples on CPU %u: %s\n",
			sampler->hold.owner, cpu, why.text);
}

static void restart_misplaced(struct np_sampler *sampler)
{
	unsigned int cpu;

	if (!sampler->driver->misplaced)
		return;

	for_each_cpu(cpu, &np_cpus_up) {
		struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);

		if (state->started && sampler->driver->misplaced(state)) {
			np_sampler_stop_cpu(sampler, cpu);
			join_or_warn(sampler, cpu);
		}
	}
}

static int cpu_comes(unsigned int cpu)
{
	struct np_sampler *sampler;

	cpumask_set_cpu(cpu, &np_cpus_up);
	local_irq_disable();
	np_pmu_cpu_up();
	local_irq_enable();

	list_for_each_entry(sampler, &samplers, node) {
		join_or_warn(sampler, cpu);
		restart_misplaced(sampler);
	}
	return 0;
}

static int cpu_goes(unsigned int cpu)
{
	struct np_sampler *sampler;

	cpumask_clear_cpu(cpu, &np_cpus_up);
	list_for_each_entry(sampler, &samplers, node) {
		np_sampler_stop_cpu(sampler, cpu);
		np_sampler_unclaim_cpu(sampler, cpu);
		restart_misplaced(sampler);
	}

	local_irq_disable();
	np_pmu_cpu_down();
	local_irq_enable();
	return 0;
}

int __init np_hotplug_init(void)
{
	int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "nmiprof:online",
				      cpu_comes, cpu_goes);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void np_samplers_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}
