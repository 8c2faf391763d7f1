// SPDX-License-Identifier: GPL-2.0
/* The perf source: a pinned counter of the kernel's on each CPU. */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/ktime.h>

#include "arch/precise.h"
#include "compat/perf.h"
#include "core/symbol.h"
#include "pmu/perf_event.h"
#include "sampler/source.h"

/* IBS counts in these, and would interrupt once more for a remainder. */
#define PRECISE_PERIOD_UNIT 16

/*
 * NMI context.  Past perf_event_max_sample_rate the kernel stops the counter
 * until the next tick.  What that skips can only be reckoned from the time.
 */
static __always_inline void account_throttling(struct np_sampler_cpu *state,
					       struct perf_event *event)
{
	struct np_sampler *sampler = state->sampler;
	u64 stopped_ns, skipped;

	if (state->perf.throttled_ns) {
		stopped_ns = min_t(u64, TICK_NSEC,
				   ktime_get_mono_fast_ns() -
					   state->perf.throttled_ns);
		skipped = div_u64(stopped_ns * sampler->hz, NSEC_PER_SEC);
		if (skipped > 1)
			sampler->ops->missed(sampler, NP_MISS_THROTTLED,
					     skipped - 1);
		state->perf.throttled_ns = 0;
	}
	if (np_perf_throttled(event))
		state->perf.throttled_ns = ktime_get_mono_fast_ns();
}

/* NMI context. */
const struct np_detail *np_sampler_detail(const struct np_sampler *sampler)
{
	return &this_cpu_ptr(sampler->cpu)->perf.detail;
}

/* NMI context.  False if the sampler is paused. */
static __always_inline bool begin_overflow(struct np_sampler_cpu *state,
					   struct perf_event *event)
{
	u64 count = np_perf_count(event);

	/* The kernel starts it after throttling, and when events come or go. */
	if (unlikely(!state->sampling)) {
		state->perf.count = count;
		irq_work_queue(&state->perf.pause_work);
		return false;
	}

	/* More went by than the longest period that is ever drawn. */
	if (count - state->perf.count > state->period + state->period / 2)
		np_limit_back_to_back(state);
	state->perf.count = count;
	return true;
}

/* NMI context. */
static void perf_overflow(struct perf_event *event,
			  struct perf_sample_data *data, struct pt_regs *regs)
{
	struct np_sampler_cpu *state = np_perf_context(event);

	if (!begin_overflow(state, event))
		return;
	np_deliver(state, regs, false);
	account_throttling(state, event);
	np_perf_set_period(event, np_next_period(state));
}

/* NMI context. */
static u64 next_period(struct np_sampler_cpu *state)
{
	u64 period = np_next_period(state);

	if (!state->sampler->event.precise)
		return period;
	return round_down(period + PRECISE_PERIOD_UNIT / 2,
			  PRECISE_PERIOD_UNIT);
}

/* NMI context. */
static void deliver_precise(struct np_sampler_cpu *state, struct pt_regs *exact)
{
	struct pt_regs *interrupted = np_precise_interrupted();

	if (WARN_ON_ONCE(!interrupted))
		return;
	if (np_precise_is_ibs() &&
	    !np_event_has_mode(&state->sampler->event, exact))
		return np_limit_no_sample(state);
	/* A guest's address means nothing here. */
	state->perf.detail.exact = np_found_guest() ? NULL : exact;
	np_deliver(state, interrupted, false);
}

/* NMI context.  For an event that is precise or has branches. */
static void detailed_overflow(struct perf_event *event,
			      struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct np_sampler_cpu *state = np_perf_context(event);
	struct np_detail *detail = &state->perf.detail;

	if (!begin_overflow(state, event))
		return;
	if (state->sampler->branches)
		detail->nr_branches = min_t(
			unsigned int, np_perf_branches(data, &detail->branches),
			NP_MAX_BRANCHES);
	if (state->sampler->event.precise)
		deliver_precise(state, regs);
	else
		np_deliver(state, regs, false);
	account_throttling(state, event);
	np_perf_set_period(event, next_period(state));
}

static void perf_pause(struct np_sampler_cpu *state)
{
	if (state->perf.event)
		np_perf_set_stopped(state->perf.event, true);
}

static void perf_resume(struct np_sampler_cpu *state)
{
	/* Nothing is skipped during a pause. */
	if (state->perf.throttled_ns)
		state->perf.throttled_ns +=
			ktime_get_mono_fast_ns() - state->limit.paused_ns;
	if (state->perf.event)
		np_perf_set_stopped(state->perf.event, false);
}

static void keep_paused(void *data)
{
	struct np_sampler_cpu *state = data;

	if (!state->sampling)
		perf_pause(state);
}

static void pause_again(struct irq_work *work)
{
	keep_paused(container_of(work, struct np_sampler_cpu, perf.pause_work));
}

struct rivals {
	bool watchdog;
	unsigned int others;
};

static void note_rival(void *data, unsigned long handler)
{
	struct rivals *rivals = data;
	struct np_symbol symbol;

	if (within_module(handler, THIS_MODULE))
		return;
	if (np_symbol_find(&symbol, handler) &&
	    strstr(symbol.name, "watchdog_overflow"))
		rivals->watchdog = true;
	else
		rivals->others++;
}

static int explain_no_counter(struct np_sampler_cpu *state,
			      struct perf_event *event, struct np_error *why)
{
	struct rivals rivals = {};

	np_fail(why, -EBUSY, "CPU %u has no free counter for %s", state->cpu,
		state->sampler->event.name);
	np_perf_visit_rivals(event, note_rival, &rivals);
	if (rivals.watchdog)
		np_error_append(
			why,
			"the NMI watchdog holds one (--pause-watchdog frees it)");
	if (rivals.others)
		np_error_append(why, "other users of perf have pinned %u",
				rivals.others);
	return -EBUSY;
}

static void describe(struct perf_event_attr *attr, struct np_sampler_cpu *state)
{
	const struct np_event *event = &state->sampler->event;

	np_perf_attr(attr, event);
	attr->pinned = true;
	attr->sample_period = next_period(state);
	if (!state->sampler->branches)
		return;
	/* The system call has defaults for the last two, and we get none. */
	attr->sample_type = PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type =
		PERF_SAMPLE_BRANCH_ANY |
		(event->user ? PERF_SAMPLE_BRANCH_USER : 0) |
		(event->kernel ? PERF_SAMPLE_BRANCH_KERNEL : 0);
	attr->sample_max_stack = NP_MAX_BRANCHES;
}

static int explain_refusal(const struct np_sampler *sampler, long err,
			   struct np_error *why)
{
	if (!sampler->branches || err == -ENOMEM || err == -EBUSY)
		return np_perf_explain(why, err, &sampler->event);
	return np_fail(
		why, -EOPNOTSUPP,
		"the kernel's driver has none for %s.  They take a CPU that records its last branches, which most virtual machines hide",
		sampler->event.name);
}

static int check_created(struct np_sampler_cpu *state, struct perf_event *event,
			 struct np_error *why)
{
	const struct np_event *what = &state->sampler->event;

	/* Its samples would be precise, and be taken for plain ones. */
	if (np_perf_is_ibs(event) && !what->precise)
		return np_fail(why, -EOPNOTSUPP,
			       "for %s, ask for cycles:p or r0c1:p",
			       what->name);
	if (np_perf_found_no_counter(event))
		return explain_no_counter(state, event, why);
	return 0;
}

/* Only an enabled event has a counter, so it is enabled and then paused. */
static int perf_claim(struct np_sampler_cpu *state, struct np_error *why)
{
	struct perf_event_attr attr;
	struct perf_event *event;
	int err;

	state->perf.count = 0;
	state->perf.pause_work = IRQ_WORK_INIT_HARD(pause_again);
	describe(&attr, state);

	event = np_perf_create(&state->sampler->event, &attr, state->cpu, NULL,
			       np_sampler_has_detail(state->sampler) ?
				       detailed_overflow :
				       perf_overflow,
			       state);
	/* It is an event of another kind of core. */
	if (event == ERR_PTR(-ENOENT) && state->sampler->event.numbered)
		return 0;
	if (IS_ERR(event))
		return explain_refusal(state->sampler, PTR_ERR(event), why);
	err = check_created(state, event, why);
	if (err) {
		perf_event_release_kernel(event);
		return err;
	}
	WRITE_ONCE(state->perf.event, event);
	smp_call_function_single(state->cpu, keep_paused, state, true);
	return 0;
}

static void forget_event(void *data)
{
	struct np_sampler_cpu *state = data;

	state->perf.event = NULL;
}

static void perf_unclaim(struct np_sampler_cpu *state)
{
	struct perf_event *event = state->perf.event;

	if (!event)
		return;
	/* On its own CPU, so that pause_again() is not using it. */
	smp_call_function_single(state->cpu, forget_event, state, true);
	perf_event_release_kernel(event);
	irq_work_sync(&state->perf.pause_work);
}

/*
 * The kernel's first event of a task, or with branches, turns a static key on; older
 * PEBS has branches too.  That takes the hotplug lock, under which ours are made, so
 * this one comes first.
 */
static int hold_scheduler_key(struct np_sampler *sampler, struct np_error *why)
{
	const struct np_event dummy = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY };
	struct perf_event_attr attr;
	struct perf_event *event;

	np_perf_attr(&attr, &dummy);
	attr.disabled = true;
	event = np_perf_create(&dummy, &attr, -1, current, NULL, NULL);
	if (IS_ERR(event))
		return np_perf_explain(why, PTR_ERR(event), &sampler->event);
	sampler->key_holder = event;
	return 0;
}

static int perf_open(struct np_sampler *sampler, struct np_error *why)
{
	int err;

	if (!np_sampler_has_detail(sampler))
		return 0;
	err = hold_scheduler_key(sampler, why);
	if (err || !sampler->event.precise)
		return err;
	err = np_precise_get(why);
	if (err)
		perf_event_release_kernel(sampler->key_holder);
	return err;
}

static void perf_close(struct np_sampler *sampler)
{
	if (sampler->event.precise)
		np_precise_put();
	if (np_sampler_has_detail(sampler))
		perf_event_release_kernel(sampler->key_holder);
}

static int perf_start(struct np_sampler_cpu *state, struct np_error *why)
{
	state->perf.throttled_ns = 0;
	return 0;
}

/* The event is cycles, and its CPU has been busy since it started. */
unsigned int np_perf_measure_khz(struct np_sampler_cpu *state)
{
	u64 enabled, running;
	u64 cycles =
		perf_event_read_value(state->perf.event, &enabled, &running);

	return running ? div64_u64(cycles * NSEC_PER_MSEC, running) : 0;
}

const struct np_source np_source_perf = {
	.open = perf_open,
	.close = perf_close,
	.claim = perf_claim,
	.unclaim = perf_unclaim,
	.start = perf_start,
	.pause = perf_pause,
	.resume = perf_resume,
};
