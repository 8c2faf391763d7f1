// SPDX-License-Identifier: GPL-2.0
/* The words that /proc/nmiprof/control takes. */
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>

#include "core/words.h"
#include "histogram/settings.h"

static int parse_number(u64 *number, const char *key, const char *value,
			struct np_error *why)
{
	if (kstrtou64(value, 10, number))
		return np_fail(why, -EINVAL,
			       "%s needs a whole number, not '%.64s'", key,
			       value);
	return 0;
}

static int parse_rate(struct np_settings *settings, const char *key,
		      const char *value, struct np_error *why)
{
	struct np_request *request = &settings->request;
	u64 number;
	int err;

	err = parse_number(&number, key, value, why);
	if (err)
		return err;

	/* A period of 0 would mean "go by hz"; make it one that is refused. */
	request->period = strcmp(key, "period") ? 0 : number ?: 1;
	request->hz = min_t(u64, number, UINT_MAX);
	settings->multiplier = 1;
	return np_request_check(request, why);
}

static int parse_cpus(struct cpumask *cpus, const char *value,
		      struct np_error *why)
{
	if (cpulist_parse(value, cpus) ||
	    !cpumask_subset(cpus, cpu_possible_mask))
		return np_fail(why, -EINVAL,
			       "cpus needs a list within %*pbl, not '%.64s'",
			       cpumask_pr_args(cpu_possible_mask), value);
	if (!cpumask_intersects(cpus, cpu_online_mask))
		return np_fail(why, -EINVAL, "cpus=%.64s has no CPU online",
			       value);
	return 0;
}

static int parse_setting(struct np_settings *settings, const char *key,
			 const char *value, struct np_error *why)
{
	u64 shift;
	int err;

	if (!strcmp(key, "source"))
		return np_source_parse(&settings->request.source, value, why);
	if (!strcmp(key, "event"))
		return np_event_parse(&settings->request.event, value, why);
	if (!strcmp(key, "period") || !strcmp(key, "hz"))
		return parse_rate(settings, key, value, why);
	if (!strcmp(key, "cpus"))
		return parse_cpus(&settings->cpus, value, why);
	if (strcmp(key, "shift"))
		return np_fail(
			why, -EINVAL,
			"unknown setting '%.64s'; use source, event, period, hz, shift or cpus",
			key);

	err = parse_number(&shift, key, value, why);
	if (!err)
		settings->shift = min_t(u64, shift, UINT_MAX);
	return err;
}

static int parse_word(void *arg, const char *key, char *value,
		      struct np_error *why)
{
	struct np_settings *settings = arg;

	if (value)
		return parse_setting(settings, key, value, why);

	if (!strcmp(key, "start"))
		settings->run = true;
	else if (!strcmp(key, "stop"))
		settings->run = false;
	else if (!strcmp(key, "reset"))
		settings->reset = true;
	else
		return np_fail(
			why, -EINVAL,
			"unknown word '%.64s'; use start, stop, reset or KEY=VALUE",
			key);
	return 0;
}

int np_settings_parse(struct np_settings *settings, char *text,
		      struct np_error *why)
{
	return np_parse_words(text, parse_word, settings, why);
}

int np_settings_request(const struct np_settings *settings,
			struct np_request *request, struct np_error *why)
{
	u64 hz = (u64)settings->request.hz * settings->multiplier;

	if (!settings->multiplier)
		return np_fail(why, -EINVAL, "the multiplier must not be 0");

	*request = settings->request;
	request->hz = min_t(u64, hz, UINT_MAX);
	if (request->period)
		request->period =
			div_u64(request->period, settings->multiplier) ?: 1;
	return np_request_check(request, why);
}
