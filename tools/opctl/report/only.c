// SPDX-License-Identifier: GPL-2.0
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/profile/naming.h"
#include "opctl/choose.h"
#include "opctl/report/only.h"

static bool *in_image(const struct profile *profile, const char *name)
{
	bool *set = xcalloc(profile->nr_locations, sizeof(*set));
	bool any = false;

	if (!strcmp(name, "[kernel.kallsyms]"))
		name = "[kernel]";
	for (uint32_t i = 0; i < profile->nr_locations; i++) {
		const struct mapping *image = location_mapping(profile, i);

		set[i] = !strcmp(image->path, name) ||
			 !strcmp(mapping_name(image), name);
		any |= set[i];
	}
	if (!any)
		die("no sample has an image called '%s'; --sort image lists them",
		    escape(name));
	return set;
}

/* As strsep() at a comma, but not at one within a C++ name's brackets. */
static char *next_name(char **list)
{
	char *name = *list, *at = name;

	for (int depth = 0; *at && (*at != ',' || depth > 0); at++)
		depth +=
			(*at == '(' || *at == '<') - (*at == ')' || *at == '>');
	*list = *at ? at + 1 : NULL;
	*at = '\0';
	return name;
}

static void
keep_listed(const struct profile *profile, bool *kept, const char *list,
	    bool *(*find)(const struct profile *profile, const char *name))
{
	bool *listed = xcalloc(profile->nr_locations, sizeof(*listed));
	char *copy = xstrdup(list);

	for (char *rest = copy; rest;) {
		bool *found = find(profile, next_name(&rest));

		for (uint32_t i = 0; i < profile->nr_locations; i++)
			listed[i] |= found[i];
		free(found);
	}
	for (uint32_t i = 0; i < profile->nr_locations; i++)
		kept[i] &= listed[i];
	free(listed);
	free(copy);
}

bool *only_locations(const struct report *report)
{
	const struct profile *profile = report->profile;
	bool *kept;

	if (!report_has_only(report))
		return NULL;
	kept = xcalloc(profile->nr_locations, sizeof(*kept));
	for (uint32_t i = 0; i < profile->nr_locations; i++)
		kept[i] = !report->only_named || location_has_name(profile, i);
	if (report->only_images)
		keep_listed(profile, kept, report->only_images, in_image);
	if (report->only_symbols)
		keep_listed(profile, kept, report->only_symbols, choose_symbol);
	return kept;
}
