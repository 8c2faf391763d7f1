// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "lib/analysis/aggregate.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/advice.h"
#include "opctl/amount.h"
#include "opctl/heading.h"

/* With fewer, a share can be out by more than five points. */
#define ENOUGH_SAMPLES 400

static const char *const loss_causes[] = {
	[TALLY_LOST_CPU_BUFFER] = "a CPU's buffer was full",
	[TALLY_LOST_EVENT_BUFFER] = "the recorder fell behind",
	[TALLY_LOST_NO_MM] = "the task had no address space",
	[TALLY_LOST_NO_MAPPING] = "the address was in no mapping",
	[TALLY_LOST_THROTTLED] = "the rate limit was reached",
	[TALLY_LOST_OVERRUN] = "the timer was held up for a whole period",
	[TALLY_LOST_NESTED] = "a sample of another event was being taken",
	[TALLY_LOST_OTHER] = "for another reason",
};

static double seconds(const struct profile *profile, enum tally tally)
{
	return profile->tally[tally] / 1e9;
}

/* NULL if nothing was lost that way. */
static char *describe_loss(const struct profile *profile, enum tally tally)
{
	uint64_t lost = profile->tally[tally];
	const char *remedy = advice_on_loss(profile, tally);

	if (!lost)
		return NULL;
	return xasprintf("%" PRIu64 " sample%s: %s%s%s", lost,
			 lost == 1 ? "" : "s", loss_causes[tally],
			 remedy ? "; " : "", remedy ? remedy : "");
}

static void print_losses(const struct profile *profile)
{
	uint64_t late = profile->tally[TALLY_LATE];
	uint64_t cut = profile->tally[TALLY_CUT_STACKS];

	if (!profile_lost(profile) && !profile_info(profile, INFO_LOSSES))
		printf(HEADING_KEY "none\n", "Lost:");
	for (int i = 0; i <= TALLY_LOST_OTHER; i++) {
		char *loss = describe_loss(profile, i);

		if (loss)
			printf(HEADING_KEY "%s\n", "Lost:", loss);
		free(loss);
	}
	if (late)
		printf(HEADING_KEY
		       "%" PRIu64
		       " samples: interrupts were off, or the host took the CPU\n",
		       "Late:", late);
	/* Stacks that say how they end have lines of their own. */
	if (cut &&
	    !(profile->nr_events && event_marked_stacks(profile->events)))
		printf(HEADING_KEY "%" PRIu64 " were cut short\n",
		       "Stacks:", cut);
}

void heading_warn_losses(const struct profile *profile)
{
	for (int i = 0; i <= TALLY_LOST_OTHER; i++) {
		char *loss = describe_loss(profile, i);

		if (loss)
			warnx("lost %s", loss);
		free(loss);
	}
}

void heading_warn_left_out(const struct profile *profile)
{
	const char *what = profile_info(profile, INFO_LEFT_OUT);

	if (what)
		warnx("the recording leaves out %s", escape(what));
}

void heading_warn_waited(const struct profile *profile)
{
	char *advice = advice_on_waiting(profile);

	if (advice && profile_samples(profile))
		warnx("%s", advice);
	free(advice);
}

static void print_info(const struct profile *profile, const char *title,
		       const char *key, const char *detail_key)
{
	const char *value = profile_info(profile, key);
	const char *detail = detail_key ? profile_info(profile, detail_key) :
					  NULL;

	if (!value)
		return;
	printf(HEADING_KEY "%s", title, escape(value));
	if (detail && *detail)
		printf(" (%s)", escape(detail));
	putchar('\n');
}

static void print_time(const struct profile *profile)
{
	double busy = seconds(profile, TALLY_BUSY_NS);
	double idle = seconds(profile, TALLY_IDLE_NS);
	time_t start = profile->start_ns / 1000000000;
	char date[64];
	struct tm parts;

	if (!profile->tally[TALLY_DURATION_NS])
		return;
	printf(HEADING_KEY "%.2f s",
	       "Time:", seconds(profile, TALLY_DURATION_NS));
	if (start && gmtime_r(&start, &parts) &&
	    strftime(date, sizeof(date), "%F %T UTC", &parts))
		printf(" from %s", date);
	if (busy)
		printf("; %.2f s of CPU time", busy);
	if (idle)
		printf("; CPUs idle %.1f%%", 100 * idle / (busy + idle));
	puts(profile->unfinished ? "; unfinished" : "");
}

void heading_print(const struct profile *profile)
{
	char *waiting = advice_on_waiting(profile);

	print_info(profile, "Target:", INFO_TARGET, NULL);
	print_info(profile, "Kernel:", INFO_KERNEL, INFO_HOST);
	print_info(profile, "Source:", INFO_SOURCE, INFO_REASON);
	print_time(profile);
	if (waiting)
		printf(HEADING_KEY "%s\n", "Waited:", waiting);
	print_info(profile, "Left out:", INFO_LEFT_OUT, NULL);
	print_losses(profile);
	free(waiting);
}

static void print_achieved(const struct profile *profile,
			   const struct event *event)
{
	double cpu_time = seconds(profile, TALLY_BUSY_NS);
	double duration = seconds(profile, TALLY_DURATION_NS);

	/* A clock samples idle CPUs too; a counter stands still there. */
	if (event->clock)
		cpu_time += seconds(profile, TALLY_IDLE_NS);
	if (cpu_time)
		printf(", %.0f Hz achieved", event->samples / cpu_time);
	else if (duration)
		printf(", %.0f a second achieved", event->samples / duration);
}

static void print_states(const struct event *event)
{
	printf(HEADING_KEY "%s in all",
	       "Threads:", amount_of_samples(event, event->samples).text);
	for (int state = STATE_RUNNING; state < NR_THREAD_STATES; state++)
		if (event->states[state])
			printf("; %s %s, %.1f%%", state_names[state],
			       amount_of_samples(event, event->states[state])
				       .text,
			       percent_of(event->states[state],
					  event->samples));
	putchar('\n');
}

void heading_print_event(const struct profile *profile, uint32_t id)
{
	const struct event *event = &profile->events[id];

	printf(HEADING_KEY "%s, %" PRIu64 " samples",
	       "Event:", escape(event->name), event->samples);
	if (event->passed_over)
		printf(" that match the filter (%.1f%% of all)",
		       percent_of(event->samples,
				  event->samples + event->passed_over));
	if (event_is_exhaustive(event))
		printf(", one for each event");
	else if (event->period)
		printf(", period %" PRIu64 "%s", event->period,
		       event->clock ? " ns" : "");
	if (event->hz)
		printf(", %u Hz asked", event->hz);
	if (!event->passed_over && !event_is_wall(event) &&
	    !event_is_branches(event) && !event_is_exhaustive(event))
		print_achieved(profile, event);
	putchar('\n');
	if (event_is_timed_wall(event))
		print_states(event);
}

void heading_print_branches(const struct profile *profile, const char *advice)
{
	uint32_t taken = profile_find_event(profile, EVENT_TAKEN);
	uint32_t missed = profile_find_event(profile, EVENT_MISPREDICTED);
	const struct event *events = profile->events;

	if (taken != PROFILE_NONE && missed != PROFILE_NONE)
		printf(HEADING_KEY "%" PRIu64
				   " taken, %.2f%% of them mispredicted%s\n",
		       "Branches:", events[taken].samples,
		       percent_of(events[missed].samples,
				  events[taken].samples),
		       advice);
}

void heading_warn_few(const struct profile *profile, uint32_t id,
		      uint64_t samples)
{
	const struct event *event = &profile->events[id];
	char *advice = NULL;

	fflush(stdout);
	if (!event->samples && event->passed_over) {
		warnx("no samples of %s match the filter", escape(event->name));
	} else if (!event->samples) {
		advice = advice_on_none(profile, event);
		warnx("no samples of %s: %s", escape(event->name), advice);
	} else if (!samples) {
		warnx("no samples of %s are in that function",
		      escape(event->name));
	} else if (samples < ENOUGH_SAMPLES && !event_is_exhaustive(event)) {
		advice = advice_on_few(profile, event);
		warnx("too few samples to trust: with %" PRIu64
		      ", a share may be out by %.0f points; %s",
		      samples, share_margin(samples / 2, samples), advice);
	}
	free(advice);
}
