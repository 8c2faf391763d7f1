// SPDX-License-Identifier: GPL-2.0
/*
 * The rate limit.  How often an event occurs, and what an interrupt costs, are
 * known only once sampling runs.  So each CPU checks the clock now and then,
 * and stretches its period while samples come too close together.  The samples
 * that this skips are reported as missed.
 */
#include <linux/ktime.h>
#include <linux/percpu.h>

#include "sampler/source.h"

#define SAMPLES_A_CHECK 64
/* Below the gap at NP_MAX_HZ, by enough that jitter does not trip it. */
#define MIN_GAP_NS 12000
/* Likewise, the least that jitter makes of a second of gaps. */
#define JITTERED_SECOND_NS (NSEC_PER_SEC / 5 * 4)
/* Sampling may take one part in this many of a CPU. */
#define CPU_SHARE 3
#define MAX_STRETCH BIT(20)
/* No interrupt costs this much, so a longer gap is a CPU that was not running. */
#define MAX_COST_NS NSEC_PER_MSEC

/* The samplers that are interrupting this CPU now. */
static DEFINE_PER_CPU(unsigned int, nr_sampling);

static u64 min_gap_ns(struct np_sampler_cpu *state)
{
	const struct np_sampler *sampler = state->sampler;
	u64 cost = (u64)sampler->trial.cost_ns + state->limit.cost_ns, gap;

	cost = max_t(u64, cost, state->limit.back_to_back_ns);
	gap = max_t(u64, CPU_SHARE * cost, MIN_GAP_NS) *
	      max(per_cpu(nr_sampling, state->cpu), 1U);
	if (sampler->max_hz)
		gap = max_t(u64, gap, JITTERED_SECOND_NS / sampler->max_hz);
	return gap;
}

/* Scales the period so that samples now @gap_ns apart keep their distance. */
static void set_stretch(struct np_sampler_cpu *state, u64 gap_ns)
{
	u64 stretch = DIV64_U64_ROUND_UP(
		state->limit.stretch * min_gap_ns(state), gap_ns ?: 1);

	state->limit.stretch = clamp_t(u64, stretch, 1, MAX_STRETCH);
	WRITE_ONCE(state->period,
		   state->sampler->period * state->limit.stretch);
}

/*
 * NMI context.  NMIs can become dearer than the trial found them.  Back to back
 * they would then seem far enough apart, and the CPU would never run anything
 * else.  So the gap between such samples is taken for their cost, and fades
 * once there is room again.
 */
static void learn_from_back_to_back(struct np_rate_limit *limit, u64 gap_ns)
{
	if (limit->back_to_back >= SAMPLES_A_CHECK / 8 && gap_ns < MAX_COST_NS)
		limit->back_to_back_ns = gap_ns;
	else
		limit->back_to_back_ns -= limit->back_to_back_ns / 16;
	limit->back_to_back = 0;
}

/* NMI context.  While stretched, each sample comes, to count those it skips. */
static void check_rate(struct np_sampler_cpu *state, u64 now_ns)
{
	struct np_rate_limit *limit = &state->limit;

	if (++limit->samples >= SAMPLES_A_CHECK) {
		u64 gap_ns =
			div_u64(now_ns - limit->checked_ns, limit->samples);

		learn_from_back_to_back(limit, gap_ns);
		set_stretch(state, gap_ns);
		limit->checked_ns = now_ns;
		limit->samples = 0;
	}
	limit->countdown = limit->stretch > 1 ? 1 : SAMPLES_A_CHECK;
	limit->samples += limit->countdown - 1;
}

void np_limit_init(struct np_sampler_cpu *state)
{
	struct np_sampler *sampler = state->sampler;

	state->period = sampler->period;
	state->limit = (struct np_rate_limit){ .stretch = 1, .countdown = 1 };
	if (sampler->hz && np_event_is_cycles(&sampler->event))
		set_stretch(state, NSEC_PER_SEC / sampler->hz);
}

/* NMI context.  Delivers the sample on which a check falls. */
void np_limit_sample(struct np_sampler_cpu *state, struct pt_regs *regs,
		     bool late)
{
	struct np_sampler *sampler = state->sampler;
	struct np_rate_limit *limit = &state->limit;
	u64 before, after;

	before = ktime_get_mono_fast_ns();
	sampler->ops->sample(sampler, regs, late);
	after = ktime_get_mono_fast_ns();

	/* It can only double: one slow sample may be the hypervisor's doing. */
	limit->cost_ns = min3(after - before, 2ULL * limit->cost_ns + 1000,
			      (u64)NSEC_PER_SEC);

	if (limit->stretch > 1)
		sampler->ops->missed(sampler, NP_MISS_THROTTLED,
				     limit->stretch - 1);
	check_rate(state, after);
}

/* NMI context.  An interrupt that yields no sample takes time all the same. */
void np_limit_no_sample(struct np_sampler_cpu *state)
{
	if (!--state->limit.countdown)
		check_rate(state, ktime_get_mono_fast_ns());
}

void np_limit_pause(struct np_sampler_cpu *state)
{
	state->limit.paused_ns = ktime_get_mono_fast_ns();
	__this_cpu_dec(nr_sampling);
}

/* Time without sampling would make the samples seem further apart. */
void np_limit_resume(struct np_sampler_cpu *state)
{
	struct np_rate_limit *limit = &state->limit;

	limit->checked_ns += ktime_get_mono_fast_ns() - limit->paused_ns;
	__this_cpu_inc(nr_sampling);
}
