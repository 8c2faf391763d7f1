// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>

#include "legacy/event_spec.h"
#include "legacy/legacy.h"
#include "legacy/opcontrol.h"
#include "legacy/settings.h"
#include "legacy/store.h"

#define NR_COUNTERS 8

/* The parts of an event, as --ctrN-PART gives them and in its order. */
enum part {
	PART_EVENT,
	PART_COUNT,
	PART_MASK,
	PART_KERNEL,
	PART_USER,
	NR_PARTS
};

enum {
	OPTION_NO_VMLINUX = 256,
	OPTION_VMLINUX,
	OPTION_KERNEL_RANGE,
	OPTION_KERNEL_ONLY,
	OPTION_BUFFER_SIZE,
	OPTION_WATERSHED,
	OPTION_CPU_BUFFER_SIZE,
	OPTION_RTC_VALUE,
	OPTION_TASK_FILTER,
	OPTION_QUICK,
	OPTION_ACTION = 300,
	OPTION_COUNTER = 400,
};

static const char help[] =
	"Usage: opcontrol OPTION...\n"
	"Sample the machine with a daemon, for opreport.  See also 'opctl record'.\n\n"
	"      --init, --setup          load the module and mount oprofilefs\n"
	"      --start-daemon           get ready, so that --start is instant\n"
	"  -s, --start                  start sampling\n"
	"  -d, --dump                   write out the samples so far\n"
	"  -t, --stop                   stop sampling\n"
	"  -h, --shutdown               stop, and end the daemon\n"
	"      --save NAME              move the samples to the session NAME\n"
	"      --reset                  delete the samples\n"
	"      --status                 show the daemon's state and the settings\n"
	"      --deinit                 shut down, unmount, and unload the module\n"
	"  -l, --list-events            list the events\n\n"
	"Settings, which are saved:\n"
	"  -e, --event EVENT            NAME:COUNT:MASK:KERNEL:USER, or default\n"
	"      --ctrN-event NAME        the same in parts, with --ctrN-count,\n"
	"                               --ctrN-unit-mask, --ctrN-kernel, --ctrN-user\n"
	"      --rtc-value HZ           sample by a timer, at this rate\n"
	"      --vmlinux FILE           the kernel, for its lines and instructions\n"
	"      --no-vmlinux             show the kernel and modules as one image\n"
	"      --kernel-only 0|1        leave user mode out\n"
	"  -p, --separate WHAT,...      none, library, kernel, thread, cpu or all\n"
	"  -c, --callgraph DEPTH        record call stacks; 0 for none\n"
	"  -i, --image FILE,...         report only these images, or all\n"
	"      --session-dir DIR        not /var/lib/oprofile\n"
	"      --buffer-size N, --cpu-buffer-size N\n";

/* clang-format off */
#define ACTION(name, action) { name, no_argument, NULL, OPTION_ACTION + (action) }
#define SETTING(name, value) { name, required_argument, NULL, value }
/* clang-format on */

static const struct option fixed_options[] = {
	ACTION("init", ACTION_INIT),
	ACTION("setup", ACTION_INIT),
	ACTION("list-events", ACTION_LIST_EVENTS),
	ACTION("start-daemon", ACTION_START_DAEMON),
	ACTION("start", ACTION_START),
	ACTION("dump", ACTION_DUMP),
	ACTION("stop", ACTION_STOP),
	ACTION("shutdown", ACTION_SHUTDOWN),
	ACTION("reset", ACTION_RESET),
	ACTION("status", ACTION_STATUS),
	ACTION("deinit", ACTION_DEINIT),
	SETTING("save", OPTION_ACTION + ACTION_SAVE),
	SETTING("event", 'e'),
	SETTING("separate", 'p'),
	SETTING("callgraph", 'c'),
	SETTING("image", 'i'),
	SETTING("session-dir", OPTION_SESSION_DIR),
	SETTING("vmlinux", OPTION_VMLINUX),
	SETTING("kernel-range", OPTION_KERNEL_RANGE),
	SETTING("kernel-only", OPTION_KERNEL_ONLY),
	SETTING("buffer-size", OPTION_BUFFER_SIZE),
	SETTING("buffer-watershed", OPTION_WATERSHED),
	SETTING("cpu-buffer-size", OPTION_CPU_BUFFER_SIZE),
	SETTING("rtc-value", OPTION_RTC_VALUE),
	SETTING("pid-filter", OPTION_TASK_FILTER),
	SETTING("pgrp-filter", OPTION_TASK_FILTER),
	SETTING("note-table-size", 0),
	SETTING("xen", 0),
	SETTING("active-domains", 0),
	SETTING("s390hwsampbufsize", 0),
	{ "no-vmlinux", no_argument, NULL, OPTION_NO_VMLINUX },
	{ "quick", no_argument, NULL, OPTION_QUICK },
	{ "verbose", optional_argument, NULL, 'V' },
};

static const struct option *all_options(void)
{
	static const char *const parts[NR_PARTS] = {
		"event", "count", "unit-mask", "kernel", "user",
	};
	static struct option
		options[ARRAY_SIZE(fixed_options) + NR_COUNTERS * NR_PARTS + 1];
	struct option *next =
		mempcpy(options, fixed_options, sizeof(fixed_options));

	for (int i = 0; i < NR_COUNTERS * NR_PARTS; i++, next++) {
		next->name = xasprintf("ctr%d-%s", i / NR_PARTS,
				       parts[i % NR_PARTS]);
		next->has_arg = required_argument;
		next->val = OPTION_COUNTER + i;
	}
	return options;
}

/* The first of a call replaces those that were saved. */
static void add_event(struct opcontrol *opcontrol, const char *text)
{
	struct strtab *events = &opcontrol->settings.events;
	struct event_spec spec;
	char *whole;

	if (!opcontrol->has_events)
		strtab_free(events);
	opcontrol->has_events = true;
	if (!strcmp(text, "none"))
		return;
	spec = event_spec_parse(text, true);
	whole = event_spec_format(&spec);
	strtab_add(events, whole);
	free(whole);
}

static void add_counter(struct opcontrol *opcontrol, int counter,
			const char *const parts[NR_PARTS])
{
	bool any = false;
	char *text;

	for (int i = 0; i < NR_PARTS; i++)
		any |= parts[i] != NULL;
	if (!any)
		return;
	if (parts[PART_EVENT] && !strcmp(parts[PART_EVENT], "none")) {
		add_event(opcontrol, "none");
		return;
	}
	if (!parts[PART_EVENT] || !parts[PART_COUNT])
		usage_error(
			"--ctr%d-event and --ctr%d-count go together, on one line",
			counter, counter);
	text = xasprintf("%s:%s:%s:%s:%s", parts[PART_EVENT], parts[PART_COUNT],
			 parts[PART_MASK] ?: "", parts[PART_KERNEL] ?: "",
			 parts[PART_USER] ?: "");
	add_event(opcontrol, text);
	free(text);
}

/* The daemon's recordings have real paths. */
static const char *real_paths(char *list)
{
	char *paths = xstrdup("");

	if (!strcmp(list, "all"))
		return paths;
	while (list) {
		const char *name = strsep(&list, ",");
		char *real = realpath(name, NULL), *longer;

		if (!real)
			warn("the image %s", escape(name));
		longer = xasprintf("%s%s%s", paths, *paths ? "," : "",
				   real ? real : name);
		free(real);
		free(paths);
		paths = longer;
	}
	return paths;
}

static void check_kernel_range(char *range)
{
	const char *first = strsep(&range, ",");
	uint64_t start, end;

	if (!range || !parse_u64(first, 16, &start) ||
	    !parse_u64(range, 16, &end))
		usage_error("--kernel-range takes START,END in hex");
	warnx("--kernel-range is not needed: the module knows where the kernel is");
}

static uint64_t number(const char *option, uint64_t max)
{
	return parse_option_number(option, optarg, 0, max);
}

static void take_setting(struct opcontrol *opcontrol, int option)
{
	struct settings *settings = &opcontrol->settings;
	unsigned int separate;
	char *text;

	switch (option) {
	case 'e':
		for (char *rest = optarg; rest;)
			add_event(opcontrol, strsep(&rest, ","));
		break;
	case OPTION_QUICK:
		add_event(opcontrol, "default");
		break;
	case OPTION_RTC_VALUE:
		text = xasprintf("RTC_INTERRUPTS:%s", optarg);
		add_event(opcontrol, text);
		free(text);
		break;
	case 'p':
		if (!separate_parse(optarg, &separate))
			usage_error("cannot separate by '%s'", escape(optarg));
		settings->separate = separate;
		break;
	case 'c':
		settings->depth = number("--callgraph", NP_STREAM_MAX_DEPTH);
		break;
	case 'i':
		settings->images = real_paths(optarg);
		break;
	case OPTION_SESSION_DIR:
		settings->session_dir = absolute_path(optarg);
		opcontrol->has_session_dir = true;
		break;
	case OPTION_VMLINUX:
		settings->vmlinux = find_vmlinux(optarg);
		break;
	case OPTION_NO_VMLINUX:
		settings->vmlinux = "none";
		break;
	case OPTION_KERNEL_RANGE:
		check_kernel_range(optarg);
		break;
	case OPTION_KERNEL_ONLY:
		settings->kernel_only = number("--kernel-only", 1);
		break;
	case OPTION_BUFFER_SIZE:
		settings->buffer_size = number("--buffer-size", INT_MAX);
		break;
	case OPTION_WATERSHED:
		settings->buffer_watershed =
			number("--buffer-watershed", INT_MAX);
		if (settings->buffer_watershed)
			warnx("--buffer-watershed is not needed: the daemon is woken in good time");
		break;
	case OPTION_CPU_BUFFER_SIZE:
		settings->cpu_buffer_size =
			number("--cpu-buffer-size", INT_MAX);
		break;
	default:
		if (strcmp(optarg, "0") != 0)
			die("--pid-filter and --pgrp-filter are not supported; use 'opreport tgid:N' or 'operf --pid N'");
	}
}

static int action_of(int option)
{
	switch (option) {
	case 'l':
		return ACTION_LIST_EVENTS;
	case 's':
		return ACTION_START;
	case 'd':
		return ACTION_DUMP;
	case 't':
		return ACTION_STOP;
	case 'h':
		return ACTION_SHUTDOWN;
	default:
		return option - OPTION_ACTION;
	}
}

void opcontrol_parse(struct opcontrol *opcontrol, int argc, char **argv)
{
	const char *counters[NR_COUNTERS][NR_PARTS] = {};
	const struct option *options = all_options();
	int c;

	if (argc == 1) {
		fputs(help, stderr);
		exit(EXIT_SUCCESS);
	}
	while ((c = legacy_getopt(argc, argv, ":lsdthe:p:c:i:V::", options,
				  help)) != -1) {
		int action = action_of(c), part = c - OPTION_COUNTER;

		if (action >= 0 && action < NR_ACTIONS) {
			opcontrol->wanted[action] = true;
			if (action == ACTION_SAVE)
				opcontrol->save_as = optarg;
			continue;
		}
		if (c == 'V') {
			opcontrol->verbose = true;
			continue;
		}
		opcontrol->has_settings = true;
		if (part >= 0 && part < NR_COUNTERS * NR_PARTS)
			counters[part / NR_PARTS][part % NR_PARTS] = optarg;
		else
			take_setting(opcontrol, c);
	}
	if (optind < argc)
		usage_error("Unknown option \"%s\"", escape(argv[optind]));
	for (int i = 0; i < NR_COUNTERS; i++)
		add_counter(opcontrol, i, counters[i]);
}
