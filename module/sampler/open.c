// SPDX-License-Identifier: GPL-2.0
/* Opening a sampler: choosing its source, and its period. */
#include <linux/mutex.h>

#include "pmu/perf_event.h"
#include "sampler/source.h"

static const char *const descriptions[] = {
	[NP_SOURCE_PMU] =
		"using the counters directly, which keeps them from perf and KVM guests until stopped",
	[NP_SOURCE_PERF] = "using the kernel's counter driver",
	[NP_SOURCE_NMI] = "using NMIs sent by a neighbouring CPU's timer",
	[NP_SOURCE_TIMER] =
		"using a timer, which cannot see code that runs with interrupts off",
};

/* Else two could each take the last counter of some CPUs, and both fail. */
static DEFINE_MUTEX(claim_lock);

/*
 * The period stays as it is set here, so that all samples weigh the same.  The
 * rate is therefore exact only for cycles at their nominal frequency.
 */
static void set_period(struct np_sampler *sampler,
		       const struct np_request *request)
{
	u64 per_second = div_u64((u64)sampler->khz * MSEC_PER_SEC,
				 np_event_cycles_apart(&request->event));

	if (np_event_is_software(&request->event)) {
		sampler->event_period = request->period ?: 1;
		sampler->period = sampler->event_period;
		sampler->hz = 0;
		return;
	}
	sampler->event_period = request->period ?:
						  max_t(u64,
							div_u64(per_second, request->hz),
							NP_MIN_PERIOD);
	sampler->period = sampler->event_period;
	if (np_sampler_is_clock(sampler)) {
		per_second = NSEC_PER_SEC;
		if (request->period)
			sampler->period = mul_u64_u32_div(
				request->period, NSEC_PER_MSEC, sampler->khz);
		else
			sampler->period = NSEC_PER_SEC / request->hz;
	}
	sampler->hz = DIV64_U64_ROUND_CLOSEST(per_second, sampler->period);
}

/* The trial of @source has been made. */
static int use_source(struct np_sampler *sampler, enum np_source_id source,
		      const struct np_request *request, struct np_error *why)
{
	int err = np_sampler_attach(sampler, source, why);

	if (err)
		return err;
	sampler->khz = sampler->trial.khz;
	set_period(sampler, request);
	err = np_sampler_enlist(sampler, why);
	if (err)
		np_sampler_detach(sampler);
	return err;
}

static int choose_counters(struct np_sampler *sampler,
			   const struct np_request *request,
			   struct np_error *why)
{
	enum np_source_id source = request->source;
	struct np_hold *hold = &sampler->hold;
	int err;

	mutex_lock(&claim_lock);
	if (sampler->on_perf && source == NP_SOURCE_AUTO)
		source = NP_SOURCE_PERF;
	err = np_hardware_get(hold, source, &sampler->event, 1, why);
	if (err)
		goto out;

	sampler->trial = *np_trial_of_counters();
	err = use_source(sampler, hold->source, request, why);
	if (err == -EBUSY)
		np_hardware_name_holders(hold, why);
	if (err)
		np_hardware_put(hold);
out:
	mutex_unlock(&claim_lock);
	return err;
}

static int choose_clock(struct np_sampler *sampler, enum np_source_id source,
			const struct np_request *request, struct np_error *why)
{
	struct np_trial nmi;
	int err;

	if (!np_event_is_cycles(&sampler->event))
		return np_fail(
			why, -EOPNOTSUPP,
			"source=%s is a clock, which can stand in for cycles but not for %s",
			np_source_name(source), sampler->event.name);

	err = np_trial_run(&sampler->trial, NP_SOURCE_TIMER, why);
	if (err)
		return err;
	if (source == NP_SOURCE_NMI) {
		/* Its sender was idle, so only the timer's delay is telling. */
		err = np_trial_run(&nmi, NP_SOURCE_NMI, why);
		if (err)
			return err;
		sampler->trial.cost_ns += nmi.cost_ns;
	}
	return use_source(sampler, source, request, why);
}

/* Only the kernel's driver knows such an event, whatever source was asked for. */
static int choose_driver(struct np_sampler *sampler,
			 const struct np_request *request, struct np_error *why)
{
	const struct np_event *event = &sampler->event;
	int err;

	if (event->type == PERF_TYPE_SOFTWARE &&
	    event->config <= PERF_COUNT_SW_TASK_CLOCK)
		return np_fail(why, -EINVAL,
			       "to sample %s, ask for cycles with source=timer",
			       event->name);
	if (event->precise && np_event_is_software(event))
		return np_fail(why, -EINVAL,
			       "%s: such an event is exact without :p",
			       event->name);
	err = np_perf_check_sampling(event, why);
	if (!err)
		err = np_trial_run(&sampler->trial, NP_SOURCE_TIMER, why);
	return err ?: use_source(sampler, NP_SOURCE_PERF, request, why);
}

static int choose_source(struct np_sampler *sampler,
			 const struct np_request *request, struct np_error *why)
{
	enum np_source_id asked = request->source;
	int err;

	if (!np_event_takes_counter(&sampler->event))
		return choose_driver(sampler, request, why);
	if (sampler->branches && asked != NP_SOURCE_AUTO &&
	    asked != NP_SOURCE_PERF)
		return np_fail(why, -EOPNOTSUPP,
			       "branch stacks need source=perf, not %s",
			       np_source_name(asked));
	if (asked == NP_SOURCE_NMI || asked == NP_SOURCE_TIMER)
		return choose_clock(sampler, asked, request, why);

	err = choose_counters(sampler, request, why);
	if (!err || err == -ENOMEM || err == -EACCES || asked != NP_SOURCE_AUTO)
		return err;
	if (sampler->branches)
		return np_fail(why, err, "no branch stacks: %s", why->text);
	if (sampler->on_perf || !np_event_is_cycles(&sampler->event))
		return np_fail(why, err, "%s needs a hardware counter: %s",
			       sampler->event.name, why->text);
	return choose_clock(sampler, NP_SOURCE_TIMER, request, why);
}

int np_sampler_open(struct np_sampler *sampler,
		    const struct np_request *request, struct np_error *why)
{
	struct np_error reason = {};
	int err;

	err = np_request_check(request, why);
	if (!err)
		err = np_event_permit(&request->event, sampler->hold.discreet,
				      why);
	if (err)
		return err;

	sampler->event = request->event;
	err = choose_source(sampler, request, &reason);
	if (err) {
		*why = reason;
		return err;
	}

	if (request->source == sampler->source)
		np_error_append(&reason, "source=%s was asked for",
				np_source_name(request->source));
	np_error_append(
		&reason, "%s",
		np_event_is_software(&sampler->event) ?
			"using the kernel's software events and tracepoints" :
			descriptions[sampler->source]);
	sampler->reason = reason;
	return 0;
}

void np_sampler_close(struct np_sampler *sampler)
{
	if (!sampler->driver)
		return;

	np_sampler_stop(sampler);
	np_sampler_delist(sampler);
	np_sampler_detach(sampler);
	if (np_event_takes_counter(&sampler->event) &&
	    !np_sampler_is_clock(sampler))
		np_hardware_put(&sampler->hold);
}

int __init np_samplers_init(void)
{
	np_trials_init();
	return np_hotplug_init();
}
