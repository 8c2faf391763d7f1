// SPDX-License-Identifier: GPL-2.0
/* ocount: "opctl count" in OProfile's layout. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <time.h>

#include "legacy/event_spec.h"
#include "legacy/legacy.h"
#include "lib/base/create.h"
#include "opctl/child.h"
#include "opctl/count/engine.h"
#include "opctl/input.h"

#define COUNT_WIDTH 25
#define NAME_MARGIN 8
/* An event that had a counter for less of the time is scaled up. */
#define SCALED_BELOW 99.0

static const char help[] =
	"Usage: ocount [OPTION]... COMMAND [ARGUMENT]...\n"
	"       ocount [OPTION]... -s | -p PID,... | -r TID,... | -C CPU,...\n"
	"Count events.  See also 'opctl count'.\n\n"
	"  -s, --system-wide            the machine, until Ctrl-C\n"
	"  -p, --process-list PID,...   these processes\n"
	"  -r, --thread-list TID,...    these threads\n"
	"  -C, --cpu-list CPU,...       these CPUs\n"
	"  -e, --events EVENT,...       NAME:MASK:KERNEL:USER; see ophelp\n"
	"  -c, --separate-cpu           a count for each CPU\n"
	"  -t, --separate-thread        a count for each thread\n"
	"  -b, --brief-format           lines of EVENT,COUNT,PERCENT\n"
	"  -f, --output-file FILE       write to FILE\n"
	"  -i, --time-interval MS[:N]   print this often, and stop after N times\n";

static const struct option options[] = {
	{ "system-wide", no_argument, NULL, 's' },
	{ "process-list", required_argument, NULL, 'p' },
	{ "thread-list", required_argument, NULL, 'r' },
	{ "cpu-list", required_argument, NULL, 'C' },
	{ "events", required_argument, NULL, 'e' },
	{ "separate-cpu", no_argument, NULL, 'c' },
	{ "separate-thread", no_argument, NULL, 't' },
	{ "brief-format", no_argument, NULL, 'b' },
	{ "output-file", required_argument, NULL, 'f' },
	{ "time-interval", required_argument, NULL, 'i' },
	{ "verbose", no_argument, NULL, 0 },
	{},
};

struct ocount {
	struct count_request request;
	struct strtab events; /* as they were typed */
	const char *target;
	const char *output;
	FILE *out;
	uint64_t intervals_left; /* 0 for no limit */
	int nr_targets;
	bool separate, brief, said_tsc, done;
};

/* One line of the table for each event. */
struct group {
	int id;
	struct count_value values[NMIPROF_MAX_EVENTS];
};

static void add_tasks(struct ocount *ocount, char *list, bool threads)
{
	struct count_request *request = &ocount->request;

	request->threads = threads;
	ocount->target = threads ? "the specified threads" :
				   "the specified processes";
	while (list)
		*ARRAY_APPEND(request->pids, request->nr_pids) =
			parse_option_number("a task", strsep(&list, ","), 1,
					    INT_MAX);
}

static void take_option(struct ocount *ocount, int option)
{
	struct count_request *request = &ocount->request;
	char *rest = optarg;

	ocount->nr_targets += !!strchr("sprC", option);
	switch (option) {
	case 'C':
		in_number_list(optarg, 0);
		request->cpus = optarg;
		/* fall through */
	case 's':
		request->machine = true;
		ocount->target = request->cpus ? "the specified CPUs" :
						 "the whole system";
		break;
	case 'p':
	case 'r':
		add_tasks(ocount, optarg, option == 'r');
		break;
	case 'e':
		list_add(&ocount->events, optarg);
		break;
	case 'c':
	case 't':
		if (ocount->separate)
			usage_error("separate by CPU or by thread, not both");
		ocount->separate = true;
		request->split = option == 'c' ? COUNT_BY_CPU : COUNT_BY_THREAD;
		break;
	case 'b':
		ocount->brief = true;
		break;
	case 'f':
		ocount->output = optarg;
		break;
	default:
		request->interval_ms = parse_option_number(
			"the interval", strsep(&rest, ":"), 10, INT_MAX);
		if (rest)
			ocount->intervals_left = parse_option_number(
				"the number of intervals", rest, 1, INT_MAX);
	}
}

/* The rows of one thread or CPU are summed, and all if they are not wanted. */
static struct group *make_groups(const struct ocount *ocount,
				 const struct count_result *result,
				 size_t *nr_groups)
{
	struct group *groups = xcalloc(result->nr_rows + 1, sizeof(*groups));

	*nr_groups = !ocount->separate;
	if (ocount->request.split == COUNT_TOTAL_ONLY)
		memcpy(groups->values, result->total, sizeof(result->total));
	for (size_t r = 0; r < result->nr_rows; r++) {
		const struct count_row *row = &result->rows[r];
		struct group *group = groups;

		if (ocount->separate &&
		    (!*nr_groups || groups[*nr_groups - 1].id != row->id))
			groups[(*nr_groups)++].id = row->id;
		group += *nr_groups - 1;
		for (size_t e = 0; e < ocount->request.nr_events; e++) {
			group->values[e].count += row->values[e].count;
			group->values[e].coverage = row->values[e].coverage;
		}
	}
	return groups;
}

static int compare_rows(const void *left, const void *right)
{
	const struct count_row *a = left, *b = right;

	return COMPARE(a->id, b->id);
}

/* To be freed. */
static char *format_count(const struct count_value *value, bool commas)
{
	uint64_t count = value->count;
	char digits[24], text[32], *end = text;
	int length;

	if (!value->coverage)
		return xstrdup("Event not counted");
	if (value->coverage < SCALED_BELOW)
		count = count * 100.0 / value->coverage;
	length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	for (int i = 0; i < length; i++) {
		if (commas && i && (length - i) % 3 == 0)
			*end++ = ',';
		*end++ = digits[i];
	}
	return xstrndup(text, end - text);
}

static int name_width(const struct ocount *ocount)
{
	size_t width = strlen("Event");

	for (uint32_t i = 0; i < ocount->events.nr_strings; i++)
		if (strlen(ocount->events.strings[i]) > width)
			width = strlen(ocount->events.strings[i]);
	return width + NAME_MARGIN;
}

static void print_titles(const struct ocount *ocount,
			 const struct count_result *result)
{
	FILE *out = ocount->out;
	bool scaled = false;

	for (size_t i = 0; i < ocount->request.nr_events; i++)
		scaled |= result->total[i].coverage < SCALED_BELOW;
	fputs("\nEvents were actively counted for ", out);
	if (result->nanoseconds < 1000000000)
		fprintf(out, "%" PRIu64 " nanoseconds.\n", result->nanoseconds);
	else
		fprintf(out, "%.1f seconds.\n", result->nanoseconds / 1e9);
	fprintf(out, "Event counts (%s) for %s:\n\t%-*s",
		scaled ? "scaled" : "actual", escape(ocount->target),
		name_width(ocount), "Event");
	if (ocount->separate)
		fprintf(out, "%-12s",
			ocount->request.split == COUNT_BY_CPU ? "CPU" :
								"Task ID");
	fprintf(out, "%-*s%% time counted\n", COUNT_WIDTH, "Count");
}

static void print_line(const struct ocount *ocount, const struct group *group,
		       size_t event)
{
	const struct count_value *value = &group->values[event];
	const char *name = escape(ocount->events.strings[event]);
	char *count = format_count(value, !ocount->brief);
	FILE *out = ocount->out;

	if (ocount->brief) {
		if (ocount->separate)
			fprintf(out, "%d,", group->id);
		fprintf(out, "%s,%s,%.2f\n", name, count, value->coverage);
	} else {
		fprintf(out, "\t%-*s", name_width(ocount), name);
		if (ocount->separate)
			fprintf(out, "%-12d", group->id);
		fprintf(out, "%-*s%.2f\n", COUNT_WIDTH, count, value->coverage);
	}
	free(count);
}

static void print_result(struct ocount *ocount,
			 const struct count_result *result)
{
	struct group *groups;
	size_t nr_groups;

	if (result->nr_rows)
		qsort(result->rows, result->nr_rows, sizeof(*result->rows),
		      compare_rows);
	groups = make_groups(ocount, result, &nr_groups);
	if (!ocount->brief)
		print_titles(ocount, result);
	for (size_t event = 0; event < ocount->request.nr_events; event++) {
		if (result->from_tsc[event] && !ocount->said_tsc)
			warnx("this machine has no cycle counter; these are ticks of its clock");
		ocount->said_tsc |= result->from_tsc[event];
		for (size_t i = 0; i < nr_groups; i++)
			print_line(ocount, &groups[i], event);
	}
	fflush(ocount->out);
	free(groups);
}

static bool print_interval(const struct count_result *result, void *data)
{
	struct ocount *ocount = data;

	if (ocount->done)
		return false;
	fprintf(ocount->out,
		ocount->brief ? "timestamp,%lld\n" :
				"\nCurrent time (seconds since epoch): %lld",
		(long long)time(NULL));
	print_result(ocount, result);
	ocount->done = ocount->intervals_left && !--ocount->intervals_left;
	return !ocount->done;
}

static void choose_events(struct ocount *ocount)
{
	struct count_request *request = &ocount->request;

	if (!ocount->events.nr_strings)
		strtab_add(&ocount->events, DEFAULT_EVENT_NAME);
	if (ocount->events.nr_strings > NMIPROF_MAX_EVENTS)
		die("cannot count over %d events", NMIPROF_MAX_EVENTS);
	for (uint32_t i = 0; i < ocount->events.nr_strings; i++) {
		struct event_spec spec =
			event_spec_parse(ocount->events.strings[i], false);

		request->events[request->nr_events++] =
			event_spec_translate(&spec, true);
	}
}

static void choose_target(struct ocount *ocount, char **command)
{
	struct count_request *request = &ocount->request;

	if (ocount->nr_targets > 1 || (!ocount->nr_targets && !*command))
		usage_error("give a command, or one of -s, -p, -r and -C");
	if (*command && !child_can_run(*command))
		exit(EXIT_FAILURE);
	if (*command)
		request->argv = command;
	if (!ocount->target)
		ocount->target = child_find(*command);
	if (request->cpus && request->split == COUNT_BY_THREAD)
		usage_error("--cpu-list does not go with --separate-thread");
}

int cmd_ocount(int argc, char **argv)
{
	static struct ocount ocount;
	struct count_result result = {};
	int c;

	while ((c = legacy_getopt(argc, argv, "+:sp:r:C:e:ctbf:i:", options,
				  help)) != -1)
		take_option(&ocount, c);
	choose_target(&ocount, argv + optind);
	choose_events(&ocount);
	ocount.out = ocount.output ? create_text(ocount.output) : stdout;

	if (ocount.request.interval_ms)
		ocount.request.on_interval = print_interval;
	ocount.request.data = &ocount;
	count_run(&ocount.request, &result);
	if (!ocount.request.interval_ms)
		print_result(&ocount, &result);
	free(result.rows);
	if (ocount.output && (ferror(ocount.out) || fclose(ocount.out)))
		die("cannot write %s", escape(ocount.output));
	return EXIT_SUCCESS;
}
