// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "lib/base/escape.h"
#include "opctl/commands.h"
#include "opctl/report/options.h"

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
	  OMIT_PID | OMIT_TID | OMIT_COMM },
	{ "tid", BY_TID, SHOW(TID) | SHOW(COMM), OMIT_TID | OMIT_COMM },
	{ "cpu", BY_CPU, SHOW(CPU), OMIT_CPU },
	{ "cgroup", BY_CGROUP, SHOW(CGROUP), OMIT_CGROUP },
	{ "container", BY_CONTAINER, SHOW(CONTAINER), OMIT_CONTAINER },
	{ "state", BY_STATE, SHOW(STATE), OMIT_STATE },
	{ "time", BY_TIME, SHOW(TIME), 0 },
};

static const char help[] =
	"Usage: opctl report [OPTION]...\n"
	"Show where the samples of a recording fell.\n\n"
	"  -s, --sort KEY,...   a row for each symbol (the default), image, line,\n"
	"                       address, comm, exe, pid, tid, cpu, cgroup, container,\n"
	"                       state or time\n"
	"      --time-quantum S how long a row of --sort time is (default 0.25)\n"
	"      --inclusive      count a sample for all the functions on its stack\n"
	"      --callers SYM    the functions that called SYM\n"
	"      --callees SYM    the functions that SYM called\n"
	"      --focus SYM      only the samples in or under SYM\n"
	"  -n, --limit N        at most N rows, or all for 0 (on a terminal, 40)\n"
	"      --full-paths     show the directories of images\n"
	"      --tsv            no heading, and tabs between the columns\n"
	"  -o, --output FILE    write to FILE, not to standard output\n" INPUT_HELP
	"  -h, --help           show this help\n\n"
	"Examples:\n"
	"  opctl report --sort comm,image\n"
	"  opctl report --callers memcpy\n"
	"  opctl report -i board.pb.gz --sysroot rootfs --vmlinux vmlinux\n";

static void add_sort_key(struct report *report, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sort_keys); i++) {
		if (strcmp(sort_keys[i].name, name) != 0)
			continue;
		report->query.by |= sort_keys[i].by;
		report->columns |= sort_keys[i].columns;
		report->input.omit &= ~sort_keys[i].needs;
		return;
	}
	usage_error("cannot sort by '%s'", escape(name));
}

static void set_view(struct report *report, enum view view, const char *subject)
{
	if (report->query.view != VIEW_SELF)
		usage_error(
			"give only one of --inclusive, --callers and --callees");
	report->query.view = view;
	report->subject = subject;
}

bool report_parse_options(struct report *report, int argc, char **argv)
{
	enum {
		INCLUSIVE = 256,
		CALLERS,
		CALLEES,
		FOCUS,
		FULL_PATHS,
		TIME_QUANTUM,
		TSV
	};
	static const struct option options[] = {
		{ "sort", required_argument, NULL, 's' },
		{ "inclusive", no_argument, NULL, INCLUSIVE },
		{ "callers", required_argument, NULL, CALLERS },
		{ "callees", required_argument, NULL, CALLEES },
		{ "focus", required_argument, NULL, FOCUS },
		{ "limit", required_argument, NULL, 'n' },
		{ "full-paths", no_argument, NULL, FULL_PATHS },
		{ "time-quantum", required_argument, NULL, TIME_QUANTUM },
		{ "tsv", no_argument, NULL, TSV },
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		INPUT_OPTIONS,
		{}
	};
	int c;

	while ((c = getopt_long(argc, argv, "s:n:o:h" INPUT_LETTERS, options,
				NULL)) != -1) {
		switch (c) {
		case 's':
			for (char *rest = optarg; rest;)
				add_sort_key(report, strsep(&rest, ","));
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
		case 'n':
			report->limit = parse_option_number("--limit", optarg,
							    0, INT_MAX);
			report->has_limit = true;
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
		case 'h':
			fputs(help, stdout);
			return false;
		default:
			if (!input_option(&report->input, c, optarg))
				usage_error(NULL);
		}
	}
	if (optind < argc)
		usage_error("unexpected '%s'; name a recording with -i",
			    escape(argv[optind]));
	if (!report->columns)
		add_sort_key(report, "symbol");
	report->input.timed = report->query.by & BY_TIME;
	return true;
}
