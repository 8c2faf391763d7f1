// SPDX-License-Identifier: GPL-2.0
/* The files are those of the kernel's sysfs-bus-event_source-devices-* ABI. */
#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/fields.h"
#include "lib/base/util.h"
#include "opctl/sysfs_event.h"

#define UNCORE "uncore_"

static const char *const config_names[NR_CONFIGS] = { "config", "config1",
						      "config2" };

struct directory {
	struct dirent **entries;
	int nr;
};

/* The variable is perf's. */
static char *path_of(const char *pmu, const char *file)
{
	return xasprintf("%s/bus/event_source/devices/%s/%s",
			 getenv("SYSFS_PATH") ?: "/sys", pmu, file);
}

char *sysfs_pmu_read(const char *pmu, const char *file)
{
	char *path = path_of(pmu, file), *line = read_first_line(path);

	free(path);
	return line;
}

static char *read_in(const char *pmu, const char *directory, const char *name,
		     const char *suffix)
{
	char *file = xasprintf("%s/%s%s", directory, name, suffix);
	char *line = sysfs_pmu_read(pmu, file);

	free(file);
	return line;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static struct directory list(const char *pmu, const char *name)
{
	struct directory directory = {};
	char *path = path_of(pmu, name);

	directory.nr =
		scandir(path, &directory.entries, is_visible, versionsort);
	free(path);
	return directory;
}

static void directory_free(struct directory *directory)
{
	for (int i = 0; i < directory->nr; i++)
		free(directory->entries[i]);
	free(directory->entries);
}

/* The length of a PMU's name without the number of its box. */
static size_t family_length(const char *pmu)
{
	const char *last = strrchr(pmu, '_');

	if (last && last[1] && !last[1 + strspn(last + 1, "0123456789")])
		return last - pmu;
	return strlen(pmu);
}

/* As in perf, the box's number and "uncore_" may be left out. */
static bool pmu_matches(const char *pattern, const char *pmu)
{
	char *family = xstrndup(pmu, family_length(pmu));
	size_t skip = strncmp(family, UNCORE, strlen(UNCORE)) ? 0 :
								strlen(UNCORE);
	bool matches =
		!fnmatch(pattern, pmu, 0) || !fnmatch(pattern, pmu + skip, 0) ||
		!strcmp(pattern, family) || !strcmp(pattern, family + skip);

	free(family);
	return matches;
}

/**
 * struct encoding - a name on its way to one PMU's numbers
 * @name: all of it, for errors
 * @terms: the user's, which win over those of a named event
 */
struct encoding {
	const char *name;
	const char *terms;
	struct sysfs_event *event;
	struct pmu_event *box;
};

static int config_index(const char *name)
{
	for (int i = 0; i < NR_CONFIGS; i++)
		if (!strcmp(name, config_names[i]))
			return i;
	return -1;
}

/* @format is such as "config:0-7,32-35".  The low bits go to the first range. */
static void deposit(const struct encoding *encoding, const char *term,
		    char *format, uint64_t value)
{
	int index = config_index(strsep(&format, ":"));
	char *range;

	if (index < 0 || !format)
		die("%s: %s lies beyond config2, which is not supported",
		    escape(encoding->name), escape(term));
	while ((range = strsep(&format, ","))) {
		uint64_t *config = &encoding->box->config[index];
		unsigned long bit = strtoul(range, &range, 10);
		unsigned long last = *range ? strtoul(range + 1, NULL, 10) :
					      bit;

		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*config = (*config & ~(1ULL << bit)) | (value & 1)
								       << bit;
	}
	if (value)
		die("%s: the value of %s is too large", escape(encoding->name),
		    escape(term));
}

static uint64_t parse_value(const struct encoding *encoding, const char *term,
			    const char *text)
{
	bool hex = text && !strncasecmp(text, "0x", 2);
	uint64_t value = 1;

	if (text && !parse_u64(text + 2 * hex, hex ? 16 : 10, &value))
		die("%s: %s takes a number, not '%s'", escape(encoding->name),
		    escape(term), escape(text));
	return value;
}

static bool user_gives(const struct encoding *encoding, const char *term)
{
	char *terms = xasprintf(",%s", encoding->terms);
	char *wanted = xasprintf(",%s=", term);
	bool found = strstr(terms, wanted);

	free(terms);
	free(wanted);
	return found;
}

/* Returns false if the PMU has no such field. */
static bool set_field(const struct encoding *encoding, const char *term,
		      const char *value)
{
	struct pmu_event *box = encoding->box;
	int index = config_index(term);
	char *format;

	if (index >= 0) {
		box->config[index] = parse_value(encoding, term, value);
		return true;
	}
	format = read_in(box->pmu, "format", term, "");
	if (!format)
		return false;
	deposit(encoding, term, format, parse_value(encoding, term, value));
	free(format);
	return true;
}

static void take_unit(const struct encoding *encoding, const char *alias)
{
	struct sysfs_event *event = encoding->event;
	char *scale = read_in(encoding->box->pmu, "events", alias, ".scale");

	event->scale = scale ? strtod(scale, NULL) : 1;
	if (!isnormal(event->scale) || event->scale < 0)
		die("%s: its scale, '%s', is not a positive number",
		    escape(encoding->name), escape(scale));
	free(scale);
	free(event->unit);
	event->unit = read_in(encoding->box->pmu, "events", alias, ".unit");
}

/* Returns false if the PMU has no event of that name. */
static bool set_named(const struct encoding *encoding, const char *alias)
{
	char *terms = read_in(encoding->box->pmu, "events", alias, "");
	char *rest = terms, *value;

	if (!terms)
		return false;
	while ((value = strsep(&rest, ","))) {
		const char *term = strsep(&value, "=");

		if (user_gives(encoding, term))
			continue;
		if (value && !strcmp(value, "?"))
			die("%s: give %s= as well", escape(encoding->name),
			    escape(term));
		if (!set_field(encoding, term, value))
			die("%s: the kernel's term '%s' is not supported",
			    escape(encoding->name), escape(term));
	}
	free(terms);
	take_unit(encoding, alias);
	return true;
}

static bool set_raw(const struct encoding *encoding, const char *term)
{
	size_t skip = strncmp(term, "r0x", 3) ? 1 : 3;

	return *term == 'r' &&
	       parse_u64(term + skip, 16, &encoding->box->config[0]);
}

static void encode(const struct encoding *encoding)
{
	char *terms = xstrdup(encoding->terms), *value;
	char *rest = *terms ? terms : NULL;

	while ((value = strsep(&rest, ","))) {
		const char *term = strsep(&value, "=");

		if (value && *value && !strcmp(term, "name")) {
			free(encoding->event->label);
			encoding->event->label = xstrdup(value);
		} else if (!set_field(encoding, term, value) &&
			   (value || strchr(term, '.') ||
			    !(set_named(encoding, term) ||
			      set_raw(encoding, term)))) {
			die("%s: %s has no event or term '%s'; see 'opctl events'",
			    escape(encoding->name), escape(encoding->box->pmu),
			    escape(term));
		}
	}
	free(terms);
}

static void add_box(struct encoding *encoding, const char *pmu)
{
	struct sysfs_event *event = encoding->event;
	char *type = sysfs_pmu_read(pmu, "type");
	uint64_t number;

	if (!type || !parse_u64(type, 10, &number))
		die("%s: cannot read the type of %s", escape(encoding->name),
		    escape(pmu));
	free(type);
	encoding->box = ARRAY_APPEND(event->boxes, event->nr_boxes);
	encoding->box->pmu = xstrdup(pmu);
	encoding->box->type = number;
	encoding->box->cpumask = sysfs_pmu_read(pmu, "cpumask");
	encode(encoding);
}

void sysfs_event_parse(struct sysfs_event *event, const char *name)
{
	char *pattern = xstrdup(name), *rest = pattern;
	struct encoding encoding = { .name = name, .event = event };
	struct directory pmus;

	strsep(&rest, "/");
	encoding.terms = strsep(&rest, "/");
	if (!rest || strchr(rest, '/'))
		die("'%s' is not of the form PMU/TERM,.../", escape(name));

	*event = (struct sysfs_event){ .scale = 1 };
	pmus = list("", "");
	for (int i = 0; i < pmus.nr; i++)
		if (pmu_matches(pattern, pmus.entries[i]->d_name))
			add_box(&encoding, pmus.entries[i]->d_name);
	if (!event->nr_boxes)
		die("%s: this machine has no PMU called '%s'; see 'opctl events'",
		    escape(name), escape(pattern));
	directory_free(&pmus);
	free(pattern);
}

void sysfs_event_free(struct sysfs_event *event)
{
	for (size_t i = 0; i < event->nr_boxes; i++) {
		free(event->boxes[i].pmu);
		free(event->boxes[i].cpumask);
	}
	free(event->boxes);
	free(event->unit);
	free(event->label);
}

static char *describe(const char *pmu, const char *alias)
{
	char *terms = read_in(pmu, "events", alias, "");
	char *unit = read_in(pmu, "events", alias, ".unit");
	char *cpumask = sysfs_pmu_read(pmu, "cpumask");
	char *text = xasprintf("%s%s%s%s", terms ?: "", unit ? "; in " : "",
			       unit ?: "",
			       cpumask ? "; of a whole package" : "");

	free(terms);
	free(unit);
	free(cpumask);
	return text;
}

void sysfs_event_visit(void (*visit)(const char *name, const char *description,
				     void *data),
		       void *data)
{
	struct directory pmus = list("", "");

	for (int i = 0; i < pmus.nr; i++) {
		const char *pmu = pmus.entries[i]->d_name;
		const char *before = i ? pmus.entries[i - 1]->d_name : "";
		size_t length = family_length(pmu);
		struct directory events;

		if (family_length(before) == length &&
		    !strncmp(pmu, before, length))
			continue;
		events = list(pmu, "events");
		for (int j = 0; j < events.nr; j++) {
			const char *alias = events.entries[j]->d_name;
			char *name, *description;

			if (strchr(alias, '.'))
				continue;
			name = xasprintf("%.*s/%s/", (int)length, pmu, alias);
			description = describe(pmu, alias);
			visit(name, description, data);
			free(name);
			free(description);
		}
		directory_free(&events);
	}
	directory_free(&pmus);
}
