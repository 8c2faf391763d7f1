// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/util.h"
#include "lib/profile/profile.h"

static const char *intern(struct strtab *table, const char *text)
{
	return strtab_intern(table, text ? text : "");
}

void profile_forget_samples(struct profile *profile)
{
	profile->nr_samples = 0;
	profile->nr_frames = 0;
	profile->nr_contexts = 0;
	index_clear(&profile->sample_index);
	index_clear(&profile->context_index);
}

void profile_forget_locations(struct profile *profile)
{
	profile_forget_samples(profile);
	profile->nr_locations = 0;
	profile->nr_functions = 0;
	index_clear(&profile->location_index);
	index_clear(&profile->function_index);
	strtab_free(&profile->names);
	profile->generation++;
}

void profile_seal(struct profile *profile)
{
	index_free(&profile->location_index);
	index_free(&profile->context_index);
	index_free(&profile->sample_index);
}

void profile_free(struct profile *profile)
{
	profile_seal(profile);
	index_free(&profile->mapping_index);
	index_free(&profile->function_index);
	strtab_free(&profile->strings);
	strtab_free(&profile->names);
	free(profile->mappings);
	free(profile->functions);
	free(profile->locations);
	free(profile->contexts);
	free(profile->samples);
	free(profile->frames);
	free(profile->info);
	*profile = (struct profile){};
}

static struct info *find_info(const struct profile *profile, const char *key)
{
	for (uint32_t i = 0; i < profile->nr_info; i++)
		if (!strcmp(profile->info[i].key, key))
			return &profile->info[i];
	return NULL;
}

void profile_set_info(struct profile *profile, const char *key,
		      const char *value)
{
	struct info *info = find_info(profile, key);

	if (!info) {
		if (profile->nr_info == PROFILE_MAX_INFO)
			return;
		info = ARRAY_APPEND(profile->info, profile->nr_info);
		info->key = intern(&profile->strings, key);
	}
	info->value = intern(&profile->strings, value);
}

const char *profile_info(const struct profile *profile, const char *key)
{
	const struct info *info = find_info(profile, key);

	return info ? info->value : NULL;
}

uint32_t profile_add_event(struct profile *profile, const struct event *event)
{
	struct event *copy;

	if (profile->nr_events == PROFILE_MAX_EVENTS)
		return PROFILE_NONE;
	copy = &profile->events[profile->nr_events];
	*copy = *event;
	copy->name = intern(&profile->strings, event->name);
	copy->samples = 0;
	return profile->nr_events++;
}

uint32_t profile_add_mapping(struct profile *profile,
			     const struct mapping *mapping)
{
	struct mapping new = *mapping;
	uint64_t mix;
	uint32_t hash;

	new.path = intern(&profile->strings, new.path);
	new.build_id = intern(&profile->strings, new.build_id);
	mix = hash_word(hash_word(0, new.mtime), new.pid);
	mix = hash_word(mix, (uintptr_t) new.path);
	hash = hash_finish(hash_word(mix, (uintptr_t) new.build_id));

	index_for_each(&profile->mapping_index, hash, slot) {
		const struct mapping *old = &profile->mappings[slot->id];

		if (old->kind == new.kind && old->path == new.path &&
		    old->build_id == new.build_id && old->mtime == new.mtime &&
		    old->pid == new.pid)
			return slot->id;
	}
	index_add(&profile->mapping_index, hash, profile->nr_mappings);
	*ARRAY_APPEND(profile->mappings, profile->nr_mappings) = new;
	return profile->nr_mappings - 1;
}

uint32_t profile_add_context(struct profile *profile,
			     const struct context *context)
{
	struct context new = *context;
	uint64_t mix;
	uint32_t hash;

	new.comm = intern(&profile->names, new.comm);
	new.exe = intern(&profile->strings, new.exe);
	new.cgroup = intern(&profile->names, new.cgroup);
	new.container = intern(&profile->names, new.container);
	mix = hash_word(hash_word(0, (uint64_t) new.pid << 32 | new.tid),
			new.cpu + new.time_ns);
	mix = hash_word(mix, (uintptr_t) new.comm);
	hash = hash_finish(hash_word(mix, (uintptr_t) new.exe));

	index_for_each(&profile->context_index, hash, slot) {
		const struct context *old = &profile->contexts[slot->id];

		if (old->pid == new.pid && old->tid == new.tid &&
		    old->cpu == new.cpu && old->comm == new.comm &&
		    old->exe == new.exe && old->cgroup == new.cgroup &&
		    old->container == new.container &&
		    old->state == new.state &&
		    old->stack_end == new.stack_end &&
		    old->time_ns == new.time_ns && old->span_ns == new.span_ns)
			return slot->id;
	}
	index_add(&profile->context_index, hash, profile->nr_contexts);
	*ARRAY_APPEND(profile->contexts, profile->nr_contexts) = new;
	return profile->nr_contexts - 1;
}

static uint32_t hash_place(uint32_t mapping, uint64_t offset)
{
	return hash_finish(hash_word(hash_word(0, mapping), offset));
}

uint32_t profile_find_function(const struct profile *profile, uint32_t mapping,
			       uint64_t start, const char *system_name)
{
	uint32_t hash = hash_place(mapping, hash_string(start, system_name));

	index_for_each(&profile->function_index, hash, slot) {
		const struct function *old = &profile->functions[slot->id];

		if (old->mapping == mapping && old->start == start &&
		    !strcmp(old->system_name, system_name))
			return slot->id;
	}
	return PROFILE_NONE;
}

uint32_t profile_add_function(struct profile *profile,
			      const struct function *function)
{
	struct function new = *function;
	uint32_t id = profile_find_function(profile, new.mapping, new.start,
					    new.system_name);

	if (id != PROFILE_NONE)
		return id;
	new.system_name = intern(&profile->names, new.system_name);
	new.name = function->name == function->system_name ?
			   new.system_name :
			   intern(&profile->names, new.name);
	index_add(&profile->function_index,
		  hash_place(new.mapping,
			     hash_string(new.start, new.system_name)),
		  profile->nr_functions);
	*ARRAY_APPEND(profile->functions, profile->nr_functions) = new;
	return profile->nr_functions - 1;
}

static uint32_t append_location(struct profile *profile, uint32_t hash,
				struct location location)
{
	index_add(&profile->location_index, hash, profile->nr_locations);
	*ARRAY_APPEND(profile->locations, profile->nr_locations) = location;
	return profile->nr_locations - 1;
}

uint32_t profile_add_location(struct profile *profile, uint32_t mapping,
			      uint64_t offset)
{
	uint32_t hash = hash_place(mapping, offset);

	index_for_each(&profile->location_index, hash, slot) {
		const struct location *old = &profile->locations[slot->id];

		if (old->offset == offset && old->mapping == mapping)
			return slot->id;
	}
	return append_location(profile, hash,
			       (struct location){ offset, mapping,
						  PROFILE_NONE });
}

uint32_t profile_add_named_location(struct profile *profile,
				    const struct location *new)
{
	uint32_t hash = hash_place(new->mapping, new->offset);

	index_for_each(&profile->location_index, hash, slot) {
		const struct location *old = &profile->locations[slot->id];

		if (old->offset == new->offset &&
		    old->mapping == new->mapping &&
		    old->function == new->function)
			return slot->id;
	}
	return append_location(profile, hash, *new);
}

void profile_expect_location(const struct profile *profile, uint32_t mapping,
			     uint64_t offset)
{
	index_prefetch(&profile->location_index, hash_place(mapping, offset));
}

static bool has_frames(const struct profile *profile,
		       const struct sample *sample, const uint32_t *frames,
		       unsigned int depth)
{
	const uint32_t *own = profile_frames(profile, sample);

	if (sample->depth != depth)
		return false;
	while (depth--)
		if (own[depth] != frames[depth])
			return false;
	return true;
}

void profile_add_sample(struct profile *profile, uint32_t event,
			uint32_t context, const uint32_t *frames,
			unsigned int depth, uint64_t count)
{
	uint64_t mix = hash_word(0, (uint64_t)context << 16 | event);
	uint32_t hash;

	for (unsigned int i = 0; i < depth; i++)
		mix = hash_word(mix, frames[i]);
	hash = hash_finish(mix);
	profile->events[event].samples += count;

	index_for_each(&profile->sample_index, hash, slot) {
		struct sample *old = &profile->samples[slot->id];

		if (old->context == context && old->event == event &&
		    has_frames(profile, old, frames, depth)) {
			old->count += count;
			return;
		}
	}
	if (profile->nr_frames > UINT32_MAX - depth)
		die("a profile cannot hold over 2^32 frames");
	index_add(&profile->sample_index, hash, profile->nr_samples);
	*ARRAY_APPEND(profile->samples, profile->nr_samples) = (struct sample){
		.count = count,
		.context = context,
		.stack = profile->nr_frames,
		.depth = depth,
		.event = event,
	};
	for (unsigned int i = 0; i < depth; i++)
		*ARRAY_APPEND(profile->frames, profile->nr_frames) = frames[i];
}

uint64_t profile_samples(const struct profile *profile)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < profile->nr_events; i++)
		sum += profile->events[i].samples;
	return sum;
}

uint64_t profile_lost(const struct profile *profile)
{
	uint64_t sum = 0;

	for (int i = 0; i <= TALLY_LOST_OTHER; i++)
		sum += profile->tally[i];
	return sum;
}

const char *mapping_name(const struct mapping *mapping)
{
	const char *slash = strrchr(mapping->path, '/');

	return slash && slash[1] ? slash + 1 : mapping->path;
}

const char *location_name(const struct profile *profile, uint32_t location,
			  char buffer[LOCATION_NAME_SIZE])
{
	const struct location *place = &profile->locations[location];

	if (place->function != PROFILE_NONE)
		return profile->functions[place->function].name;
	snprintf(buffer, LOCATION_NAME_SIZE, "0x%" PRIx64, place->offset);
	return buffer;
}

bool function_is(const struct function *function, const char *symbol)
{
	size_t length = strlen(symbol);

	if (!strcmp(function->system_name, symbol))
		return true;
	return !strncmp(function->name, symbol, length) &&
	       (!function->name[length] || function->name[length] == '(');
}
