// SPDX-License-Identifier: GPL-2.0
/* Joining a sampler to one of the four sources. */
#include <linux/percpu.h>
#include <linux/random.h>

#include "sampler/source.h"

static const struct np_source *const drivers[] = {
	[NP_SOURCE_PMU] = &np_source_pmu,
	[NP_SOURCE_PERF] = &np_source_perf,
	[NP_SOURCE_NMI] = &np_source_nmi,
	[NP_SOURCE_TIMER] = &np_source_timer,
};

int np_sampler_attach(struct np_sampler *sampler, enum np_source_id source,
		      struct np_error *why)
{
	const struct np_source *driver = drivers[source];
	int cpu, err;

	if (np_event_is_software(&sampler->event)) {
		driver = &np_source_software;
		sampler->gated = false;
	}
	sampler->source = source;
	sampler->running = false;
	sampler->cpu = alloc_percpu(struct np_sampler_cpu);
	if (!sampler->cpu)
		return np_fail(why, -ENOMEM, "out of memory");
	for_each_possible_cpu(cpu) {
		struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);

		state->sampler = sampler;
		state->cpu = cpu;
		state->random = get_random_u32();
		state->paused = sampler->gated;
	}

	err = driver->open ? driver->open(sampler, why) : 0;
	if (err) {
		free_percpu(sampler->cpu);
		return err;
	}
	sampler->driver = driver;
	return 0;
}

void np_sampler_detach(struct np_sampler *sampler)
{
	if (sampler->driver->close)
		sampler->driver->close(sampler);
	free_percpu(sampler->cpu);
	sampler->driver = NULL;
}
