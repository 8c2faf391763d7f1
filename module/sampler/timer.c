// SPDX-License-Identifier: GPL-2.0
/* The timer source: a pinned hard hrtimer on each CPU. */
#include <linux/ptrace.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "sampler/source.h"

#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD
/* A timer is late past twice its normal delay, plus this. */
#define LATE_MARGIN_NS 5000

void np_clock_init(struct np_sampler_cpu *state, unsigned int timer_cpu,
		   enum hrtimer_restart (*function)(struct hrtimer *))
{
	hrtimer_setup(&state->clock.timer, function, CLOCK_MONOTONIC,
		      TIMER_MODE);
	state->clock.timer_cpu = timer_cpu;
	state->clock.left_ns = np_next_period(state);
}

/* The callback runs only on this CPU, so it is not running now. */
void np_clock_pause(struct np_sampler_cpu *state)
{
	struct hrtimer *timer = &state->clock.timer;

	if (!hrtimer_is_queued(timer))
		return;
	state->clock.left_ns =
		ktime_sub(hrtimer_get_expires(timer), ktime_get());
	hrtimer_try_to_cancel(timer);
}

void np_clock_resume(struct np_sampler_cpu *state)
{
	state->clock.resumed = ktime_get();
	hrtimer_start(&state->clock.timer,
		      state->clock.resumed + state->clock.left_ns, TIMER_MODE);
}

void np_clock_stop(struct np_sampler_cpu *state)
{
	hrtimer_cancel(&state->clock.timer);
}

/*
 * Hard interrupt context.  Sets the next expiry, and returns whether this one
 * was late.  @overruns receives the whole periods that went by meanwhile.
 */
bool np_clock_advance(struct np_sampler_cpu *state, unsigned int *overruns)
{
	struct hrtimer *timer = &state->clock.timer;
	ktime_t expiry = hrtimer_get_expires(timer);
	ktime_t now = ktime_get();
	s64 delay = ktime_sub(now, expiry);
	s64 allowed = 2LL * state->sampler->trial.delay_ns + LATE_MARGIN_NS;
	s64 period = READ_ONCE(state->period);

	*overruns = 0;
	if (unlikely(delay >= period)) {
		*overruns = min_t(u64, div64_u64(delay, period), INT_MAX);
		expiry += *overruns * period;
	}
	hrtimer_set_expires(timer, expiry + np_next_period(state));
	state->clock.delay_ns = delay;

	/* Waking from idle is slow, but hides nothing.  Nor does a pause. */
	return delay > allowed && !np_found_idle() &&
	       ktime_sub(now, state->clock.resumed) > allowed;
}

/* NMI context, on the CPU that is sampled. */
void np_clock_sample(struct np_sampler_cpu *state, struct pt_regs *regs,
		     bool late, unsigned int overruns)
{
	struct np_sampler *sampler = state->sampler;

	/* An overrun is time with interrupts off, which is kernel time. */
	if (unlikely(overruns) && sampler->event.kernel)
		sampler->ops->missed(
			sampler, NP_MISS_OVERRUN,
			min_t(u64, UINT_MAX,
			      (u64)overruns * state->limit.stretch));
	if (np_event_has_mode(&sampler->event, regs))
		np_deliver(state, regs, late);
	else
		np_limit_no_sample(state);
}

/* Hard interrupt context. */
enum hrtimer_restart np_timer_fired(struct hrtimer *timer)
{
	struct np_sampler_cpu *state =
		container_of(timer, typeof(*state), clock.timer);
	struct pt_regs *regs = get_irq_regs();
	unsigned int overruns;
	bool late = np_clock_advance(state, &overruns);

	/* Timers also run outside an interrupt, as on waking by broadcast. */
	if (likely(regs))
		np_clock_sample(state, regs, late, overruns);
	else
		state->sampler->ops->missed(state->sampler, NP_MISS_OVERRUN,
					    overruns + 1);
	return HRTIMER_RESTART;
}

static int timer_start(struct np_sampler_cpu *state, struct np_error *why)
{
	np_clock_init(state, state->cpu, np_timer_fired);
	return 0;
}

const struct np_source np_source_timer = {
	.start = timer_start,
	.stop = np_clock_stop,
	.pause = np_clock_pause,
	.resume = np_clock_resume,
};
