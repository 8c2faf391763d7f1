// SPDX-License-Identifier: GPL-2.0
/* The pmu source: one counter of our own on each CPU. */
#include <linux/smp.h>

#include "sampler/source.h"

/* NMI context.  A period too long for a counter is counted in pieces. */
static u32 take_piece(struct np_sampler_cpu *state, u64 period)
{
	u32 piece = period <= NP_PMU_MAX_PERIOD ? period :
						  NP_PMU_MAX_PERIOD / 2;

	state->pmu.left = period - piece;
	return piece;
}

/* NMI context. */
static u32 pmu_overflow(struct np_overflow *overflow, struct pt_regs *regs)
{
	struct np_sampler_cpu *state =
		container_of(overflow, typeof(*state), pmu.overflow);

	if (unlikely(state->pmu.left))
		return take_piece(state, state->pmu.left);

	np_deliver(state, regs, false);
	return take_piece(state, np_next_period(state));
}

/* NMI context. */
static void pmu_back_to_back(struct np_overflow *overflow)
{
	np_limit_back_to_back(
		container_of(overflow, struct np_sampler_cpu, pmu.overflow));
}

static int pmu_open(struct np_sampler *sampler, struct np_error *why)
{
	struct np_pmu_code code;
	int ret;

	ret = np_pmu_encode(&code, &sampler->event, why);
	if (ret)
		return ret;
	ret = np_pmu_claim(&code, why);
	if (ret < 0)
		return ret;

	sampler->counter = ret;
	sampler->select = code.select;
	return 0;
}

static void pmu_close(struct np_sampler *sampler)
{
	np_pmu_unclaim(sampler->counter);
}

static void start_here(void *data)
{
	struct np_sampler_cpu *state = data;

	state->pmu.overflow.handler = pmu_overflow;
	state->pmu.overflow.back_to_back = pmu_back_to_back;
	np_pmu_arm(state->sampler->counter, 0,
		   take_piece(state, np_next_period(state)),
		   &state->pmu.overflow);
}

static int pmu_start(struct np_sampler_cpu *state, struct np_error *why)
{
	return smp_call_function_single(state->cpu, start_here, state, true);
}

static void stop_here(void *data)
{
	struct np_sampler_cpu *state = data;

	np_pmu_stop(state->sampler->counter);
}

static void pmu_stop(struct np_sampler_cpu *state)
{
	smp_call_function_single(state->cpu, stop_here, state, true);
}

static void pmu_pause(struct np_sampler_cpu *state)
{
	np_pmu_reselect(state->sampler->counter, 0);
}

static void pmu_resume(struct np_sampler_cpu *state)
{
	np_pmu_reselect(state->sampler->counter, state->sampler->select);
}

const struct np_source np_source_pmu = {
	.open = pmu_open,
	.close = pmu_close,
	.start = pmu_start,
	.stop = pmu_stop,
	.pause = pmu_pause,
	.resume = pmu_resume,
};
