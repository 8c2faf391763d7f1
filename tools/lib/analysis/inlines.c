// SPDX-License-Identifier: GPL-2.0
#include "lib/analysis/inlines.h"
#include "lib/base/escape.h"
#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/profile/naming.h"
#include "lib/symbols/binaries.h"

#define PERCENT_WORTH_A_WARNING 1

/* The locations of what is inlined at one: consecutive, and innermost first. */
struct chain {
	uint32_t first, length;
};

struct expansion {
	struct profile *profile;
	struct chain *chains; /* for each location that was recorded */
	struct index functions; /* by image and system name */
};

static uint32_t hash_name(uint32_t mapping, const char *system_name)
{
	return hash_finish(hash_string(mapping, system_name));
}

static void index_function(struct expansion *expansion, uint32_t id)
{
	const struct function *function = &expansion->profile->functions[id];

	index_add(&expansion->functions,
		  hash_name(function->mapping, function->system_name), id);
}

/* All copies of a function are one, with any that was not inlined. */
static void name_inlined(struct expansion *expansion, uint32_t id,
			 const char *system_name)
{
	struct profile *profile = expansion->profile;
	struct location *location = &profile->locations[id];
	uint32_t hash = hash_name(location->mapping, system_name);

	index_for_each(&expansion->functions, hash, slot) {
		const struct function *known = &profile->functions[slot->id];

		if (known->mapping == location->mapping &&
		    !strcmp(known->system_name, system_name)) {
			location->function = slot->id;
			return;
		}
	}
	location_set_symbol(profile, id, system_name, location->offset);
	index_function(expansion, location->function);
}

static void find_chain(struct expansion *expansion, struct lines *lines,
		       uint32_t id)
{
	struct profile *profile = expansion->profile;
	struct location host = profile->locations[id];
	struct source_place places[LINES_MAX_FRAMES];
	size_t count = lines_at(lines, host.offset, places);
	struct chain *chain = &expansion->chains[id];

	chain->first = profile->nr_locations;
	for (size_t i = 0; i + 1 < count; i++) {
		if (!*places[i].function)
			continue;
		*ARRAY_APPEND(profile->locations, profile->nr_locations) = host;
		name_inlined(expansion, chain->first + chain->length++,
			     places[i].linkage_name ?: places[i].function);
	}
}

/* In another tool's profile, functions have no start and are frames already. */
static bool may_hold_inlined(const struct profile *profile, uint32_t id)
{
	uint32_t function = profile->locations[id].function;
	enum mapping_kind kind = location_mapping(profile, id)->kind;

	return kind != MAPPING_ANON && kind != MAPPING_KERNEL_ANON &&
	       (function == PROFILE_NONE || profile->functions[function].start);
}

/* The places to look up, in order of address.  Sums each image's own samples. */
static struct sort_key *list_places(const struct profile *profile,
				    uint64_t *samples, size_t *count)
{
	struct sort_key *keys = xcalloc(profile->nr_locations, sizeof(*keys));
	bool *used = xcalloc(profile->nr_locations, sizeof(*used));

	for (uint32_t i = 0; i < profile->nr_frames; i++)
		used[profile->frames[i]] = true;
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		uint32_t leaf = *profile_frames(profile, sample);

		samples[profile->locations[leaf].mapping] += sample->count;
	}
	*count = 0;
	for (uint32_t id = 0; id < profile->nr_locations; id++)
		if (used[id] && may_hold_inlined(profile, id))
			keys[(*count)++] = (struct sort_key){
				profile->locations[id].offset,
				profile->locations[id].mapping, id
			};
	sort_keys(keys, *count);
	free(used);
	return keys;
}

static void warn_of_no_dwarf(struct binary *binary)
{
	if (!binary->image)
		warnx("no inlined functions: %s", binary->error);
	else if (!binary_lines(binary))
		warnx("no inlined functions in %s: %s",
		      escape(binary->image->code.path),
		      binary_lines_advice(binary));
}

/* One image is open at a time. */
static void find_chains(struct expansion *expansion,
			const struct image_paths *paths)
{
	const struct profile *profile = expansion->profile;
	struct binaries binaries = { .profile = profile, .paths = paths };
	uint64_t *samples = xcalloc(profile->nr_mappings, sizeof(*samples));
	uint64_t all = profile_samples(profile);
	size_t count;
	struct sort_key *keys = list_places(profile, samples, &count);

	for (size_t i = 0; i < count;) {
		uint32_t mapping = keys[i].major;
		struct binary *binary = binaries_get(&binaries, mapping);

		for (; i < count && keys[i].major == mapping; i++)
			find_chain(expansion, binary_lines(binary), keys[i].id);
		if (percent_of(samples[mapping], all) > PERCENT_WORTH_A_WARNING)
			warn_of_no_dwarf(binary);
		binaries_close(&binaries, mapping);
	}
	binaries_free(&binaries);
	free(samples);
	free(keys);
}

/* Where a stack would grow too deep, its outer frames keep theirs to themselves. */
static void append_stack(struct expansion *expansion, const uint32_t *frames,
			 unsigned int depth)
{
	struct profile *profile = expansion->profile;
	unsigned int room = PROFILE_MAX_DEPTH - depth;

	if (profile->nr_frames > UINT32_MAX - PROFILE_MAX_DEPTH)
		die("with the inlined functions there are over 2^32 frames");
	for (unsigned int i = 0; i < depth; i++) {
		const struct chain *chain = &expansion->chains[frames[i]];

		for (uint32_t j = 0; j < chain->length && room; j++, room--)
			*ARRAY_APPEND(profile->frames, profile->nr_frames) =
				chain->first + j;
		*ARRAY_APPEND(profile->frames, profile->nr_frames) = frames[i];
	}
}

static void rewrite_stacks(struct expansion *expansion)
{
	struct profile *profile = expansion->profile;
	uint32_t *recorded = profile->frames;
	/* Samples share stacks: this is where each has gone, by where it was. */
	struct chain *moved = xcalloc(profile->nr_frames, sizeof(*moved));

	profile->frames = NULL;
	profile->nr_frames = 0;
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		struct sample *sample = &profile->samples[i];
		struct chain *stack = &moved[sample->stack];

		if (!stack->length) {
			stack->first = profile->nr_frames;
			append_stack(expansion, &recorded[sample->stack],
				     sample->depth);
			stack->length = profile->nr_frames - stack->first;
		}
		sample->stack = stack->first;
		sample->depth = stack->length;
	}
	free(recorded);
	free(moved);
}

void inlines_expand(struct profile *profile, const struct image_paths *paths)
{
	uint32_t nr_recorded = profile->nr_locations;
	struct expansion expansion = {
		.profile = profile,
		.chains = xcalloc(nr_recorded, sizeof(*expansion.chains)),
	};

	for (uint32_t id = 0; id < profile->nr_functions; id++)
		index_function(&expansion, id);
	find_chains(&expansion, paths);
	profile->nr_inlined = profile->nr_locations - nr_recorded;
	if (profile->nr_inlined)
		rewrite_stacks(&expansion);
	index_free(&expansion.functions);
	free(expansion.chains);
}

/* Drops the frames before the next real one.  Were any of them in @set? */
static bool skip_inlined(const struct profile *profile, struct sample *sample,
			 const bool *set)
{
	uint32_t nr_recorded = profile->nr_locations - profile->nr_inlined;
	bool found = false;

	for (; profile->frames[sample->stack] >= nr_recorded; sample->depth--)
		found |= set[profile->frames[sample->stack++]];
	return found;
}

bool inlines_fold(struct profile *profile, bool *set)
{
	bool *hosts = xcalloc(profile->nr_locations, sizeof(*hosts));
	uint32_t kept = 0;
	bool any = false;

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		struct sample sample = profile->samples[i];
		bool with_callees =
			event_is_wall(&profile->events[sample.event]);

		do {
			bool inlined = skip_inlined(profile, &sample, set);
			uint32_t host = profile->frames[sample.stack];

			if (inlined || set[host]) {
				hosts[host] = true;
				profile->samples[kept++] = sample;
				any |= inlined;
				break;
			}
			sample.stack++;
		} while (--sample.depth && with_callees);
	}
	profile->nr_samples = kept;
	if (kept)
		memcpy(set, hosts, profile->nr_locations * sizeof(*set));
	free(hosts);
	return any;
}
