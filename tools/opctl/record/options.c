// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/commands.h"
#include "opctl/event_name.h"
#include "opctl/record/options.h"

#define MIN_STACK_BYTES 256

/* The module parts its settings at white space. */
static void check_word(const char *what, const char *text)
{
	if (!*text || text[strcspn(text, " \t\r\n")])
		usage_error("'%s' is not %s", escape(text), what);
}

/* What follows perf's name for a clock in @text, or NULL. */
static const char *modes_of_clock(const char *text)
{
	static const char *const names[] = { "cpu-clock", "task-clock" };
	size_t length = strcspn(text, ":");

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strlen(names[i]) == length &&
		    !strncmp(text, names[i], length))
			return text + length;
	return NULL;
}

/* To the module, a clock is cycles from a source that stands in for them. */
static char *translate(struct sampling *sampling, const char *text)
{
	const char *modes = modes_of_clock(text);

	if (!modes)
		return event_translate(text);
	if (sampling->clock)
		usage_error("give one clock");
	sampling->clock =
		&sampling->session.events[sampling->session.nr_events];
	return xasprintf("cycles%s", modes);
}

static void add_event(struct sampling *sampling, char *text)
{
	struct session_options *options = &sampling->session;
	struct session_event *event = &options->events[options->nr_events];
	const char *period = event_cut_period(text);

	if (options->nr_events == ARRAY_SIZE(options->events))
		die("cannot sample over %u events", options->nr_events);
	if (!period && !strcmp(text, EVENT_WALL_CLOCK)) {
		options->wall = true;
		return;
	}
	if (period)
		event->period =
			parse_option_number("the period", period, 1, INT64_MAX);
	check_word("an event", text);
	event->name = translate(sampling, text);
	for (unsigned int i = 0; i < options->nr_events; i++)
		if (event != sampling->clock &&
		    &options->events[i] != sampling->clock &&
		    !strcmp(options->events[i].name, event->name))
			usage_error("%s is given twice", escape(text));
	options->nr_events++;
}

static void add_task(struct task_list *list, const char *option,
		     const char *what, const char *text)
{
	if (list->nr == ARRAY_SIZE(list->numbers))
		die("cannot follow over %u %s", list->nr, what);
	list->numbers[list->nr++] =
		parse_option_number(option, text, 1, INT_MAX);
}

static void add_process(struct sampling *sampling, char *text)
{
	add_task(&sampling->session.targets.processes, "-p", "processes", text);
}

static void add_thread(struct sampling *sampling, char *text)
{
	add_task(&sampling->session.targets.threads, "-t", "threads", text);
}

static void add_each(struct sampling *sampling, const char *list,
		     void (*add)(struct sampling *sampling, char *text))
{
	char *copy = xstrdup(list), *rest = copy, *item;

	while ((item = event_next(&rest)))
		add(sampling, item);
	free(copy);
}

static void set_once(const char **field, const char *option,
		     const char *argument)
{
	if (*field)
		usage_error("%s is given twice; run a recorder for each",
			    option);
	if (!*argument)
		usage_error("the argument of %s is empty", option);
	*field = argument;
}

static bool take_target(struct sampling *sampling, int option,
			const char *argument)
{
	struct targets *targets = &sampling->session.targets;

	if (option == 'p')
		add_each(sampling, argument, add_process);
	else if (option == 't')
		add_each(sampling, argument, add_thread);
	else if (option == OPTION_DESCENDANTS)
		targets->descendants = true;
	else if (option == 'u')
		set_once(&targets->user, "-u", argument);
	else if (option == 'G')
		set_once(&targets->cgroup, "-G", argument);
	else if (option == 'C')
		set_once(&targets->cpus, "-C", argument);
	else
		return false;
	return true;
}

static bool is_mode(const char *text, const char *mode)
{
	size_t length = strlen(mode);

	return !strncmp(text, mode, length) &&
	       (!text[length] || text[length] == ',');
}

static void set_mode(struct sampling *sampling, const char *mode)
{
	struct session_options *options = &sampling->session;
	const char *comma = strchr(mode, ',');

	sampling->frame_pointers = is_mode(mode, "fp");
	if (sampling->frame_pointers) {
		if (comma)
			options->depth = parse_option_number(
				"the depth", comma + 1, 1, NP_STREAM_MAX_DEPTH);
		return;
	}
	if (!is_mode(mode, "dwarf"))
		usage_error(
			"'%s' is not a way to get stacks; there are dwarf and fp",
			escape(mode));
	if (SESSION_DEFAULT_STACK_BYTES == 0)
		die("stacks are unwound only on x86 and arm64; use --call-graph fp");
	if (comma)
		options->stack_bytes = parse_option_number(
			"the bytes of a stack", comma + 1, MIN_STACK_BYTES,
			NP_STREAM_MAX_STACK_BYTES);
}

/* Any other word after --call-graph is the command. */
static void take_call_graph(struct sampling *sampling, const char *mode,
			    char *const *argv)
{
	const char *next = argv[optind];

	if (!mode && next && (is_mode(next, "dwarf") || is_mode(next, "fp")))
		mode = argv[optind++];
	sampling->stacks = true;
	if (mode)
		set_mode(sampling, mode);
}

bool sampling_option(struct sampling *sampling, int option,
		     const char *argument, char *const *argv)
{
	struct session_options *options = &sampling->session;

	switch (option) {
	case 'e':
		add_each(sampling, argument, add_event);
		return true;
	case 'F':
		options->hz = parse_option_number("-F", argument, 1, INT_MAX);
		return true;
	case 'c':
		sampling->period =
			parse_option_number("-c", argument, 1, INT64_MAX);
		return true;
	case 'g':
		sampling->stacks = true;
		return true;
	case OPTION_CALL_GRAPH:
		take_call_graph(sampling, argument, argv);
		return true;
	case OPTION_DEPTH:
		sampling->stacks = true;
		options->depth = parse_option_number("--depth", argument, 1,
						     NP_STREAM_MAX_DEPTH);
		return true;
	case OPTION_WALL:
		options->wall = true;
		return true;
	case OPTION_IDLE:
		options->idle = true;
		return true;
	case OPTION_PAUSE_WATCHDOG:
		options->pause_watchdog = true;
		return true;
	case OPTION_SOURCE:
		check_word("a source", argument);
		options->source = argument;
		return true;
	case OPTION_BUFFER_SIZE:
		options->buffer_size = parse_option_number(
			"--buffer-size", argument, 1, INT_MAX);
		return true;
	case OPTION_CPU_BUFFER_SIZE:
		options->cpu_buffer_size = parse_option_number(
			"--cpu-buffer-size", argument, 1, INT_MAX);
		return true;
	default:
		return take_target(sampling, option, argument);
	}
}

static void apply_period(struct session_options *options, uint64_t period)
{
	if (options->hz)
		usage_error("give -c or -F, not both");
	if (!options->nr_events)
		options->events[options->nr_events++].name = "cycles";
	for (unsigned int i = 0; i < options->nr_events; i++)
		options->events[i].period = options->events[i].period ?: period;
}

/* A clock's period is in nanoseconds. */
static void use_clock(struct session_options *options,
		      struct session_event *clock)
{
	uint64_t period = clock->period;

	for (unsigned int i = 0; i < options->nr_events; i++)
		if (&options->events[i] != clock &&
		    !strncmp(options->events[i].name, "cycles",
			     strlen("cycles")))
			usage_error(
				"cpu-clock stands in for cycles; run a recorder for each");
	if (!options->source || !strcmp(options->source, "auto"))
		options->source = "timer";
	if (!strcmp(options->source, "pmu") || !strcmp(options->source, "perf"))
		usage_error("cpu-clock comes from --source timer or nmi");
	if (period > NS_PER_SECOND)
		die("the period of cpu-clock must be a second at most");
	if (period)
		options->hz = (NS_PER_SECOND + period / 2) / period;
	clock->period = 0;
}

void sampling_finish(struct sampling *sampling)
{
	struct session_options *options = &sampling->session;

	if (options->targets.descendants && !options->targets.processes.nr)
		usage_error("--descendants goes with -p");
	if (options->wall && options->source &&
	    strcmp(options->source, "timer") != 0 &&
	    strcmp(options->source, "auto") != 0)
		usage_error("--wall uses the timer, and no other --source");
	if (sampling->period)
		apply_period(options, sampling->period);
	if (sampling->clock)
		use_clock(options, sampling->clock);
	if (sampling->frame_pointers) {
		options->stack_bytes = 0;
		options->depth = options->depth ?: SESSION_DEFAULT_DEPTH;
	} else if (sampling->stacks || options->wall) {
		session_ask_for_stacks(options);
	}
}
