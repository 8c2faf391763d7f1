// SPDX-License-Identifier: GPL-2.0
/* ophelp and op_help: the events, under their old names. */
#include <string.h>

#include "legacy/event_spec.h"
#include "legacy/legacy.h"
#include "lib/base/fields.h"
#include "lib/client/module.h"
#include "lib/client/oldevents.h"
#include "opctl/event_name.h"

/* What op_help -r printed for a timer, and for the Pentium III. */
#define TYPE_TIMER 4
#define TYPE_COUNTERS 2

static const char help[] =
	"Usage: ophelp [OPTION] [EVENT]...\n"
	"       op_help [OPTION] [EVENT]...\n"
	"List the events that this machine can count, or print one's old code.\n"
	"See also 'opctl events'.\n\n"
	"  -d, --get-default-event      print the default event\n"
	"  -r, --get-cpu-type           print the kind of CPU\n"
	"  -e, --check-events           check the events, and print their counters\n"
	"  -u, --unit-mask              print the event's unit mask\n"
	"  -c, --cpu-type TYPE          list every old name, whatever TYPE is\n";

static char *cpu_name(void)
{
	return read_cpuinfo("model name") ?: xstrdup("unknown");
}

static void print_masks(const struct old_event *first, bool of_2003)
{
	if (!first->mask &&
	    (!first[1].name || strcmp(first->name, first[1].name) != 0))
		return;
	if (of_2003)
		printf("\tUnit masks\n");
	else
		printf("\tUnit masks (default 0x%x)\n", first->mask);
	puts("\t----------");
	for (const struct old_event *row = first;
	     row->name && !strcmp(row->name, first->name); row++)
		printf("\t0x%02x: %s\n", row->mask, row->description);
}

static void print_event(const char *name, const char *description,
			unsigned int min_count, bool of_2003)
{
	printf("%s: (counter: all)%s\n\t%s (min count: %u)\n", name,
	       of_2003 ? " (supported cpu: all)" : "", description, min_count);
}

static void print_native(const char *name, const char *description,
			 void *of_2003)
{
	if (!old_event_find(name))
		print_event(name, description, 1, *(bool *)of_2003);
}

static void list_events(bool of_2003, bool all)
{
	char *cpu = cpu_name();

	if (of_2003)
		puts("oprofile: available events\n");
	else
		printf("oprofile: available events for CPU type \"%s\"\n\n",
		       escape(cpu));
	free(cpu);
	if (!all && !module_is_loaded()) {
		warnx("the module is not loaded, so this machine may lack some of these");
		all = true;
	}

	for (const struct old_event *old = old_events; old->name; old++) {
		char *text;

		if (old != old_event_find(old->name) ||
		    (!all && !old_event_is_available(old)))
			continue;
		text = xasprintf("%s; %s %s", old->description,
				 old->loose ? "loosely, today's" : "today's",
				 old->clock ? "timer" : old->generic);
		print_event(old->name, text, old->min_count, of_2003);
		print_masks(old, of_2003);
		free(text);
	}
	if (!all && event_is_countable("instructions"))
		event_visit_native(print_native, &of_2003);
}

static void check_events(char **words)
{
	struct session_options options = {};
	struct profile profile = {};

	module_load();
	for (; *words; words++) {
		struct event_spec spec = event_spec_parse(*words, true);

		event_spec_apply(&spec, &options, &profile, true);
	}
	for (unsigned int i = 0; i < options.nr_events; i++)
		printf("%u%c", i, i + 1 < options.nr_events ? ' ' : '\n');
	profile_free(&profile);
}

static void print_number(const char *text, bool mask)
{
	struct event_spec spec = event_spec_parse(text, true);

	if (!spec.old)
		die("No such event \"%s\" among OProfile's", escape(spec.name));
	printf("%u\n", mask ? spec.old->mask : spec.old->code);
}

static void print_cpu_type(bool of_2003)
{
	char *cpu = cpu_name();

	if (of_2003) {
		module_load();
		printf("%d\n", event_is_countable("instructions") ?
				       TYPE_COUNTERS :
				       TYPE_TIMER);
	} else {
		puts(escape(cpu));
	}
	free(cpu);
}

static int run(int argc, char **argv, bool of_2003)
{
	static const struct option options[] = {
		{ "get-default-event", no_argument, NULL, 'd' },
		{ "get-cpu-type", no_argument, NULL, 'r' },
		{ "check-events", no_argument, NULL, 'e' },
		{ "unit-mask", no_argument, NULL, 'u' },
		{ "cpu-type", required_argument, NULL, 'c' },
		{ "xml", no_argument, NULL, 'X' },
		{ "extra-mask", no_argument, NULL, 0 },
		{},
	};
	int c, mode = 0;
	bool all = false;

	while ((c = legacy_getopt(argc, argv, ":dreuc:X", options, help)) !=
	       -1) {
		if (c == 'X')
			die("--xml is not supported");
		if (c == 'c')
			all = true;
		else
			mode = c;
	}
	if ((mode == 'e' || mode == 'u') && optind == argc)
		usage_error("name an event");
	if (mode != 'e' && argc - optind > 1)
		usage_error("name just one event");

	if (mode == 'd')
		puts(DEFAULT_EVENT);
	else if (mode == 'r')
		print_cpu_type(of_2003);
	else if (mode == 'e')
		check_events(argv + optind);
	else if (optind < argc)
		print_number(argv[optind], mode == 'u');
	else
		list_events(of_2003, all);
	return EXIT_SUCCESS;
}

int cmd_ophelp(int argc, char **argv)
{
	return run(argc, argv, false);
}

int cmd_op_help(int argc, char **argv)
{
	return run(argc, argv, true);
}
