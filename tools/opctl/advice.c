// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "opctl/advice.h"

/* Up to this rate, what holds a timer up would do so at a lower one too. */
#define USUAL_HZ 1000
/* From this rate up, more would disturb what is measured. */
#define HIGH_HZ 10000

/* In a shorter run, starting up is most of the time that is not CPU time. */
#define SHORTEST_WAIT_SECONDS 0.1

static double seconds(const struct profile *profile, enum tally tally)
{
	return profile->tally[tally] / 1e9;
}

/* Samples for a second of CPU time; 0 if that is unknown. */
static double rate_of(const struct event *event)
{
	return event->clock && event->period ? 1e9 / event->period : event->hz;
}

static const char *slow_down(const struct profile *profile)
{
	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (!profile->events[i].hz &&
		    !event_is_branches(&profile->events[i]))
			return "raise the period";
	return "lower -F";
}

static bool is_overdriven(const struct profile *profile)
{
	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (rate_of(&profile->events[i]) > USUAL_HZ)
			return true;
	return false;
}

static bool takes_every_event(const struct profile *profile)
{
	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (event_is_exhaustive(&profile->events[i]))
			return true;
	return false;
}

const char *advice_on_loss(const struct profile *profile, enum tally cause)
{
	switch (cause) {
	case TALLY_LOST_CPU_BUFFER:
		return takes_every_event(profile) ?
			       "raise --cpu-buffer-size, or sample fewer events with -c" :
			       "raise --cpu-buffer-size";
	case TALLY_LOST_EVENT_BUFFER:
		return "raise --buffer-size";
	case TALLY_LOST_THROTTLED:
		return slow_down(profile);
	case TALLY_LOST_OVERRUN:
		if (profile->tally[TALLY_LOST_THROTTLED] ||
		    !is_overdriven(profile))
			return NULL;
		return slow_down(profile);
	default:
		return NULL;
	}
}

static bool is_of_machine(const struct profile *profile)
{
	const char *target = profile_info(profile, INFO_TARGET);

	return profile->tally[TALLY_IDLE_NS] ||
	       (target && !strcmp(target, "all CPUs"));
}

/* Below 0 if it is unknown.  Only a command's is measured. */
static double cpu_seconds(const struct profile *profile)
{
	if (profile->tally[TALLY_BUSY_NS])
		return seconds(profile, TALLY_BUSY_NS);
	for (uint32_t i = 0; i < profile->nr_events; i++) {
		const struct event *event = &profile->events[i];
		double taken = (double)event->samples + event->passed_over +
			       profile_lost(profile);

		if (rate_of(event) && (!strcmp(event->name, "cpu-clock") ||
				       !strcmp(event->name, "cycles")))
			return taken / rate_of(event);
	}
	return -1;
}

static bool mostly_waited(const struct profile *profile)
{
	double duration = seconds(profile, TALLY_DURATION_NS);
	double cpu = cpu_seconds(profile);

	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (event_is_wall(&profile->events[i]))
			return false;
	return !is_of_machine(profile) && duration >= SHORTEST_WAIT_SECONDS &&
	       cpu >= 0 && cpu < duration / 2;
}

char *advice_on_waiting(const struct profile *profile)
{
	if (!mostly_waited(profile))
		return NULL;
	return xasprintf(
		"the target ran for %.0f%% of the time, and its waits are not sampled; record with --wall to see them",
		100 * cpu_seconds(profile) /
			seconds(profile, TALLY_DURATION_NS));
}

static bool could_go_faster(const struct profile *profile,
			    const struct event *event)
{
	for (int cause = 0; cause <= TALLY_LOST_OTHER; cause++)
		if (profile->tally[cause] && advice_on_loss(profile, cause))
			return false;
	return rate_of(event) < HIGH_HZ && !mostly_waited(profile);
}

char *advice_on_few(const struct profile *profile, const struct event *event)
{
	/* -F is one setting for all events, so it is named once. */
	static bool named_rate;

	if (!could_go_faster(profile, event) || (event->hz && named_rate))
		return xstrdup("record for longer");
	named_rate |= event->hz;
	return xasprintf("record for longer, or %s",
			 event->hz ? "raise -F" : "lower the period");
}

char *advice_on_none(const struct profile *profile, const struct event *event)
{
	double duration = seconds(profile, TALLY_DURATION_NS);
	double busy = seconds(profile, TALLY_BUSY_NS);
	double interval = rate_of(event) ? 1 / rate_of(event) : 0;
	const char *why =
		"the event happened less often than its period while the target ran";
	char *remedy, *advice;

	if (profile_lost(profile) && !profile_samples(profile))
		return xstrdup("all that were taken were lost");
	if (profile->unfinished && duration < 1)
		return xstrdup(
			"the recording was cut off before any were written");
	if (event_is_exhaustive(event))
		return xstrdup("it did not happen in the target");
	if (duration && duration < 3 * interval)
		why = "the run was too short for the rate";
	else if (event_is_wall(event))
		return xstrdup(
			profile_info(profile, INFO_LEFT_OUT) ?
				"every thread was idle; --idle keeps them" :
				"the target had no threads");
	else if (event->clock || (interval && busy < 3 * interval))
		return xstrdup(
			"the target used too little CPU time; record with --wall to see where it waits");
	remedy = advice_on_few(profile, event);
	advice = xasprintf("%s; %s", why, remedy);
	free(remedy);
	return advice;
}
