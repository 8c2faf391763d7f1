// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>

#include "lib/base/escape.h"
#include "opctl/commands.h"
#include "opctl/event_name.h"
#include "opctl/record/options.h"

/* The module parts its settings at white space. */
static void check_word(const char *what, const char *text)
{
	if (!*text || text[strcspn(text, " \t\r\n")])
		usage_error("'%s' is not %s", escape(text), what);
}

static void add_event(struct session_options *options, char *text)
{
	struct session_event *event = &options->events[options->nr_events];
	char *slash = strchr(text, '/');

	if (options->nr_events == ARRAY_SIZE(options->events))
		die("cannot sample over %u events", options->nr_events);
	/* A second slash is perf's way to name a PMU, and is refused by name. */
	if (slash && !strchr(slash + 1, '/')) {
		*slash = '\0';
		event->period = parse_option_number("the period", slash + 1, 1,
						    INT64_MAX);
	}
	check_word("an event", text);
	event->name = event_translate(text);
	for (unsigned int i = 0; i < options->nr_events; i++)
		if (!strcmp(options->events[i].name, event->name))
			usage_error("%s is given twice", escape(event->name));
	options->nr_events++;
}

static void add_pid(struct session_options *options, char *text)
{
	if (options->nr_pids == ARRAY_SIZE(options->pids))
		die("cannot follow over %u processes", options->nr_pids);
	options->pids[options->nr_pids++] =
		parse_option_number("-p", text, 1, INT_MAX);
}

static void add_each(struct session_options *options, const char *list,
		     void (*add)(struct session_options *options, char *text))
{
	char *copy = xstrdup(list), *rest = copy, *item;

	while ((item = strsep(&rest, ",")))
		add(options, item);
	free(copy);
}

bool sampling_option(struct session_options *options, int option,
		     const char *argument)
{
	switch (option) {
	case 'e':
		add_each(options, argument, add_event);
		return true;
	case 'p':
		add_each(options, argument, add_pid);
		return true;
	case 'F':
		options->hz = parse_option_number("-F", argument, 1, INT_MAX);
		return true;
	case 'g':
		options->depth = options->depth ?: SESSION_DEFAULT_DEPTH;
		return true;
	case OPTION_DEPTH:
		options->depth = parse_option_number("--depth", argument, 1,
						     NP_STREAM_MAX_DEPTH);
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
		return false;
	}
}
