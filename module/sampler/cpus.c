// SPDX-License-Identifier: GPL-2.0
/* Running samplers on each CPU, as CPUs come and go. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/random.h>

#include "sampler/source.h"

struct cpumask np_cpus_up;

/*
 * Changing the list takes the hotplug lock and then this mutex.  The hotplug
 * callbacks exclude the first, so they read it without the second.
 */
static DEFINE_MUTEX(running_lock);
static LIST_HEAD(running);
static unsigned int nr_running;
static enum cpuhp_state hotplug_state;

/* NMI context. */
unsigned int np_samplers_running(void)
{
	return READ_ONCE(nr_running);
}

int np_sampler_start_cpu(struct np_sampler *sampler, unsigned int cpu,
			 struct np_error *why)
{
	struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);
	int err;

	if (sampler->cpus && !cpumask_test_cpu(cpu, sampler->cpus))
		return 0;

	memset(state, 0, sizeof(*state));
	state->sampler = sampler;
	state->cpu = cpu;
	state->random = get_random_u32();
	np_limit_init(state);

	err = sampler->driver->start(state, why);
	state->started = !err;
	return err;
}

void np_sampler_stop_cpu(struct np_sampler *sampler, unsigned int cpu)
{
	struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);

	if (state->started)
		sampler->driver->stop(state);
	state->started = false;
}

static void stop_all_cpus(struct np_sampler *sampler)
{
	unsigned int cpu;

	for_each_cpu(cpu, &np_cpus_up)
		np_sampler_stop_cpu(sampler, cpu);
}

int np_sampler_start(struct np_sampler *sampler, struct np_error *why)
{
	unsigned int cpu;
	int err = 0;

	if (sampler->running)
		return 0;

	cpus_read_lock();
	for_each_cpu(cpu, &np_cpus_up) {
		err = np_sampler_start_cpu(sampler, cpu, why);
		if (err) {
			stop_all_cpus(sampler);
			goto out;
		}
	}
	mutex_lock(&running_lock);
	list_add(&sampler->node, &running);
	WRITE_ONCE(nr_running, nr_running + 1);
	mutex_unlock(&running_lock);
	sampler->running = true;
out:
	cpus_read_unlock();
	return err;
}

void np_sampler_stop(struct np_sampler *sampler)
{
	if (!sampler->running)
		return;

	cpus_read_lock();
	stop_all_cpus(sampler);
	mutex_lock(&running_lock);
	list_del(&sampler->node);
	WRITE_ONCE(nr_running, nr_running - 1);
	mutex_unlock(&running_lock);
	sampler->running = false;
	cpus_read_unlock();
}

/* A CPU that cannot be sampled is no reason to refuse it. */
static void start_or_warn(struct np_sampler *sampler, unsigned int cpu)
{
	struct np_error why = {};

	if (np_sampler_start_cpu(sampler, cpu, &why))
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
			start_or_warn(sampler, cpu);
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

	list_for_each_entry(sampler, &running, node) {
		start_or_warn(sampler, cpu);
		restart_misplaced(sampler);
	}
	return 0;
}

static int cpu_goes(unsigned int cpu)
{
	struct np_sampler *sampler;

	cpumask_clear_cpu(cpu, &np_cpus_up);
	list_for_each_entry(sampler, &running, node) {
		np_sampler_stop_cpu(sampler, cpu);
		restart_misplaced(sampler);
	}

	local_irq_disable();
	np_pmu_cpu_down();
	local_irq_enable();
	return 0;
}

int __init np_samplers_init(void)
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
