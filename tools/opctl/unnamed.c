// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/profile/naming.h"
#include "opctl/heading.h"
#include "opctl/unnamed.h"

#define IMAGES_LISTED 4

/* Mappings of one path with one problem, such as the JIT code of many nodes. */
struct group {
	const struct mapping *mapping;
	uint64_t weight;
};

struct groups {
	struct group *list;
	size_t count;
	struct index index;
};

static void add_to_group(struct groups *groups, const struct mapping *mapping,
			 uint64_t weight)
{
	uint32_t hash =
		hash_finish(hash_word(hash_word(0, (uintptr_t)mapping->path),
				      (uintptr_t)mapping->problem));

	index_for_each(&groups->index, hash, slot) {
		struct group *group = &groups->list[slot->id];

		if (slot->id < groups->count &&
		    group->mapping->path == mapping->path &&
		    group->mapping->problem == mapping->problem) {
			group->weight += weight;
			return;
		}
	}
	index_add(&groups->index, hash, groups->count);
	*ARRAY_APPEND(groups->list, groups->count) =
		(struct group){ mapping, weight };
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return COMPARE(b->weight, a->weight) ?: COMPARE(a->mapping, b->mapping);
}

static void free_groups(struct groups *groups)
{
	index_free(&groups->index);
	free(groups->list);
}

static const char *reason(const struct mapping *mapping)
{
	if (!*mapping->problem && mapping->kind == MAPPING_KERNEL)
		return "-m System.map or --vmlinux would name it";
	return mapping->problem;
}

void unnamed_print(const struct profile *profile, uint32_t event)
{
	uint64_t *sums = xcalloc(profile->nr_mappings, sizeof(*sums));
	uint64_t unnamed = 0, all = 0;
	struct groups groups = {};

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		uint32_t leaf = profile_frames(profile, sample)[0];

		if (sample->event != event)
			continue;
		all += sample->count;
		if (location_has_name(profile, leaf))
			continue;
		sums[profile->locations[leaf].mapping] += sample->count;
		unnamed += sample->count;
	}
	for (uint32_t i = 0; i < profile->nr_mappings; i++)
		if (sums[i])
			add_to_group(&groups, &profile->mappings[i], sums[i]);
	if (groups.count) {
		qsort(groups.list, groups.count, sizeof(*groups.list),
		      compare_groups);
		printf(HEADING_KEY "%" PRIu64 " sample%s, %.1f%%\n",
		       "Unnamed:", unnamed, unnamed == 1 ? "" : "s",
		       percent_of(unnamed, all));
	}
	for (size_t i = 0; i < groups.count && i < IMAGES_LISTED; i++) {
		const struct group *group = &groups.list[i];
		const char *why = reason(group->mapping);

		printf(HEADING_KEY "%" PRIu64 " in %s%s%s\n",
		       "Unnamed:", group->weight,
		       escape(mapping_name(group->mapping)), *why ? ": " : "",
		       escape(why));
	}
	if (groups.count > IMAGES_LISTED)
		printf(HEADING_KEY "the rest in %zu more\n",
		       "Unnamed:", groups.count - IMAGES_LISTED);
	free_groups(&groups);
	free(sums);
}

void unnamed_warn(const struct profile *profile)
{
	struct groups groups = {};

	for (uint32_t i = 0; i < profile->nr_mappings; i++)
		if (mapping_is_unread(&profile->mappings[i]))
			add_to_group(&groups, &profile->mappings[i], 1);
	for (size_t i = 0; i < groups.count && i < IMAGES_LISTED; i++)
		warnx("cannot name %s: %s",
		      escape(groups.list[i].mapping->path),
		      escape(groups.list[i].mapping->problem));
	if (groups.count > IMAGES_LISTED)
		warnx("cannot name %zu more images",
		      groups.count - IMAGES_LISTED);
	free_groups(&groups);
}
