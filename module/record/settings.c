// SPDX-License-Identifier: GPL-2.0
/* Parses the settings that are words rather than OProfile's numbers. */
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "record/settings.h"

#define SPACES " \t\r\n"

static char *next_word(char **text, const char *separators)
{
	char *word;

	do {
		word = strsep(text, separators);
	} while (word && !*word);
	return word;
}

int np_parse_hz(unsigned int *hz, const char *text, struct np_error *why)
{
	if (kstrtouint(text, 10, hz) || !*hz || *hz > NP_MAX_HZ)
		return np_fail(why, -EINVAL, "hz must be 1 to %u, not '%s'",
			       NP_MAX_HZ, text);
	return 0;
}

int np_check_depth(unsigned long depth, struct np_error *why)
{
	if (depth > NP_STREAM_MAX_DEPTH)
		return np_fail(why, -EINVAL,
			       "backtrace_depth must be %u at most, not %lu",
			       NP_STREAM_MAX_DEPTH, depth);
	return 0;
}

/* @text is NAME or NAME/PERIOD. */
static int add_event(struct np_event_list *list, char *text,
		     struct np_error *why)
{
	struct np_sampled_event *sampled = &list->events[list->nr];
	const char *name = strsep(&text, "/");
	int err;

	if (list->nr == NP_STREAM_MAX_EVENTS)
		return np_fail(why, -E2BIG, "more than %u events",
			       NP_STREAM_MAX_EVENTS);
	err = np_event_parse(&sampled->event, name, why);
	if (err)
		return err;
	sampled->period = 0;
	if (text && (kstrtou64(text, 10, &sampled->period) || !sampled->period))
		return np_fail(why, -EINVAL,
			       "the period of %s must be above 0, not '%s'",
			       name, text);
	sampled->counter = list->nr++;
	return 0;
}

int np_parse_event_list(struct np_event_list *list, char *text,
			struct np_error *why)
{
	char *word;
	int err = 0;

	list->nr = 0;
	while (!err && (word = next_word(&text, SPACES ",")))
		err = add_event(list, word, why);
	return err;
}

static int add_pids(struct np_pid_list *list, char *text, struct np_error *why)
{
	char *word;

	while ((word = strsep(&text, ","))) {
		pid_t *pid = &list->pids[list->nr];

		if (list->nr == NP_STREAM_MAX_TARGETS)
			return np_fail(why, -E2BIG, "more than %u processes",
				       NP_STREAM_MAX_TARGETS);
		if (kstrtoint(word, 10, pid) || *pid <= 0)
			return np_fail(why, -EINVAL,
				       "'%s' is not a process number", word);
		list->nr++;
	}
	return 0;
}

static int parse_number(unsigned long *number, const char *key,
			const char *text, struct np_error *why)
{
	if (kstrtoul(text, 10, number))
		return np_fail(why, -EINVAL, "%s must be a number, not '%s'",
			       key, text);
	return 0;
}

static int parse_setting(struct np_session_settings *settings, const char *key,
			 char *value, struct np_error *why)
{
	if (!value)
		return np_fail(why, -EINVAL, "'%s' is not KEY=VALUE", key);
	if (!strcmp(key, "source"))
		return np_source_parse(&settings->source, value, why);
	if (!strcmp(key, "hz"))
		return np_parse_hz(&settings->hz, value, why);
	if (!strcmp(key, "events"))
		return np_parse_event_list(&settings->events, value, why);
	if (!strcmp(key, "backtrace_depth"))
		return parse_number(&settings->backtrace_depth, key, value, why) ?:
			       np_check_depth(settings->backtrace_depth, why);
	if (!strcmp(key, "buffer_size"))
		return parse_number(&settings->buffer_size, key, value, why);
	if (!strcmp(key, "cpu_buffer_size"))
		return parse_number(&settings->cpu_buffer_size, key, value,
				    why);
	if (!strcmp(key, "pid"))
		return add_pids(&settings->processes, value, why);
	if (!strcmp(key, "children"))
		return add_pids(&settings->parents, value, why);
	return np_fail(why, -EINVAL, "unknown setting '%s'", key);
}

int np_parse_session_settings(struct np_session_settings *settings, char *text,
			      struct np_error *why)
{
	char *word;
	int err = 0;

	while (!err && (word = next_word(&text, SPACES))) {
		const char *key = strsep(&word, "=");

		err = parse_setting(settings, key, word, why);
	}
	return err;
}
