// SPDX-License-Identifier: GPL-2.0
/* Parses what is written to "control". */
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/signal.h>
#include <linux/string.h>

#include "arch/pmu.h"
#include "core/words.h"
#include "perfctr/backend/count.h"
#include "perfctr/set/spec.h"

static const struct {
	const char *name;
	const char *alias;
} software_events[] = {
	[NP_TSC] = { "tsc", "tsc" },
	[NP_TASK_CLOCK] = { "task-clock", "cpu-clock" },
	[NP_SWITCHES] = { "context-switches", "cs" },
	[NP_MIGRATIONS] = { "cpu-migrations", "migrations" },
	[NP_FAULTS] = { "page-faults", "faults" },
};

static bool is_named(const char *word, size_t length, const char *name)
{
	return strlen(name) == length && !strncmp(word, name, length);
}

static int parse_hardware(struct np_event *event, const char *word,
			  struct np_error *why)
{
	int err = np_event_parse_any(event, word, why);

	if (err)
		return err;
	if (event->precise)
		return np_fail(why, -EINVAL, "%s: only samples can be precise",
			       event->name);
	/* The kernel's own kinds of event cannot be opened during CPU hotplug. */
	if (!np_event_takes_counter(event) && event->type < PERF_TYPE_MAX)
		return np_fail(why, -EOPNOTSUPP,
			       "%s can be recorded, but not counted",
			       event->name);
	return 0;
}

static int parse_name(struct np_item *item, const char *word,
		      struct np_error *why)
{
	size_t length = strcspn(word, ":");

	for (int kind = NP_TSC; kind < ARRAY_SIZE(software_events); kind++) {
		const char *name = software_events[kind].name;

		if (!is_named(word, length, name) &&
		    !is_named(word, length, software_events[kind].alias))
			continue;
		if (word[length])
			return np_fail(
				why, -EINVAL,
				"%s cannot tell user from kernel mode: leave out '%s'",
				name, word + length);
		item->kind = kind;
		strscpy(item->event.name, name, sizeof(item->event.name));
		return 0;
	}
	item->kind = NP_HARDWARE;
	return parse_hardware(&item->event, word, why);
}

static int parse_event(struct np_spec *spec, char *word, struct np_error *why)
{
	const char *name = strsep(&word, "/");
	struct np_item *item;
	int err;

	if (spec->nr == NMIPROF_MAX_EVENTS)
		return np_fail(why, -ENOSPC, "a set holds at most %d events",
			       NMIPROF_MAX_EVENTS);
	item = &spec->items[spec->nr++];
	err = parse_name(item, name, why);
	if (err || !word)
		return err;

	if (item->kind != NP_HARDWARE)
		return np_fail(
			why, -EINVAL,
			"%s is not a hardware event, and takes no period",
			name);
	if (item->event.numbered)
		return np_fail(
			why, -EINVAL,
			"only generic events and raw codes take a period");
	if (kstrtouint(word, 10, &item->period) ||
	    item->period < NP_MIN_SIGNAL_PERIOD ||
	    item->period > NP_PMU_MAX_PERIOD)
		return np_fail(why, -EINVAL, "period '%s' is not from %u to %u",
			       word, NP_MIN_SIGNAL_PERIOD, NP_PMU_MAX_PERIOD);
	return 0;
}

static int parse_events(struct np_spec *spec, char *list, struct np_error *why)
{
	char *word;
	int err = 0;

	while (!err && (word = np_next_word(&list, ",")))
		err = parse_event(spec, word, why);
	return err;
}

static bool parse_split(enum np_split *split, const char *value)
{
	if (!strcmp(value, "cpu"))
		*split = NP_BY_CPU;
	else if (!strcmp(value, "process"))
		*split = NP_BY_PROCESS;
	else if (!strcmp(value, "thread"))
		*split = NP_BY_THREAD;
	else
		return false;
	return true;
}

static bool parse_function(struct np_spec *spec, char *value)
{
	char *colon = strrchr(value, ':');

	if (!colon || kstrtoull(colon + 1, 0, &spec->function_offset))
		return false;
	*colon = '\0';
	spec->function_path = value;
	spec->options.in_function = true;
	return true;
}

/* Groups that overlap become one. */
static bool parse_together(struct np_spec *spec, const char *value)
{
	u32 given, group;

	if (kstrtouint(value, 0, &given) || given >> NMIPROF_MAX_EVENTS)
		return false;
	group = given;
	for (unsigned int i = 0; i < NMIPROF_MAX_EVENTS; i++)
		if (given & BIT(i))
			group |= spec->items[i].together;
	for (unsigned int i = 0; i < NMIPROF_MAX_EVENTS; i++)
		if (group & BIT(i))
			spec->items[i].together = group;
	return true;
}

static bool is_printable(const char *text)
{
	while (isascii(*text) && isgraph(*text))
		text++;
	return !*text;
}

static int parse_option(struct np_spec *spec, const char *key, char *value,
			struct np_error *why)
{
	struct np_options *options = &spec->options;
	const char *wanted;
	bool valid;

	if (!strcmp(key, "inherit")) {
		wanted = "0 or 1";
		options->inherit = !strcmp(value, "1");
		valid = options->inherit || !strcmp(value, "0");
	} else if (!strcmp(key, "source")) {
		wanted = "auto, pmu or perf";
		valid = !np_source_parse(&spec->source, value, why) &&
			spec->source != NP_SOURCE_NMI &&
			spec->source != NP_SOURCE_TIMER;
	} else if (!strcmp(key, "by")) {
		wanted = "cpu, process or thread";
		valid = parse_split(&options->split, value);
	} else if (!strcmp(key, "from")) {
		wanted = "exec";
		valid = !strcmp(value, wanted);
		options->from_exec = true;
	} else if (!strcmp(key, "until")) {
		wanted = "exec";
		valid = !strcmp(value, wanted);
		options->until_exec = true;
	} else if (!strcmp(key, "signal")) {
		wanted = "a signal's number";
		valid = !kstrtouint(value, 10, &options->signal) &&
			options->signal && options->signal <= _NSIG;
	} else if (!strcmp(key, "keep")) {
		wanted = "a 32-bit mask";
		valid = !kstrtouint(value, 0, &spec->keep);
	} else if (!strcmp(key, "together")) {
		wanted = "a mask of events";
		valid = parse_together(spec, value);
	} else if (!strcmp(key, "function")) {
		wanted = "PATH:OFFSET";
		valid = parse_function(spec, value);
	} else if (!strcmp(key, "cpus")) {
		wanted = "a list such as 0,2-3";
		valid = isdigit(*value);
		spec->cpus = value;
	} else if (!strcmp(key, "note")) {
		wanted = "printable ASCII";
		valid = is_printable(value);
		spec->note = value;
	} else {
		return np_fail(why, -EINVAL, "unknown option '%s'", key);
	}
	if (!valid)
		return np_fail(why, -EINVAL, "%s= takes %s, not '%s'", key,
			       wanted, value);
	return 0;
}

static int parse_word(void *arg, const char *key, char *value,
		      struct np_error *why)
{
	struct np_spec *spec = arg;

	if (value)
		return parse_option(spec, key, value, why);
	if (!strcmp(key, "private"))
		spec->is_private = true;
	else if (!strcmp(key, "exclusive"))
		spec->exclusive = true;
	else if (!strcmp(key, "stopped"))
		spec->stopped = true;
	else if (!strcmp(key, "turns"))
		spec->options.may_take_turns = true;
	else /* The word lies in the text, which is ours to cut up. */
		return parse_events(spec, (char *)key, why);
	return 0;
}

int np_spec_parse(struct np_spec *spec, char *text, struct np_error *why)
{
	bool has_period = false;
	int err;

	memset(spec, 0, sizeof(*spec));
	spec->options.inherit = true;

	err = np_parse_words(text, parse_word, spec, why);
	if (err)
		return err;
	if (!spec->nr)
		return np_fail(why, -EINVAL, "no event was named");
	for (unsigned int i = 0; i < spec->nr; i++)
		has_period |= spec->items[i].period != 0;
	if (has_period != (spec->options.signal != 0))
		return np_fail(why, -EINVAL,
			       "EVENT/PERIOD and signal= need each other");
	if (has_period && spec->options.may_take_turns)
		return np_fail(why, -EINVAL,
			       "a set with a period cannot take turns");
	for (unsigned int i = spec->nr; i < NMIPROF_MAX_EVENTS; i++)
		if (spec->items[i].together)
			return np_fail(
				why, -EINVAL,
				"together= has bit %u, but there are %u events",
				i, spec->nr);
	if (spec->options.from_exec && spec->options.until_exec)
		return np_fail(
			why, -EINVAL,
			"from=exec and until=exec leave nothing to count");
	return 0;
}
