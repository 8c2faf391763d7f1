// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/cuts.h"
#include "opctl/heading.h"

#define PLACES_LISTED 4
#define PERCENT_WORTH_A_WARNING 1

static const char *const explanations[NR_STACK_ENDS] = {
	[STACK_NO_RULE] =
		"its code has no unwind rule or frame pointer; build it with -fasynchronous-unwind-tables",
	[STACK_NO_TABLES] =
		"its unwind tables could not be read, or not in time; keep the file readable",
	[STACK_BAD_RULE] =
		"its unwind rule is wrong, or the stack was overwritten or switched",
	[STACK_TOO_LARGE] =
		"the stack is larger than the copy; raise BYTES in --call-graph dwarf,BYTES",
	[STACK_TOO_DEEP] = "the stack has more frames than are kept",
	[STACK_NO_ROOM] =
		"a buffer had no room for the stack; raise --cpu-buffer-size",
	[STACK_NOT_IN_MEMORY] = "the rest of the stack was not in memory",
	[STACK_NO_MAPPINGS] = "the process's mappings could not be read",
	[STACK_NO_USER_FRAMES] =
		"the task was being born, in exec, exiting, or just entering or leaving the kernel",
	[STACK_SKIDDED] =
		"the function had no name, or had returned before the interrupt; without :p every sample has callers",
	[STACK_SHORT_WALK] =
		"the walk ends short of main; record with -g, or build it with -fno-omit-frame-pointer",
};

static const char *explain(const struct mapping *image, enum stack_end cause)
{
	if (cause == STACK_NO_RULE && image->kind == MAPPING_ANON)
		return "JIT code keeps no frame pointer; for Java, use -XX:+PreserveFramePointer";
	if (cause == STACK_SHORT_WALK && image->kind != MAPPING_FILE)
		return "the walk ends short of main";
	return explanations[cause];
}

static int compare_places(const void *left, const void *right, void *mappings)
{
	const struct cut *a = left, *b = right;
	const struct mapping *images = mappings;

	return strcmp(images[a->mapping].path, images[b->mapping].path) ?:
		       COMPARE(a->cause, b->cause);
}

static int compare_sizes(const void *left, const void *right, void *mappings)
{
	const struct cut *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?:
						 compare_places(a, b, mappings);
}

/* Largest first.  One path may be many mappings, as the JITs of many processes. */
static size_t sum_places(const struct profile *profile, uint32_t event,
			 struct cut *places)
{
	size_t count = 0, kept = 0;

	for (uint32_t i = 0; i < profile->nr_cuts; i++)
		if (profile->cuts[i].event == event)
			places[count++] = profile->cuts[i];
	qsort_r(places, count, sizeof(*places), compare_places,
		profile->mappings);
	for (size_t i = 0; i < count; i++) {
		if (kept && !compare_places(&places[kept - 1], &places[i],
					    profile->mappings))
			places[kept - 1].samples += places[i].samples;
		else
			places[kept++] = places[i];
	}
	qsort_r(places, kept, sizeof(*places), compare_sizes,
		profile->mappings);
	return kept;
}

static void print_places(const struct profile *profile, uint32_t event)
{
	struct cut *places = xcalloc(profile->nr_cuts + 1, sizeof(*places));
	size_t count = sum_places(profile, event, places);
	uint64_t all = profile->events[event].samples, rest = 0;

	for (size_t i = 0; i < count && i < PLACES_LISTED; i++) {
		const struct mapping *image =
			&profile->mappings[places[i].mapping];

		printf(HEADING_KEY "%" PRIu64 " (%.1f%%) in %s: %s\n",
		       "Cut:", places[i].samples,
		       percent_of(places[i].samples, all),
		       escape(mapping_name(image)),
		       explain(image, places[i].cause));
	}
	for (size_t i = PLACES_LISTED; i < count; i++)
		rest += places[i].samples;
	if (rest)
		printf(HEADING_KEY "%" PRIu64 " (%.1f%%) elsewhere\n",
		       "Cut:", rest, percent_of(rest, all));
	free(places);
}

/* Rounded down, so that 100.0 is all. */
static double share_of(uint64_t part, const struct event *event)
{
	return floor(1000.0 * part / event->samples) / 10;
}

void cuts_print(const struct profile *profile, uint32_t id)
{
	const struct event *event = &profile->events[id];
	uint64_t marked = event_marked_stacks(event);
	uint64_t walks = event->samples - marked;

	if (event_is_branches(event))
		return;
	if (marked)
		printf(HEADING_KEY "%.1f%% whole\n", "Stacks:",
		       share_of(event->stack_ends[STACK_WHOLE], event));
	if (walks && profile->walks_judged)
		printf(HEADING_KEY
		       "%.1f%% are not marked whole but reach main or a thread's start; a walk of frame pointers may skip callers even so\n",
		       "Stacks:",
		       share_of(walks - event->stack_ends[STACK_SHORT_WALK],
				event));
	else if (event->stack_ends[STACK_UNKNOWN])
		printf(HEADING_KEY
		       "not marked whole or cut, as in a walk of frame pointers; --inclusive shows how far they reach\n",
		       "Stacks:");
	print_places(profile, id);
}

void cuts_warn(const struct profile *profile, uint32_t id, const char *whose)
{
	const struct event *event = &profile->events[id];
	uint64_t cut = 0;

	for (int end = STACK_WHOLE + 1; end < NR_STACK_ENDS; end++)
		cut += event->stack_ends[end];
	if (percent_of(cut, event->samples) >= PERCENT_WORTH_A_WARNING)
		warnx("%.1f%% of the stacks%s%s end early, so callers' figures are lower bounds; the heading of 'opctl report --inclusive' says where",
		      percent_of(cut, event->samples), whose ? " of " : "",
		      escape(whose ?: ""));
}
