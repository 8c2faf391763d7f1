// SPDX-License-Identifier: GPL-2.0
/* Parses the settings that are words rather than OProfile's numbers. */
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "core/words.h"
#include "record/settings.h"
#include "sampler/defaults.h"
#include "user_regs.h"

#define USER_MAX_EVENTS 2
#define USER_MAX_BUFFER_SIZE (1UL << 19)
#define USER_MAX_CPU_BUFFER_SIZE (1UL << 18)

void np_default_settings(struct np_session_settings *settings)
{
	memset(settings, 0, sizeof(*settings));
	settings->source = np_default_request.source;
	settings->hz = np_default_request.hz;
	settings->buffer_size = NP_DEFAULT_BUFFER_SIZE;
	settings->buffer_watershed = NP_DEFAULT_WATERSHED;
	settings->cpu_buffer_size = NP_DEFAULT_CPU_BUFFER_SIZE;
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

int np_check_stack_bytes(unsigned long bytes, struct np_error *why)
{
	if (bytes && !NP_HAVE_USER_REGS)
		return np_fail(why, -EOPNOTSUPP,
			       "stacks are copied only on x86 and arm64");
	if (bytes > NP_STREAM_MAX_STACK_BYTES)
		return np_fail(why, -EINVAL,
			       "stack_bytes must be %u at most, not %lu",
			       NP_STREAM_MAX_STACK_BYTES, bytes);
	return 0;
}

/* @text is NAME or NAME/PERIOD. */
static int add_event(struct np_event_list *list, char *text,
		     struct np_error *why)
{
	struct np_event_request *sampled = &list->events[list->nr];
	const char *name = strsep(&text, "/");
	int err;

	if (list->nr == NP_STREAM_MAX_EVENTS)
		return np_fail(why, -E2BIG, "more than %u events",
			       NP_STREAM_MAX_EVENTS);
	err = np_event_parse_any(&sampled->event, name, why);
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
	while (!err && (word = np_next_word(&text, NP_SPACES ",")))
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

static int parse_flag(bool *flag, const char *key, const char *text,
		      struct np_error *why)
{
	if (kstrtobool(text, flag))
		return np_fail(why, -EINVAL, "%s must be 0 or 1, not '%s'", key,
			       text);
	return 0;
}

static int parse_target(struct np_target_request *targets, const char *key,
			char *value, struct np_error *why)
{
	static const char *const lists[NR_NP_RELATIONS] = {
		[NP_ITS_THREAD] = "tid",
		[NP_ITS_PROCESS] = "pid",
		[NP_ITS_NEW_CHILDREN] = "children",
		[NP_ITS_COMMANDS] = "commands",
		[NP_ITS_DESCENDANTS] = "descendants",
	};
	int relation = match_string(lists, ARRAY_SIZE(lists), key);

	if (relation >= 0)
		return add_pids(&targets->lists[relation], value, why);
	if (!strcmp(key, "uid")) {
		targets->user = value;
	} else if (!strcmp(key, "cpus")) {
		targets->cpus = value;
	} else if (!strcmp(key, "cgroup")) {
		string_unescape_inplace(value, UNESCAPE_OCTAL);
		targets->cgroup = value;
	} else {
		return np_fail(why, -EINVAL, "unknown setting '%s'", key);
	}
	return 0;
}

static int parse_setting(void *arg, const char *key, char *value,
			 struct np_error *why)
{
	struct np_session_settings *settings = arg;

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
	if (!strcmp(key, "stack_bytes"))
		return parse_number(&settings->stack_bytes, key, value, why) ?:
			       np_check_stack_bytes(settings->stack_bytes, why);
	if (!strcmp(key, "buffer_size"))
		return parse_number(&settings->buffer_size, key, value, why);
	if (!strcmp(key, "cpu_buffer_size"))
		return parse_number(&settings->cpu_buffer_size, key, value,
				    why);
	if (!strcmp(key, "timestamps"))
		return parse_flag(&settings->timestamps, key, value, why);
	if (!strcmp(key, "branches"))
		return parse_flag(&settings->branches, key, value, why);
	if (!strcmp(key, "wall"))
		return parse_flag(&settings->wall, key, value, why);
	if (!strcmp(key, "idle"))
		return parse_flag(&settings->idle, key, value, why);
	if (!strcmp(key, "brief_pins"))
		return parse_flag(&settings->brief_pins, key, value, why);
	return parse_target(&settings->targets, key, value, why);
}

int np_parse_session_settings(struct np_session_settings *settings, char *text,
			      struct np_error *why)
{
	return np_parse_words(text, parse_setting, settings, why);
}

static int restrict_event(struct np_event *event, struct np_error *why)
{
	if (!event->user)
		return np_fail(
			why, -EACCES,
			"without privilege, only user mode can be sampled");
	if (event->kernel)
		np_event_user_only(event);
	return 0;
}

static int restrict_number(const char *key, unsigned long value,
			   unsigned long limit, struct np_error *why)
{
	if (value > limit)
		return np_fail(
			why, -EDQUOT,
			"without privilege, %s must be %lu at most, not %lu",
			key, limit, value);
	return 0;
}

int np_restrict_settings(struct np_session_settings *settings,
			 struct np_error *why)
{
	struct np_event_list *list = &settings->events;
	int err;

	if (!list->nr)
		list->events[list->nr++].event = np_event_cycles;
	settings->brief_pins = true;
	err = restrict_number("hz", settings->hz, NP_USER_MAX_HZ, why);
	if (!err)
		err = restrict_number("the number of events", list->nr,
				      USER_MAX_EVENTS, why);
	if (!err)
		err = restrict_number("buffer_size", settings->buffer_size,
				      USER_MAX_BUFFER_SIZE, why);
	if (!err)
		err = restrict_number("cpu_buffer_size",
				      settings->cpu_buffer_size,
				      USER_MAX_CPU_BUFFER_SIZE, why);
	for (unsigned int i = 0; !err && i < list->nr; i++)
		err = restrict_event(&list->events[i].event, why);
	return err;
}
