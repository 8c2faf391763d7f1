// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "legacy/event_spec.h"
#include "legacy/legacy.h"
#include "legacy/store.h"
#include "lib/base/fields.h"
#include "lib/client/oldevents.h"
#include "opctl/event_name.h"

#define DEFAULT_COUNT 100000
#define DEFAULT_RTC_HZ 1024
/* The module's limit on the rate of samples on a CPU. */
#define HIGHEST_HZ 50000
#define LOWEST_COUNT 500

static const char *next_field(char **rest)
{
	return *rest ? strsep(rest, ":") : "";
}

static bool parse_mode(const char *text, const char *field)
{
	if (*field && strcmp(field, "0") != 0 && strcmp(field, "1") != 0)
		die("Invalid event \"%s\": kernel and user are each 0 or 1",
		    escape(text));
	return *field != '0';
}

static void check_mask(struct event_spec *spec)
{
	uint64_t mask;

	if (!*spec->mask)
		return;
	/* A mask that has a name is this CPU's, and so libpfm4's to judge. */
	if (isalpha((unsigned char)*spec->mask) &&
	    !(spec->old && spec->old->clock)) {
		spec->old = NULL;
		return;
	}
	mask = parse_c_number("a unit mask", spec->mask);
	if (!spec->old)
		return;
	spec->old = mask > UINT32_MAX ? NULL :
					old_event_with_mask(spec->old, mask);
	if (!spec->old)
		die("Invalid unit mask %s for event %s; 'ophelp' lists those that have a meaning today",
		    escape(spec->mask), spec->name);
}

static uint64_t parse_count(const struct event_spec *spec, const char *field)
{
	uint64_t count;

	if (!*field)
		return spec->old && spec->old->clock ? DEFAULT_RTC_HZ :
						       DEFAULT_COUNT;
	if (!parse_u64(field, 0, &count))
		die("the count of %s must be a number, not '%s'; the form is NAME:COUNT:MASK:KERNEL:USER",
		    escape(spec->name), escape(field));
	if (count < (spec->old ? spec->old->min_count : 1))
		die("Count %" PRIu64
		    " for event %s is below the minimum %u; it is the number of events between samples",
		    count, escape(spec->name),
		    spec->old ? spec->old->min_count : 1);
	return count;
}

struct event_spec event_spec_parse(const char *text, bool has_count)
{
	char *rest = xstrdup(text);
	struct event_spec spec = { .name = next_field(&rest) };

	if (!*spec.name)
		die("No such event \"%s\"", escape(text));
	if (!strcmp(spec.name, "default"))
		spec.name = DEFAULT_EVENT_NAME;
	spec.old = old_event_find(spec.name);
	if (has_count)
		spec.count = parse_count(&spec, next_field(&rest));
	spec.mask = next_field(&rest);
	spec.kernel = parse_mode(text, next_field(&rest));
	spec.user = parse_mode(text, next_field(&rest));
	if (rest)
		die("Invalid event \"%s\": the form is NAME:%sMASK:KERNEL:USER",
		    escape(text), has_count ? "COUNT:" : "");
	if (!spec.kernel && !spec.user)
		die("Invalid event \"%s\": it counts in neither mode",
		    escape(text));
	check_mask(&spec);
	return spec;
}

char *event_spec_format(const struct event_spec *spec)
{
	return xasprintf("%s:%" PRIu64 ":%s:%d:%d", spec->name, spec->count,
			 *spec->mask ? spec->mask : "0", spec->kernel,
			 spec->user);
}

static const char *modes_of(const struct event_spec *spec)
{
	if (spec->kernel == spec->user)
		return "";
	return spec->kernel ? ":k" : ":u";
}

static uint64_t mask_number(const struct event_spec *spec)
{
	return spec->old ? spec->old->mask : strtoull(spec->mask, NULL, 0);
}

char *event_spec_translate(const struct event_spec *spec, bool loudly)
{
	const struct old_event *old = spec->old;
	char *name, *result;

	if (old) {
		if (loudly)
			old_event_warn(old);
		return xasprintf("%s%s", old->generic, modes_of(spec));
	}
	if (mask_number(spec))
		name = xasprintf("%s:%#" PRIx64 "%s", spec->name,
				 mask_number(spec), modes_of(spec));
	else if (isalpha((unsigned char)*spec->mask))
		name = xasprintf("%s.%s%s", spec->name, spec->mask,
				 modes_of(spec));
	else
		name = xasprintf("%s%s", spec->name, modes_of(spec));
	result = event_translate(name);
	free(name);
	return result;
}

bool old_event_is_available(const struct old_event *old)
{
	return !strcmp(old->generic, "cycles") ||
	       event_is_countable(old->generic);
}

/* The count at which a busy CPU would come near the module's limit. */
static uint64_t safe_count(const char *name)
{
	char *field = read_cpuinfo("cpu MHz");
	uint64_t mhz = field ? strtoul(field, NULL, 10) : 0;
	uint64_t cycles = mhz ? mhz * 1000000 / HIGHEST_HZ : DEFAULT_COUNT;

	free(field);
	if (cycles > DEFAULT_COUNT)
		cycles = DEFAULT_COUNT;
	if (strstr(name, "cycles") || strstr(name, "instructions"))
		return cycles;
	if (strstr(name, "branches") || strstr(name, "cache-loads"))
		return cycles / 5;
	return LOWEST_COUNT;
}

static void set_period(struct session_event *event,
		       const struct event_spec *spec, bool loudly)
{
	uint64_t safe = safe_count(event->name);

	event->period = spec->count < safe ? safe : spec->count;
	if (loudly && spec->count < safe)
		warnx("the count of %s is raised from %" PRIu64
		      " to the safe minimum of %" PRIu64,
		      escape(spec->name), spec->count, safe);
}

static void note_old_name(const struct event_spec *spec, const char *name,
			  struct profile *profile)
{
	char *key = xasprintf(INFO_OLD_EVENT "%s", name);
	char *value = xasprintf("%s:%" PRIu64, spec->name, mask_number(spec));

	profile_set_info(profile, key, value);
	free(key);
	free(value);
}

void event_spec_apply(const struct event_spec *spec,
		      struct session_options *options, struct profile *profile,
		      bool loudly)
{
	struct session_event *event = &options->events[options->nr_events];

	if (options->nr_events == ARRAY_SIZE(options->events))
		die("cannot sample over %u events", options->nr_events);
	if (spec->old && !old_event_is_available(spec->old))
		die("cannot count %s (%s): this machine has no counter for it; " DEFAULT_EVENT_NAME
		    " works everywhere",
		    spec->name, spec->old->generic);
	event->name = event_spec_translate(spec, loudly);
	for (unsigned int i = 0; i < options->nr_events; i++)
		if (!strcmp(options->events[i].name, event->name))
			die("%s is %s, which is being sampled already",
			    escape(spec->name), escape(event->name));
	options->nr_events++;

	if (spec->old && spec->old->clock) {
		if (spec->count > HIGHEST_HZ)
			die("the count of %s is a rate, of at most %d a second",
			    spec->name, HIGHEST_HZ);
		options->source = "timer";
		options->hz = spec->count;
	} else {
		set_period(event, spec, loudly);
		note_old_name(spec, event->name, profile);
	}
}
