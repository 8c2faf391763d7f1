// SPDX-License-Identifier: GPL-2.0
/*
 * A short run of a source on one CPU.  A hypervisor can offer counters that
 * never count or never interrupt, and only an interrupt proves otherwise.  The
 * run also shows what an interrupt costs here, and how promptly timers fire.
 */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/ktime.h>

#include "sampler/source.h"

#define TRIAL_SAMPLES 9
/* In cycles or in nanoseconds: either way the run takes about 1 ms. */
#define TRIAL_PERIOD 100000
#define TRIAL_TIMEOUT_NS (50 * NSEC_PER_MSEC)
/* A longer pause in the wait is preemption, and does not count against it. */
#define LONGEST_PAUSE_NS (100 * NSEC_PER_USEC)
#define NOMINAL_KHZ 1000000

struct trial_run {
	struct np_sampler sampler;
	unsigned int samples;
	u32 delays_ns[TRIAL_SAMPLES];
};

/* NMI context. */
static void count_sample(struct np_sampler *sampler, struct pt_regs *regs,
			 bool late)
{
	struct trial_run *run = container_of(sampler, typeof(*run), sampler);
	struct np_sampler_cpu *state = this_cpu_ptr(sampler->cpu);

	/* Ease off, in case interrupts are so slow that they leave no time. */
	if (run->samples == TRIAL_SAMPLES) {
		WRITE_ONCE(state->period, NSEC_PER_SEC);
		return;
	}
	if (np_sampler_is_clock(sampler))
		run->delays_ns[run->samples] =
			clamp_t(s64, state->clock.delay_ns, 0, NSEC_PER_SEC);
	WRITE_ONCE(run->samples, run->samples + 1);
}

static void ignore_missed(struct np_sampler *sampler, enum np_miss cause,
			  unsigned int count)
{
}

static const struct np_sampler_ops trial_ops = {
	.sample = count_sample,
	.missed = ignore_missed,
};

/* Returns the shortest pause that a sample caused in the wait. */
static u32 spin_for_samples(struct trial_run *run)
{
	u64 waited = 0, cost = LONGEST_PAUSE_NS;
	u64 earlier = ktime_get_ns(), last = earlier;
	unsigned int seen = 0;

	while (seen < TRIAL_SAMPLES && waited < TRIAL_TIMEOUT_NS) {
		unsigned int samples = READ_ONCE(run->samples);
		u64 now = ktime_get_ns();

		/* It may have come just before the last look at the clock. */
		if (samples != seen)
			cost = min(cost, now - earlier);
		waited += min_t(u64, now - last, LONGEST_PAUSE_NS);
		seen = samples;
		earlier = last;
		last = now;
	}
	return cost;
}

static int compare_u32(const void *a, const void *b)
{
	return (*(u32 *)a > *(u32 *)b) - (*(u32 *)a < *(u32 *)b);
}

static int run_here(struct trial_run *run, struct np_trial *result,
		    struct np_error *why)
{
	struct np_sampler *sampler = &run->sampler;
	unsigned int cpu = smp_processor_id();
	int err;

	err = np_sampler_start_cpu(sampler, cpu, why);
	if (err)
		return err;
	result->cost_ns = spin_for_samples(run);
	result->khz = np_pmu_khz();
	if (!result->khz && sampler->source == NP_SOURCE_PERF)
		result->khz = np_perf_measure_khz(this_cpu_ptr(sampler->cpu));
	np_sampler_stop_cpu(sampler, cpu);
	np_sampler_unclaim_cpu(sampler, cpu);

	/* The second proves that the source can be armed again. */
	if (run->samples < 2)
		return np_fail(why, -ENODEV, "no interrupt came in a trial");

	sort(run->delays_ns, run->samples, sizeof(u32), compare_u32, NULL);
	result->delay_ns = run->delays_ns[run->samples / 2];
	result->khz = result->khz ?: NOMINAL_KHZ;
	return 0;
}

int np_trial_run(struct np_trial *result, enum np_source_id source,
		 struct np_error *why)
{
	struct trial_run *run = kzalloc(sizeof(*run), GFP_KERNEL);
	int err;

	if (!run)
		return np_fail(why, -ENOMEM, "out of memory");
	run->sampler.ops = &trial_ops;
	run->sampler.event = np_event_cycles;
	run->sampler.period = TRIAL_PERIOD;

	err = np_sampler_attach(&run->sampler, source, why);
	if (!err) {
		cpus_read_lock();
		migrate_disable();
		err = run_here(run, result, why);
		migrate_enable();
		cpus_read_unlock();
		np_sampler_detach(&run->sampler);
	}
	kfree(run);
	return err;
}

static struct np_trial counters_trial;

static int try_counters(enum np_source_id source, struct np_error *why)
{
	return np_trial_run(&counters_trial, source, why);
}

const struct np_trial *np_trial_of_counters(void)
{
	return &counters_trial;
}

void __init np_trials_init(void)
{
	np_hardware_init(try_counters);
}
