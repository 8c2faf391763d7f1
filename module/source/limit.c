// SPDX-License-Identifier: GPL-2.0
/*
 * The rate limit.  How often an event occurs, and what an interrupt costs, are
 * known only once sampling runs.  So each CPU checks the clock now and then,
 * and stretches its period while samples come too close together.  The samples
 * that this skips are reported as missed.
 */
#include <linux/ktime.h>

#include "source/source.h"

#define SAMPLES_A_CHECK 64
/* Below the gap at NP_MAX_HZ, by enough that jitter does not trip it. */
#define MIN_GAP_NS 12000
/* Sampling may take one part in this many of a CPU. */
#define CPU_SHARE 3
#define MAX_STRETCH BIT(20)

static u64 min_gap_ns(struct np_sampler_cpu *state)
{
	u64 cost = (u64)state->sampler->trial.cost_ns + state->limit.cost_ns;

	return max_t(u64, CPU_SHARE * cost, MIN_GAP_NS) *
	       max(np_samplers_running(), 1U);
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

void np_limit_init(struct np_sampler_cpu *state)
{
	struct np_sampler *sampler = state->sampler;

	state->period = sampler->period;
	state->limit.stretch = 1;
	state->limit.countdown = 1;
	state->limit.checked_ns = ktime_get_mono_fast_ns();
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

	/* While stretched, each sample comes here to count those it skips. */
	if (++limit->samples >= SAMPLES_A_CHECK) {
		set_stretch(state,
			    div_u64(after - limit->checked_ns, limit->samples));
		limit->checked_ns = after;
		limit->samples = 0;
	}
	limit->countdown = limit->stretch > 1 ? 1 : SAMPLES_A_CHECK;
	limit->samples += limit->countdown - 1;
}
