// SPDX-License-Identifier: GPL-2.0
/*
 * The nmi source: a timer on the next CPU sends this one an NMI.  It needs no
 * PMU, and it still sees code that runs with interrupts off.
 */
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/smp.h>

#include "arch/nmi.h"
#include "sampler/source.h"

/* The open samplers.  The NMI handler walks the list under RCU. */
static DEFINE_MUTEX(samplers_lock);
static LIST_HEAD(samplers);

/* NMI context. */
static int neighbour_nmi(struct pt_regs *regs)
{
	struct np_sampler *sampler;
	int handled = 0;

	list_for_each_entry_rcu(sampler, &samplers, nmi_node) {
		struct np_sampler_cpu *state = this_cpu_ptr(sampler->cpu);
		/* A full barrier; pairs with the release in send_sample(). */
		unsigned int due = atomic_xchg(&state->clock.due, 0);
		bool late;

		if (!due)
			continue;
		/* More than one is due if the sender was late, or we were slow. */
		late = READ_ONCE(state->clock.late);
		if (due > 1 && !late)
			np_limit_back_to_back(state);
		np_clock_sample(state, regs, late, due - 1);
		handled++;
	}
	return handled;
}

/* Hard interrupt context, on the neighbour. */
static enum hrtimer_restart send_sample(struct hrtimer *timer)
{
	struct np_sampler_cpu *state =
		container_of(timer, typeof(*state), clock.timer);
	unsigned int overruns;

	WRITE_ONCE(state->clock.late, np_clock_advance(state, &overruns));
	if (!READ_ONCE(state->sampling))
		return HRTIMER_RESTART;
	/* Publishes late; pairs with the exchange in neighbour_nmi(). */
	if (!atomic_fetch_add_release(1 + overruns, &state->clock.due))
		np_nmi_send(state->cpu);
	return HRTIMER_RESTART;
}

static int nmi_open(struct np_sampler *sampler, struct np_error *why)
{
	int err = 0;

	if (!IS_ENABLED(CONFIG_X86))
		return np_fail(why, -ENODEV, "that source exists only on x86");
	if (num_online_cpus() < 2)
		return np_fail(why, -ENODEV,
			       "source=nmi needs two or more CPUs online");

	mutex_lock(&samplers_lock);
	if (list_empty(&samplers))
		err = np_nmi_register(neighbour_nmi);
	if (!err)
		list_add_rcu(&sampler->nmi_node, &samplers);
	mutex_unlock(&samplers_lock);
	return err ? np_fail(why, err, "cannot register an NMI handler") : 0;
}

static void nmi_close(struct np_sampler *sampler)
{
	mutex_lock(&samplers_lock);
	list_del_rcu(&sampler->nmi_node);
	/* Either waits for the handlers that can still see the sampler. */
	if (list_empty(&samplers))
		np_nmi_unregister();
	else
		synchronize_rcu();
	mutex_unlock(&samplers_lock);
}

static unsigned int neighbour_of(unsigned int cpu)
{
	unsigned int next = cpumask_next(cpu, &np_cpus_up);

	return next < nr_cpu_ids ? next : cpumask_first(&np_cpus_up);
}

/* The last CPU online can only sample itself, as the timer does. */
static bool is_alone(const struct np_sampler_cpu *state)
{
	return state->clock.timer_cpu == state->cpu;
}

static void start_sending(void *state)
{
	np_clock_resume(state);
}

static int nmi_start(struct np_sampler_cpu *state, struct np_error *why)
{
	unsigned int sender = neighbour_of(state->cpu);

	np_clock_init(state, sender,
		      sender == state->cpu ? np_timer_fired : send_sample);
	if (!is_alone(state))
		smp_call_function_single(sender, start_sending, state, true);
	return 0;
}

/* A neighbour's timer runs on, and sends nothing during a pause. */
static void nmi_pause(struct np_sampler_cpu *state)
{
	if (is_alone(state))
		np_clock_pause(state);
}

static void nmi_resume(struct np_sampler_cpu *state)
{
	if (is_alone(state))
		np_clock_resume(state);
}

static void forget_due(void *data)
{
	struct np_sampler_cpu *state = data;

	np_nmi_withdraw();
	atomic_set(&state->clock.due, 0);
}

static void nmi_stop(struct np_sampler_cpu *state)
{
	np_clock_stop(state);
	/* This interrupt is taken after any NMI that the timer sent. */
	smp_call_function_single(state->cpu, forget_due, state, true);
}

static bool nmi_misplaced(struct np_sampler_cpu *state)
{
	return state->clock.timer_cpu != neighbour_of(state->cpu);
}

const struct np_source np_source_nmi = {
	.open = nmi_open,
	.close = nmi_close,
	.start = nmi_start,
	.stop = nmi_stop,
	.misplaced = nmi_misplaced,
	.pause = nmi_pause,
	.resume = nmi_resume,
};
