// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/util.h"
#include "lib/profile/stretch.h"
#include "lib/stream/run.h"

#define MAX_CPUS 65536

static uint32_t find_event(struct stream_run *run, const struct event *wanted)
{
	struct profile *profile = run->profile;

	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (!strcmp(profile->events[i].name, wanted->name) &&
		    profile->events[i].period == wanted->period)
			return i;
	return profile_add_event(profile, wanted);
}

/* @text is "COUNTER NAME PERIOD UNIT HZ". */
static void take_event(struct stream_run *run, char *text)
{
	char *fields[5], clock_name[16];
	uint64_t counter, hz;
	struct event event = {};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&text, " ");
	if (!fields[4] || !parse_u64(fields[0], 10, &counter) ||
	    counter >= NP_STREAM_MAX_EVENTS ||
	    strlen(fields[1]) > EVENT_NAME_LIMIT ||
	    !parse_u64(fields[2], 10, &event.period) ||
	    !parse_u64(fields[4], 10, &hz)) {
		run->error = "an event's description is malformed";
		return;
	}
	event.name = fields[1];
	event.hz = hz;
	event.clock = !strcmp(fields[3], "ns");
	if (event.clock) {
		snprintf(clock_name, sizeof(clock_name), "%s-clock%s",
			 run->wall ? "wall" : "cpu",
			 strchrnul(event.name, ':'));
		event.name = clock_name;
	}
	run->events[counter] = find_event(run, &event);
	if (run->events[counter] == PROFILE_NONE)
		run->error = "it has too many events";
	else if (event_is_branches(&event))
		run->branch_events |= 1ULL << run->events[counter];
}

static void take_text_range(struct stream_run *run, char *text)
{
	const char *start = strsep(&text, " ");

	if (!text || !parse_u64(start, 16, &run->stext) ||
	    !parse_u64(text, 16, &run->etext))
		run->error = "the kernel's addresses are malformed";
}

static void take_line(struct stream_run *run, const char *key, char *value)
{
	static const char *const info[] = {
		INFO_SOURCE, INFO_REASON, INFO_KERNEL, INFO_MACHINE, INFO_HOST,
		INFO_CPUS,   "version",	  "left_out",  INFO_PRECISE
	};
	struct profile *profile = run->profile;
	char mhz[24];
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(info); i++)
		if (!strcmp(key, info[i]))
			profile_set_info(profile, key, value);

	if (!strcmp(key, "stack_bytes")) {
		run->copies_stacks = strcmp(value, "0") != 0;
	} else if (!strcmp(key, "depth") && parse_u64(value, 10, &number)) {
		run->depth = number;
	} else if (!strcmp(key, "timestamps")) {
		run->timestamps = !strcmp(value, "1");
	} else if (!strcmp(key, "wall")) {
		run->wall = !strcmp(value, "1");
	} else if (!strcmp(key, "text")) {
		take_text_range(run, value);
	} else if (!strcmp(key, "tasks")) {
		run->all_tasks = !strcmp(value, "all");
		if (run->all_tasks && !profile_info(profile, INFO_TARGET))
			profile_set_info(profile, INFO_TARGET, "all CPUs");
	} else if (!strcmp(key, "time") && parse_u64(value, 10, &number)) {
		if (!profile->start_ns)
			profile->start_ns = number;
		run->start_ns = number < profile->start_ns ?
					TIME_UNKNOWN :
					number - profile->start_ns;
	} else if (!strcmp(key, "khz") && parse_u64(value, 10, &number)) {
		snprintf(mhz, sizeof(mhz), "%" PRIu64, number / 1000);
		profile_set_info(profile, INFO_CPU_MHZ, mhz);
	}
}

static void take_event_line(struct stream_run *run, const char *key,
			    char *value)
{
	if (!strcmp(key, "event"))
		take_event(run, value);
}

static void take_lines(struct stream_run *run, const char *payload, size_t size,
		       void (*take)(struct stream_run *run, const char *key,
				    char *value))
{
	char *copy = xstrndup(payload, size), *rest = copy, *line;

	while (!run->error && (line = strsep(&rest, "\n"))) {
		const char *key = strsep(&line, " ");

		if (line)
			take(run, key, line);
	}
	free(copy);
}

void stream_run_start(struct stream_run *run, const char *payload, size_t size)
{
	stream_run_free(run);
	*run = (struct stream_run){ .profile = run->profile,
				    .stext = run->stext,
				    .etext = run->etext };
	for (size_t i = 0; i < ARRAY_SIZE(run->events); i++)
		run->events[i] = PROFILE_NONE;
	take_lines(run, payload, size, take_line);
	/* An event's name depends on the other lines. */
	take_lines(run, payload, size, take_event_line);
}

void stream_run_free(struct stream_run *run)
{
	free(run->clocks);
}

/* NR_TALLIES for a count that a profile has no place for. */
static enum tally tally_of(const struct stream_run *run, enum np_count count)
{
	switch (count) {
	case NP_COUNT_ELAPSED_NS:
		return TALLY_DURATION_NS;
	case NP_COUNT_BUSY_NS:
		return run->all_tasks ? TALLY_BUSY_NS : NR_TALLIES;
	case NP_COUNT_IDLE_NS:
		return run->all_tasks ? TALLY_IDLE_NS : NR_TALLIES;
	case NP_COUNT_LATE:
		return TALLY_LATE;
	case NP_COUNT_CUT_STACKS:
		return TALLY_CUT_STACKS;
	case NP_COUNT_LOST_CPU_BUFFER:
		return TALLY_LOST_CPU_BUFFER;
	case NP_COUNT_LOST_EVENT_BUFFER:
		return TALLY_LOST_EVENT_BUFFER;
	case NP_COUNT_LOST_NO_MM:
		return TALLY_LOST_NO_MM;
	case NP_COUNT_LOST_NO_MAPPING:
		return TALLY_LOST_NO_MAPPING;
	case NP_COUNT_LOST_THROTTLED:
		return TALLY_LOST_THROTTLED;
	case NP_COUNT_LOST_OVERRUN:
		return TALLY_LOST_OVERRUN;
	case NP_COUNT_LOST_NESTED:
		return TALLY_LOST_NESTED;
	default:
		return count >= NP_COUNT_FIRST_LOST ? TALLY_LOST_OTHER :
						      NR_TALLIES;
	}
}

void stream_run_count(struct stream_run *run, enum np_count which,
		      uint64_t count)
{
	enum tally tally = tally_of(run, which);

	if (tally != NR_TALLIES && count > run->counts[which])
		run->profile->tally[tally] += count - run->counts[which];
	run->counts[which] = count;
}

bool stream_run_set_clock(struct stream_run *run, uint32_t cpu, uint64_t ns)
{
	uint32_t slot = cpu + 1;

	if (slot > MAX_CPUS)
		return false;
	while (run->nr_clocks <= slot)
		*ARRAY_APPEND(run->clocks, run->nr_clocks) = TIME_UNKNOWN;
	run->clocks[slot] = ns;
	return true;
}

void stream_run_date(const struct stream_run *run, uint64_t span_ns,
		     struct context *context)
{
	const uint64_t step = NP_STREAM_TIME_STEP_NS;
	uint32_t slot = context->cpu + 1;
	uint64_t ns = slot < run->nr_clocks ? run->clocks[slot] : TIME_UNKNOWN;

	/* Older streams tell the time only with their counts, once a step. */
	if (!run->nr_clocks)
		ns = run->counts[NP_COUNT_ELAPSED_NS] + step / 2;
	/* That is an unknown time too, or one that a recording could not hold. */
	if ((ns | span_ns | run->start_ns) >= TIME_LIMIT_NS / 4) {
		context->time_ns = TIME_UNKNOWN;
		context->span_ns = 0;
	} else if (span_ns || run->timestamps) {
		context->time_ns = run->start_ns + ns;
		context->span_ns = span_ns;
	} else {
		context->time_ns = run->start_ns + ns - ns % step;
		context->span_ns = step;
	}
}
