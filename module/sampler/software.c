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
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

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

/* Leaves no event if the CPU is offline. */
static int create_event(struct np_sampler_cpu *state, struct np_error *why)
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

	event = np_perf_create(what, &attr, state->cpu, NULL, software_event,
			       state);
	if (event == ERR_PTR(-ENODEV))
		return 0;
	if (IS_ERR(event))
		return np_perf_explain(why, PTR_ERR(event), what);
	state->software.event = event;
	return 0;
}

static void release_event(struct np_sampler_cpu *state)
{
	if (state->software.event)
		perf_event_release_kernel(state->software.event);
	state->software.event = NULL;
}

static void renew_event(struct work_struct *work)
{
	struct np_sampler_cpu *state =
		container_of(work, typeof(*state), software.renew_work);
	struct np_error why = {};

	if (state->software.event && !np_perf_lost_cpu(state->software.event))
		return;
	release_event(state);
	if (create_event(state, &why))
		pr_warn("%s takes no samples on CPU %u: %s\n",
			state->sampler->hold.owner, state->cpu, why.text);
}

/* Creating or releasing such an event takes the hotplug lock, which is held here. */
static int software_claim(struct np_sampler_cpu *state, struct np_error *why)
{
	state->software.left = draw_period(state);
	queue_work(system_unbound_wq, &state->software.renew_work);
	return 0;
}

static void software_close(struct np_sampler *sampler)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);

		cancel_work_sync(&state->software.renew_work);
		release_event(state);
	}
	/* A handler that was called with interrupts on can outlast its event. */
	synchronize_rcu();
}

static int software_open(struct np_sampler *sampler, struct np_error *why)
{
	unsigned int cpu;
	int err = 0;

	for_each_possible_cpu(cpu) {
		struct np_sampler_cpu *state = per_cpu_ptr(sampler->cpu, cpu);

		INIT_WORK(&state->software.renew_work, renew_event);
		if (!err && cpu_online(cpu) &&
		    np_sampler_wants_cpu(sampler, cpu))
			err = create_event(state, why);
	}
	if (err)
		software_close(sampler);
	return err;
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
	.open = software_open,
	.close = software_close,
	.claim = software_claim,
	.start = software_start,
	.pause = software_switch,
	.resume = software_switch,
};
