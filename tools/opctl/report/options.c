// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <limits.h>

#include "lib/base/escape.h"
#include "opctl/commands.h"
#include "opctl/report/options.h"
#include "opctl/report/perf_options.h"

#define TREE_PERCENT_LIMIT 0.5

static const struct sort_key {
	const char *name;
	unsigned int by;
	unsigned int columns;
	unsigned int needs; /* what must not be omitted in reading */
} sort_keys[] = {
	{ "symbol", BY_SYMBOL, SHOW(IMAGE) | SHOW(SYMBOL), 0 },
	{ "image", BY_IMAGE, SHOW(IMAGE), 0 },
	{ "address", BY_ADDRESS, SHOW(IMAGE) | SHOW(OFFSET) | SHOW(SYMBOL), 0 },
	{ "line", BY_ADDRESS, SHOW(IMAGE) | SHOW(LINE) | SHOW(SYMBOL), 0 },
	{ "comm", BY_COMM, SHOW(COMM), OMIT_COMM },
	{ "exe", BY_EXE, SHOW(EXE), OMIT_EXE },
	{ "pid", BY_PID, SHOW(PID) | SHOW(COMM),
	  OMIT_PID | OMIT_TID | OMIT_COMM | OMIT_EXE },
	{ "tid", BY_TID, SHOW(TID) | SHOW(COMM), OMIT_TID | OMIT_COMM },
	{ "cpu", BY_CPU, SHOW(CPU), OMIT_CPU },
	{ "cgroup", BY_CGROUP, SHOW(CGROUP), OMIT_CGROUP },
	{ "container", BY_CONTAINER, SHOW(CONTAINER), OMIT_CONTAINER },
	{ "state", BY_STATE, SHOW(STATE), OMIT_STATE },
	{ "time", BY_TIME, SHOW(TIME), 0 },
	{ "branch", BY_ADDRESS, SHOW(IMAGE) | SHOW(OFFSET) | SHOW(SYMBOL), 0 },
};

static const char help[] =
	"Usage: opctl report [OPTION]...\n"
	"Show where the samples of a recording fell.\n\n"
	"  -s, --sort KEY,...   a row for each symbol (the default), image, line,\n"
	"                       address, comm, exe, pid, tid, cpu, cgroup, container,\n"
	"                       state, time or branch\n"
	"  -b, --branch-stack   the same as --sort branch, after 'opctl record -b'\n"
	"      --time-quantum S how long a row of --sort time is (default 0.25)\n"
	"      --inclusive      count a sample for all the functions on its stack\n"
	"      --callers SYM    the functions that called SYM\n"
	"      --callees SYM    the functions that SYM called\n"
	"      --focus SYM      only the samples in or under SYM\n"
	"      --tree[=up]      the call tree, top down or from the sampled functions\n"
	"                       up; with --callers or --callees, from that function\n"
	"      --percent-limit P  leave out smaller shares (in a tree, 0.5)\n"
	"  -n, --limit N        at most N rows, or all for 0 (on a terminal, 40)\n"
	"      --full-paths     show the directories of images\n"
	"      --tsv            no heading, and tabs between the columns\n"
	"  -o, --output FILE    write to FILE, not to standard output\n" INPUT_HELP
	"  -h, --help           show this help\n\n"
	"As in perf: --children, --no-children, -g, --stdio, --sort dso,sym, --dsos,\n"
	"--symbols and more; see opctl-report(1).\n\n"
	"Examples:\n"
	"  opctl report --sort comm,image\n"
	"  opctl report --tree --callers memcpy\n"
	"  opctl report -i board.pb.gz --sysroot rootfs --vmlinux vmlinux\n";

static void add_sort_key(struct report *report, const char *name)
{
	const char *key = perf_sort_key(name);

	if (*name && !*key)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(sort_keys); i++) {
		if (strcmp(sort_keys[i].name, key) != 0)
			continue;
		report->by_branch |= !strcmp(key, "branch");
		report->query.by |= sort_keys[i].by;
		report->columns |= sort_keys[i].columns;
		report->input.omit &= ~sort_keys[i].needs;
		return;
	}
	warnx("cannot sort by '%s'; the keys are:", escape(name));
	for (size_t i = 0; i < ARRAY_SIZE(sort_keys); i++)
		fprintf(stderr, "%s %s", i ? "," : " ", sort_keys[i].name);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

static void set_view(struct report *report, enum view view, const char *subject)
{
	if (report->query.view != VIEW_SELF)
		usage_error(
			"give only one of --inclusive, --callers and --callees");
	report->query.view = view;
	report->subject = subject;
}

enum {
	INCLUSIVE = 256,
	CALLERS,
	CALLEES,
	FOCUS,
	FULL_PATHS,
	LIMIT,
	PERCENT_LIMIT,
	TIME_QUANTUM,
	TREE,
	TSV
};

static const struct option options[] = {
	{ "sort", required_argument, NULL, 's' },
	{ "branch-stack", no_argument, NULL, 'b' },
	{ "inclusive", no_argument, NULL, INCLUSIVE },
	{ "callers", required_argument, NULL, CALLERS },
	{ "callees", required_argument, NULL, CALLEES },
	{ "focus", required_argument, NULL, FOCUS },
	{ "tree", optional_argument, NULL, TREE },
	{ "limit", required_argument, NULL, LIMIT },
	{ "percent-limit", required_argument, NULL, PERCENT_LIMIT },
	{ "full-paths", no_argument, NULL, FULL_PATHS },
	{ "full-source-path", no_argument, NULL, FULL_PATHS },
	{ "time-quantum", required_argument, NULL, TIME_QUANTUM },
	{ "tsv", no_argument, NULL, TSV },
	{ "output", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	INPUT_OPTIONS,
	PERF_OPTIONS,
	{}
};

static void set_limit(struct report *report, const char *rows)
{
	report->limit = parse_option_number("--limit", rows, 0, INT_MAX);
	report->has_limit = true;
}

static enum tree_direction parse_direction(const char *word)
{
	if (word && strcmp(word, "up") != 0 && strcmp(word, "down") != 0)
		usage_error("a tree goes up or down, not '%s'", escape(word));
	return word && !strcmp(word, "up") ? TREE_UP : TREE_DOWN;
}

static bool own_option(struct report *report, int option, char **argv)
{
	switch (option) {
	case 's':
		for (char *rest = optarg; rest;)
			add_sort_key(report, strsep(&rest, ","));
		break;
	case 'b':
		add_sort_key(report, "branch");
		break;
	case INCLUSIVE:
		set_view(report, VIEW_INCLUSIVE, NULL);
		break;
	case CALLERS:
		set_view(report, VIEW_CALLERS, optarg);
		break;
	case CALLEES:
		set_view(report, VIEW_CALLEES, optarg);
		break;
	case FOCUS:
		report->focus = optarg;
		break;
	case TREE:
		report->tree = parse_direction(optarg);
		break;
	case 'n':
		/* Alone it is perf's, and asks for the column of samples. */
		if (optarg)
			set_limit(report, optarg);
		else if (argv[optind] && (*argv[optind] != '-' ||
					  isdigit(argv[optind][1] & 0xff)))
			set_limit(report, argv[optind++]);
		break;
	case LIMIT:
		set_limit(report, optarg);
		break;
	case PERCENT_LIMIT:
		report->percent_limit =
			parse_option_real("--percent-limit", optarg, 0, 100);
		break;
	case FULL_PATHS:
		report->full_paths = true;
		break;
	case TIME_QUANTUM:
		report->query.step_ns =
			parse_duration("--time-quantum", optarg);
		if (!report->query.step_ns)
			usage_error("--time-quantum must be above 0");
		break;
	case TSV:
		report->tsv = true;
		break;
	case 'o':
		report->output = optarg;
		break;
	default:
		return false;
	}
	return true;
}

static void settle_tree(struct report *report)
{
	if (report->query.by & (BY_ADDRESS | BY_TIME))
		usage_error("a tree cannot be sorted by address, line or time");
	if (report_has_only(report))
		usage_error(
			"a tree has every function; --focus keeps the stacks of one");
	if (report->subject)
		report->tree = report->query.view == VIEW_CALLERS ? TREE_UP :
								    TREE_DOWN;
}

static void settle_branches(struct report *report)
{
	const struct event event = { .name = report->input.event };

	if (report->query.by & ~BY_LOCATION_ANY)
		usage_error(
			"beside branch, only line is a key; --comm, --time and the like choose samples");
	if (report->query.view != VIEW_SELF || report->focus || report->tree ||
	    report->input.inlines)
		usage_error("a branch has no call stack");
	if (event.name && !event_is_branches(&event))
		usage_error("branches are ranked by -e " EVENT_TAKEN
			    " or -e " EVENT_MISPREDICTED);
	report->input.branch_targets = true;
}

bool report_parse_options(struct report *report, int argc, char **argv)
{
	struct perf_options perf = {};
	int c;

	report->percent_limit = -1;
	while ((c = getopt_long(argc, argv,
				"bs:n::o:h" INPUT_LETTERS PERF_LETTERS, options,
				NULL)) != -1) {
		if (c == 'h') {
			fputs(help, stdout);
			return false;
		}
		if (!own_option(report, c, argv) &&
		    !input_option(&report->input, c, optarg) &&
		    !perf_option(&perf, report, c, argv))
			usage_error(NULL);
	}
	if (optind < argc)
		usage_error("unexpected '%s'; name a recording with -i",
			    escape(argv[optind]));

	perf_options_apply(&perf, report);
	if (perf.threads)
		add_sort_key(report, "tid");
	if (!report->columns)
		add_sort_key(report, "symbol");
	if (report->by_branch)
		settle_branches(report);
	if (report->tree)
		settle_tree(report);
	if (report->percent_limit < 0)
		report->percent_limit = report->tree ? TREE_PERCENT_LIMIT : 0;
	report->input.timed = report->query.by & BY_TIME;
	return true;
}
