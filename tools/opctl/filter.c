// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/param.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/profile/cgroup.h"
#include "opctl/filter.h"
#include "opctl/terminal.h"

#define SUGGESTIONS 8
#define PERCENT_WORTH_A_WARNING 5

/* What a filter may ask of a sample, in the order in which it does. */
enum test {
	TEST_TASK,
	TEST_CGROUP,
	TEST_CONTAINER,
	TEST_STATE,
	NR_TESTS
};

struct search {
	const struct filter *filter;
	bool matched;
	/* The last test that any sample came to, and a few that failed it. */
	enum test furthest;
	struct strtab passed_over;
};

bool in_number_list(const char *list, uint32_t number)
{
	const char *rest = list;
	bool found = false;
	char *end;

	while (*rest >= '0' && *rest <= '9') {
		unsigned long long low = strtoull(rest, &end, 10), high = low;

		if (end[0] == '-' && end[1] >= '0' && end[1] <= '9')
			high = strtoull(end + 1, &end, 10);
		if (low > high || high >= PROFILE_NONE)
			break;
		found |= low <= number && number <= high;
		if (!*end)
			return found;
		if (*end != ',')
			break;
		rest = end + 1;
	}
	die("'%s' is not a list of numbers such as 0,2-3", escape(list));
}

const char *parse_number_list(const char *list)
{
	in_number_list(list, 0);
	return list;
}

const char *parse_cgroup(const char *path)
{
	if (!*path)
		die("--cgroup takes a path, such as /system.slice");
	return cgroup_from_root(path);
}

unsigned int parse_states(const char *list)
{
	char *copy = xstrdup(list);
	unsigned int states = 0;

	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, ",");
		int state = STATE_RUNNING;

		while (strcmp(name, state_names[state]) != 0)
			if (++state == NR_THREAD_STATES)
				die("the states are running, runnable and blocked, not '%s'",
				    escape(name));
		states |= 1U << state;
	}
	free(copy);
	return states;
}

uint64_t parse_duration(const char *option, const char *text)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "", 1e9 },   { "s", 1e9 }, { "ms", 1e6 },
		{ "us", 1e3 }, { "ns", 1 },
	};
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; unit > text && i < ARRAY_SIZE(units); i++)
		if (!strcmp(unit, units[i].name) && number >= 0 &&
		    number * units[i].ns < TIME_LIMIT_NS)
			return llround(number * units[i].ns);
	die("%s takes seconds, such as 1.5 or 250ms, not '%s'", option,
	    escape(text));
}

struct stretch parse_stretch(const char *text)
{
	struct stretch stretch = { 0, TIME_UNKNOWN };
	char *copy = xstrdup(text), *end = copy;
	const char *start = strsep(&end, ",");

	if (!end || strchr(end, ',') || strchr(text, '%'))
		die("--time takes START,END in seconds from the start, such as 1.5,2 or 10, but not '%s'",
		    escape(text));
	if (*start)
		stretch.start_ns = parse_duration("--time", start);
	if (*end)
		stretch.end_ns = parse_duration("--time", end);
	if (stretch.end_ns <= stretch.start_ns)
		die("--time %s does not end after it starts", escape(text));
	free(copy);
	return stretch;
}

static bool in_list(const char *list, const char *name,
		    bool (*names)(const char *item, size_t length,
				  const char *name))
{
	for (;; list++) {
		size_t length = strcspn(list, ",");

		if (names(list, length, name))
			return true;
		list += length;
		if (!*list)
			return false;
	}
}

/* A task's name may itself have a comma. */
static bool names_task(const char *item, __maybe_unused size_t item_length,
		       const char *comm)
{
	size_t length = strlen(comm);

	return !strncmp(item, comm, length) &&
	       (!item[length] || item[length] == ',');
}

/* As for docker, any start of an ID will do, and so will all 64 digits. */
static bool names_container(const char *item, size_t length, const char *name)
{
	bool is_id = strlen(name) == CONTAINER_ID_DIGITS &&
		     !name[strspn(name, "0123456789abcdef")];

	if (is_id)
		return length &&
		       !strncmp(item, name, MIN(length, CONTAINER_ID_DIGITS));
	return *name && length == strlen(name) && !strncmp(item, name, length);
}

/* NR_TESTS if it passes all. */
static enum test first_failure(const struct filter *wanted,
			       const struct context *context)
{
	if ((wanted->comms &&
	     !in_list(wanted->comms, context->comm, names_task)) ||
	    (wanted->pids && !in_number_list(wanted->pids, context->pid)) ||
	    (wanted->tids && !in_number_list(wanted->tids, context->tid)) ||
	    (wanted->cpus && !in_number_list(wanted->cpus, context->cpu)))
		return TEST_TASK;
	if (wanted->cgroup && !cgroup_is_under(context->cgroup, wanted->cgroup))
		return TEST_CGROUP;
	if (wanted->containers &&
	    !in_list(wanted->containers, context->container, names_container))
		return TEST_CONTAINER;
	if (wanted->states && !(wanted->states & 1U << context->state))
		return TEST_STATE;
	return NR_TESTS;
}

static char *describe_task(const struct context *context)
{
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	fputs(*context->comm ? context->comm : "a task of no known name", out);
	if (context->pid != PROFILE_NONE)
		fprintf(out, ", pid %u", context->pid);
	if (context->tid != PROFILE_NONE)
		fprintf(out, ", tid %u", context->tid);
	if (context->cpu != PROFILE_NONE)
		fprintf(out, ", on CPU %u", context->cpu);
	fclose(out);
	return text;
}

/* What @test saw of it, to be freed; "" if there was nothing to see. */
static char *describe(const struct context *context, enum test test)
{
	if (test == TEST_CGROUP)
		return xstrdup(context->cgroup);
	if (test == TEST_CONTAINER)
		return xstrdup(context->container);
	if (test == TEST_STATE)
		return xstrdup(state_names[context->state]);
	return describe_task(context);
}

static bool is_selected(const struct context *context, void *arg)
{
	struct search *search = arg;
	enum test test = first_failure(search->filter, context);
	char *seen;

	search->matched |= test == NR_TESTS;
	if (search->matched || test < search->furthest)
		return test == NR_TESTS;
	if (test > search->furthest)
		strtab_free(&search->passed_over);
	search->furthest = test;
	if (search->passed_over.nr_strings == SUGGESTIONS)
		return false;
	seen = describe(context, test);
	if (*seen)
		strtab_add(&search->passed_over, seen);
	free(seen);
	return false;
}

void die_listing(const struct strtab *list)
{
	for (uint32_t i = 0; i < list->nr_strings; i++)
		fprintf(stderr, "  %s\n", escape(list->strings[i]));
	exit(EXIT_FAILURE);
}

static void check_matched(const struct search *search)
{
	static const char *const lacks[NR_TESTS] = {
		[TEST_CGROUP] =
			"the recording does not know its samples' cgroups",
		[TEST_CONTAINER] = "none is known to be in a container",
		[TEST_STATE] =
			"only those of 'opctl record --wall' have a state",
	};

	if (search->matched)
		return;
	if (search->passed_over.nr_strings) {
		warnx("no sample matches the filter; among those recorded are:");
		die_listing(&search->passed_over);
	}
	if (lacks[search->furthest])
		die("no sample matches the filter: %s",
		    lacks[search->furthest]);
}

static void check_stretch(const struct stretch *stretch,
			  const struct profile *profile)
{
	uint64_t duration = profile->tally[TALLY_DURATION_NS];
	uint64_t samples = profile_samples(profile);

	if (!samples && !duration)
		die("the recording has no times to cut it by");
	if (!samples && stretch->start_ns >= duration)
		die("the recording ends after %.2f s; --time counts seconds from its start",
		    duration / 1e9);
	if (percent_of(profile->shared_out, samples) > PERCENT_WORTH_A_WARNING)
		warnx("times are known only to %.2f s, so %.0f%% of these samples are an even share of those around an edge of the stretch",
		      profile->resolution_ns / 1e9,
		      percent_of(profile->shared_out, samples));
}

static bool tests_contexts(const struct filter *filter)
{
	return filter->comms || filter->pids || filter->tids || filter->cpus ||
	       filter->cgroup || filter->containers || filter->states;
}

void filter_load(const struct filter *filter, struct profile *profile,
		 const char *path, struct recording_filter reading)
{
	struct search search = { .filter = filter };

	if (tests_contexts(filter))
		reading.wanted = is_selected;
	reading.arg = &search;
	reading.no_idle = filter->no_idle;
	if (filter->has_time)
		reading.stretch = &filter->time;
	progress_begin("Reading the recording");
	recording_load(profile, path, &reading);
	progress_end();
	check_matched(&search);
	strtab_free(&search.passed_over);
	if (filter->has_time)
		check_stretch(&filter->time, profile);
}

struct stretch filter_stretch(const struct filter *filter,
			      const struct profile *profile)
{
	struct stretch stretch = { 0, TIME_UNKNOWN };
	uint64_t duration = profile->tally[TALLY_DURATION_NS];

	if (filter->has_time)
		stretch = filter->time;
	if (duration > stretch.start_ns)
		stretch.end_ns = MIN(stretch.end_ns, duration);
	else if (stretch.end_ns == TIME_UNKNOWN)
		stretch.end_ns = stretch.start_ns;
	return stretch;
}
