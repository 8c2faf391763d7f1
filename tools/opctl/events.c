// SPDX-License-Identifier: GPL-2.0
/* opctl events: what this machine can count. */
#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/file.h"
#include "lib/client/module.h"
#include "opctl/commands.h"
#include "opctl/event_name.h"
#include "opctl/sysfs_event.h"
#include "opctl/tracepoint.h"

static const char help[] =
	"Usage: opctl events [OPTION]... [WORD]\n"
	"List the events that this machine can count, or those that mention WORD.\n\n"
	"  -r, --resolve NAME   print the module's name for the event NAME\n"
	"      --tsv            print NAME, KIND and DESCRIPTION between tabs\n"
	"  -h, --help           show this text\n\n"
	"Examples:\n"
	"  opctl events\n"
	"  opctl events cache\n"
	"  opctl events tracepoint\n";

static const struct {
	const char *name;
	const char *description;
} generic_events[] = {
	{ "cycles", "Core cycles; without counters, a clock stands in" },
	{ "instructions", "Instructions retired" },
	{ "cache-references", "Accesses to a cache, usually the last level" },
	{ "cache-misses", "Those of cache-references that missed" },
	{ "branches", "Branches retired" },
	{ "branch-misses", "Mispredicted branches" },
	{ "bus-cycles", "Cycles of the bus or reference clock" },
	{ "ref-cycles", "Cycles at the nominal rate, while not halted" },
	{ "stalled-cycles-frontend", "Cycles with no instruction to issue" },
	{ "stalled-cycles-backend", "Cycles spent waiting to retire" },
}, software_events[] = {
	{ "tsc", "Ticks of the time-stamp counter while on a CPU" },
	{ "task-clock", "Nanoseconds on a CPU" },
	{ "context-switches", "Times that a task left its CPU" },
	{ "cpu-migrations", "Times that a task moved to another CPU" },
	{ "page-faults", "Minor and major page faults" },
};

struct listing {
	const char *word;
	bool tsv;
	const char *kind;
	const char *heading; /* printed before the first row of this kind */
	unsigned int nr_shown;
};

/* perf's "pmu" stands for two kinds. */
static bool is_kind(const char *word, const char *kind)
{
	if (!strcmp(word, "pmu"))
		return !strcmp(kind, "native") || !strcmp(kind, "sysfs");
	return !strcmp(word, kind);
}

static void show(const char *name, const char *description, void *data)
{
	struct listing *listing = data;

	if (listing->word && !is_kind(listing->word, listing->kind) &&
	    !strcasestr(name, listing->word) &&
	    fnmatch(listing->word, name, FNM_CASEFOLD) &&
	    !strcasestr(description, listing->word))
		return;

	if (listing->tsv) {
		printf("%s\t%s\t%s\n", escape(name), listing->kind,
		       escape(description));
	} else {
		if (listing->heading)
			printf("%s%s\n", listing->nr_shown ? "\n" : "",
			       listing->heading);
		printf("  %-*s%s%s\n", *description ? 26 : 0, escape(name),
		       *description ? " " : "", escape(description));
	}
	listing->heading = NULL;
	listing->nr_shown++;
}

/* The kernel offers the events of counters that we have found dead. */
static void show_unless_core(const char *name, const char *description,
			     void *data)
{
	if (strncmp(name, "cpu/", strlen("cpu/")) != 0)
		show(name, description, data);
}

static const char *describe(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++)
		if (!strcmp(generic_events[i].name, name))
			return generic_events[i].description;
	return "";
}

/* Returns whether there are counters: without any, only cycles is listed. */
static bool show_generic(struct listing *listing)
{
	char *error, *text, *rest, *name;
	unsigned int nr = 0;
	size_t size;

	text = read_file(NMIPROF_PROC "/events", &size, &error);
	if (!text)
		die("%s", error);
	listing->kind = "generic";
	listing->heading = "Generic events (add :u or :k for one mode):";
	for (rest = text; (name = strsep(&rest, "\n")) && *name; nr++)
		show(name, describe(name), listing);
	free(text);
	return nr > 1;
}

static void list(struct listing *listing)
{
	bool has_counters;

	module_load();
	has_counters = show_generic(listing);

	listing->kind = "software";
	listing->heading = "Software events (tsc is for counting only):";
	for (size_t i = 0; i < ARRAY_SIZE(software_events); i++)
		show(software_events[i].name, software_events[i].description,
		     listing);

	listing->kind = "native";
	listing->heading =
		"This CPU's own events (or give a raw code, as r412e):";
	if (has_counters)
		event_visit_native(show, listing);
	else
		warnx("this machine has no working performance counters");

	listing->kind = "sysfs";
	listing->heading =
		"The kernel's events (or give terms, as cpu/event=0x3c/):";
	sysfs_event_visit(has_counters ? show : show_unless_core, listing);

	/* There are thousands, and finding them may mount tracefs. */
	listing->kind = "tracepoint";
	listing->heading = "Tracepoints (for recording):";
	if (listing->word && (!strcmp(listing->word, listing->kind) ||
			      strchr(listing->word, ':')))
		tracepoint_visit(show, listing);

	if (!listing->nr_shown)
		die("no event mentions '%s'", escape(listing->word));
}

/* perf list has its own words for the kinds. */
static const char *translate_word(const char *word)
{
	static const char *const kinds[][2] = {
		{ "hw", "generic" },
		{ "hardware", "generic" },
		{ "sw", "software" },
		{ "hwcache", "cache" },
	};

	for (size_t i = 0; word && i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(word, kinds[i][0]))
			return kinds[i][1];
	return word;
}

int cmd_events(int argc, char **argv)
{
	enum {
		OPTION_TSV = 256
	};
	static const struct option options[] = {
		{ "resolve", required_argument, NULL, 'r' },
		{ "tsv", no_argument, NULL, OPTION_TSV },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct listing listing = {};
	const char *to_resolve = NULL;
	int option;

	while ((option = getopt_long(argc, argv, "r:h", options, NULL)) != -1) {
		switch (option) {
		case 'r':
			to_resolve = optarg;
			break;
		case OPTION_TSV:
			listing.tsv = true;
			break;
		case 'h':
			fputs(help, stdout);
			return EXIT_SUCCESS;
		default:
			usage_error(NULL);
		}
	}
	if (argc - optind > (to_resolve ? 0 : 1))
		usage_error("unexpected '%s'", escape(argv[argc - 1]));

	if (to_resolve) {
		char *name = event_translate(to_resolve);

		fputs_source(name, stdout);
		putchar('\n');
		free(name);
	} else {
		listing.word = translate_word(argv[optind]);
		list(&listing);
	}
	return EXIT_SUCCESS;
}
