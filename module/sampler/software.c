// SPDX-License-Identifier: GPL-2.0
/*
 * Software events and tracepoints.  The code that they happen in calls us, with
 * any lock held, so the handler does no more than an NMI could.
 *
 * The kernel hands over every event, and the period is counted here.  Pausing
 * would not do for a recording of chosen tasks: it comes before the very switch
 * that is to be sampled.  Nor is there a rate limit, which would thin out the
 * bursts that such events come in.  A sample holds up only the code that caused it.
 */
#include <linux/ktime.h>
#include <linux/perf_event.h>
#include <linux/ptrace.h>
#include <asm/irq_regs.h>

#include "compat/perf.h"
#include "pmu/perf_event.h"
#include "sampler/source.h"

#define STUCK_SAMPLES 64
/* No interrupt costs a millisecond, so samples that take longer left room. */
#define STUCK_NS (STUCK_SAMPLES * NSEC_PER_MSEC)

/* As np_next_period(), but its mean is right for the shortest periods too. */
static u64 draw_period(struct np_sampler_cpu *state)
{
	return state->period - state->period / 2 +
	       np_random_below(&state->random, state->period | 1);
}

/*
 * A consumer may raise an interrupt for a sample, and that may be the event.  So
 * once many samples in interrupts have found the same instruction waiting, it is
 * left to run for twice as long as they took.
 */
static bool must_rest(struct np_software_run *run)
{
	struct pt_regs *regs = get_irq_regs();
	u64 now;

	if (!in_hardirq() || !regs || is_idle_task(current))
		return false;
	now = ktime_get_mono_fast_ns();
	if (now < run->rest_until_ns)
		return true;
	if (instruction_pointer(regs) != run->ip ||
	    now - run->began_ns > STUCK_NS) {
		run->ip = instruction_pointer(regs);
		run->began_ns = now;
		run->samples = 0;
	}
	if (++run->samples == STUCK_SAMPLES) {
		run->rest_until_ns = now + 2 * (now - run->began_ns);
		run->ip = 0;
	}
	return false;
}

static void count_event(struct np_sampler_cpu *state, struct pt_regs *regs)
{
	struct np_sampler *sampler = state->sampler;

	if (!sampler->ops->wants_current(sampler) || --state->software.left)
		return;
	state->software.left = draw_period(state);
	if (must_rest(&state->software.run))
		sampler->ops->missed(sampler, NP_MISS_THROTTLED, 1);
	else
		sampler->ops->sample(sampler, regs, false);
}

/* Any context.  It passes over the events that it causes itself. */
static void software_event(struct perf_event *event,
			   struct perf_sample_data *data, struct pt_regs *regs)
{
	struct np_sampler_cpu *state = np_perf_context(event);
	unsigned long flags;

	local_irq_save(flags);
	if (state->sampling && !READ_ONCE(state->software.busy)) {
		WRITE_ONCE(state->software.busy, true);
		barrier(); /* An NMI from here on leaves the state alone. */
		count_event(state, regs);
		barrier(); /* As above. */
		WRITE_ONCE(state->software.busy, false);
	}
	local_irq_restore(flags);
}

/* A fault comes with the registers of the code that caused it. */
static bool knows_mode(const struct np_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE &&
	       event->config != PERF_COUNT_SW_CONTEXT_SWITCHES &&
	       event->config != PERF_COUNT_SW_CPU_MIGRATIONS;
}

static int software_claim(struct np_sampler_cpu *state, struct np_error *why)
{
	const struct np_event *what = &state->sampler->event;
	struct perf_event_attr attr;
	struct perf_event *event;

	np_perf_attr(&attr, what);
	/* With ":u", the others count for where the kernel was entered. */
	attr.exclude_kernel &= knows_mode(what);
	attr.sample_period = 1;
	/* So it is one call, even for a tracepoint that counts nanoseconds. */
	attr.sample_type = PERF_SAMPLE_PERIOD;

	state->software.left = draw_period(state);
	event = np_perf_create(what, &attr, state->cpu, NULL, software_event,
			       state);
	if (IS_ERR(event))
		return np_perf_explain(why, PTR_ERR(event), what);
	state->software.event = event;
	return 0;
}

static void software_unclaim(struct np_sampler_cpu *state)
{
	perf_event_release_kernel(state->software.event);
}

/* A handler that was called with interrupts on can outlast its event. */
static void software_close(struct np_sampler *sampler)
{
	synchronize_rcu();
}

static int software_start(struct np_sampler_cpu *state, struct np_error *why)
{
	return 0;
}

/* The handler goes by @state->sampling alone. */
static void software_switch(struct np_sampler_cpu *state)
{
}

const struct np_source np_source_software = {
	.close = software_close,
	.claim = software_claim,
	.unclaim = software_unclaim,
	.start = software_start,
	.pause = software_switch,
	.resume = software_switch,
};
