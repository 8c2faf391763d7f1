// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "lib/analysis/aggregate.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/heading.h"

#define KEY "%-9s "

/* With fewer, a share can be out by more than five points. */
#define ENOUGH_SAMPLES 400

static const struct {
	const char *cause;
	const char *remedy;
} losses[] = {
	[TALLY_LOST_CPU_BUFFER] = { "a CPU's buffer was full",
				    "raise --cpu-buffer-size, or lower -F" },
	[TALLY_LOST_EVENT_BUFFER] = { "the recorder fell behind",
				      "raise --buffer-size, or lower -F" },
	[TALLY_LOST_NO_MM] = { "the task had no address space", NULL },
	[TALLY_LOST_NO_MAPPING] = { "the address was in no mapping", NULL },
	[TALLY_LOST_THROTTLED] = { "the rate limit was reached",
				   "lower -F, or raise the period" },
	[TALLY_LOST_OVERRUN] = { "the timer was held up for a whole period",
				 "lower -F" },
	[TALLY_LOST_OTHER] = { "for another reason", NULL },
};

static double seconds(const struct profile *profile, enum tally tally)
{
	return profile->tally[tally] / 1e9;
}

/* NULL if nothing was lost that way. */
static char *describe_loss(const struct profile *profile, enum tally tally)
{
	uint64_t lost = profile->tally[tally];
	const char *remedy = losses[tally].remedy;

	if (!lost)
		return NULL;
	return xasprintf("%" PRIu64 " sample%s: %s%s%s", lost,
			 lost == 1 ? "" : "s", losses[tally].cause,
			 remedy ? "; " : "", remedy ? remedy : "");
}

static void print_losses(const struct profile *profile)
{
	uint64_t late = profile->tally[TALLY_LATE];
	uint64_t cut = profile->tally[TALLY_CUT_STACKS];

	if (!profile_lost(profile) && !profile_info(profile, INFO_LOSSES))
		printf(KEY "none\n", "Lost:");
	for (int i = 0; i <= TALLY_LOST_OTHER; i++) {
		char *loss = describe_loss(profile, i);

		if (loss)
			printf(KEY "%s\n", "Lost:", loss);
		free(loss);
	}
	if (late)
		printf(KEY
		       "%" PRIu64
		       " samples: interrupts were off, or the host took the CPU\n",
		       "Late:", late);
	if (cut)
		printf(KEY "%" PRIu64 " were cut short\n", "Stacks:", cut);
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

static void print_info(const struct profile *profile, const char *title,
		       const char *key, const char *detail_key)
{
	const char *value = profile_info(profile, key);
	const char *detail = detail_key ? profile_info(profile, detail_key) :
					  NULL;

	if (!value)
		return;
	printf(KEY "%s", title, escape(value));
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
	printf(KEY "%.2f s", "Time:", seconds(profile, TALLY_DURATION_NS));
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
	print_info(profile, "Target:", INFO_TARGET, NULL);
	print_info(profile, "Kernel:", INFO_KERNEL, INFO_HOST);
	print_info(profile, "Source:", INFO_SOURCE, INFO_REASON);
	print_time(profile);
	print_losses(profile);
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

void heading_print_event(const struct profile *profile, uint32_t id,
			 bool filtered)
{
	const struct event *event = &profile->events[id];

	printf(KEY "%s, %" PRIu64 " samples%s", "Event:", escape(event->name),
	       event->samples, filtered ? " that match the filter" : "");
	if (event->period)
		printf(", period %" PRIu64 "%s", event->period,
		       event->clock ? " ns" : "");
	if (event->hz)
		printf(", %u Hz asked", event->hz);
	if (!filtered)
		print_achieved(profile, event);
	putchar('\n');
}

static const char *why_none(const struct profile *profile,
			    const struct event *event)
{
	double duration = seconds(profile, TALLY_DURATION_NS);
	double busy = seconds(profile, TALLY_BUSY_NS);
	double interval = event->hz ? 1.0 / event->hz : 0;

	if (event->clock && event->period)
		interval = event->period / 1e9;
	if (profile_lost(profile) && !profile_samples(profile))
		return "all that were taken were lost";
	if (profile->unfinished && duration < 1)
		return "the recording was cut off before any were written";
	if (duration && duration < 3 * interval)
		return "the run was too short for the rate; raise -F, or run it for longer";
	if (event->clock || (interval && busy < 3 * interval))
		return "the target used too little CPU time, and time spent waiting is not sampled; raise -F, or give it more work";
	return "the event happened less often than its period while the target ran; lower the period, or run it for longer";
}

void heading_warn_few(const struct profile *profile, uint32_t id,
		      uint64_t samples)
{
	const struct event *event = &profile->events[id];

	fflush(stdout);
	if (!event->samples)
		warnx("no samples of %s: %s", escape(event->name),
		      why_none(profile, event));
	else if (!samples)
		warnx("no samples of %s are in that function",
		      escape(event->name));
	else if (samples < ENOUGH_SAMPLES)
		warnx("too few samples to trust: with %" PRIu64
		      ", a share may be out by %.0f points; record for longer, or raise -F",
		      samples, share_margin(samples / 2, samples));
}
