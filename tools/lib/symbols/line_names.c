// SPDX-License-Identifier: GPL-2.0
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/binaries.h"
#include "lib/symbols/line_names.h"

#define PERCENT_WORTH_A_WARNING 1

static int compare_locations(const void *left, const void *right, void *all)
{
	const struct location *a = (struct location *)all + *(uint32_t *)left;
	const struct location *b = (struct location *)all + *(uint32_t *)right;

	return COMPARE(a->mapping, b->mapping) ?: COMPARE(a->offset, b->offset);
}

/* Sets ->names for the locations of one mapping.  Returns how many there are. */
static uint32_t name_mapping(struct line_names *lines,
			     const struct profile *profile,
			     struct binary *binary, const uint32_t *ids,
			     uint32_t count)
{
	uint32_t mapping = profile->locations[ids[0]].mapping, i;
	struct source_place place;

	for (i = 0; i < count; i++) {
		const struct location *location = &profile->locations[ids[i]];
		char *name;

		if (location->mapping != mapping)
			break;
		if (!lines_innermost(binary_lines(binary), location->offset,
				     &place))
			continue;
		name = xasprintf("%s:%u", place.file, place.line);
		lines->names[ids[i]] = strtab_intern(&lines->strings, name);
		free(name);
	}
	return i;
}

static uint64_t *samples_by_mapping(const struct profile *profile)
{
	uint64_t *samples = xcalloc(profile->nr_mappings, sizeof(*samples));

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		uint32_t leaf =
			profile_frames(profile, &profile->samples[i])[0];

		samples[profile->locations[leaf].mapping] +=
			profile->samples[i].count;
	}
	return samples;
}

static void warn_of_no_lines(struct binary *binary)
{
	if (!binary->image)
		warnx("no lines: %s", binary->error);
	else if (!binary_lines(binary))
		warnx("no lines in %s: %s", escape(binary->image->code.path),
		      binary_lines_advice(binary));
	else if (binary->lines_problem)
		warnx("%s: %s", escape(binary->image->code.path),
		      binary->lines_problem);
}

/* One image is open at a time, and is read from start to end. */
static void find_names(struct line_names *lines, const struct profile *profile,
		       const struct image_paths *paths)
{
	struct binaries binaries = { .profile = profile, .paths = paths };
	uint32_t count = profile->nr_locations;
	uint32_t *ids = xcalloc(count, sizeof(*ids));
	uint64_t *samples = samples_by_mapping(profile);
	uint64_t many =
		profile_samples(profile) / 100 * PERCENT_WORTH_A_WARNING;

	for (uint32_t i = 0; i < count; i++)
		ids[i] = i;
	qsort_r(ids, count, sizeof(*ids), compare_locations,
		profile->locations);

	for (uint32_t i = 0; i < count;) {
		uint32_t mapping = profile->locations[ids[i]].mapping;
		struct binary *binary = binaries_get(&binaries, mapping);

		i += name_mapping(lines, profile, binary, ids + i, count - i);
		if (samples[mapping] > many)
			warn_of_no_lines(binary);
		binaries_close(&binaries, mapping);
	}
	binaries_free(&binaries);
	free(samples);
	free(ids);
}

/* The locations of a function that have no line stand together too. */
static uint32_t find_stand_in(const struct line_names *lines,
			      const struct profile *profile, struct index *seen,
			      uint32_t id)
{
	uint32_t function = profile->locations[id].function;
	uint32_t hash = hash_finish(
		hash_word(hash_word(0, function), (uintptr_t)lines->names[id]));

	if (function == PROFILE_NONE)
		return id;
	index_for_each(seen, hash, slot)
		if (profile->locations[slot->id].function == function &&
		    lines->names[slot->id] == lines->names[id])
			return slot->id;
	index_add(seen, hash, id);
	return id;
}

void line_names_find(struct line_names *lines, const struct profile *profile,
		     const struct image_paths *paths)
{
	struct index seen = {};

	*lines = (struct line_names){
		.names = xcalloc(profile->nr_locations, sizeof(*lines->names)),
		.stand_ins = xcalloc(profile->nr_locations, sizeof(uint32_t)),
	};
	find_names(lines, profile, paths);
	for (uint32_t id = 0; id < profile->nr_locations; id++)
		lines->stand_ins[id] = find_stand_in(lines, profile, &seen, id);
	index_free(&seen);
}

void line_names_free(struct line_names *lines)
{
	free(lines->names);
	free(lines->stand_ins);
	strtab_free(&lines->strings);
}
