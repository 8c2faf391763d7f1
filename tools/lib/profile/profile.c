// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/util.h"
#include "lib/profile/profile.h"

const char *const state_names[NR_THREAD_STATES] = {
	[STATE_UNKNOWN] = "",
	[STATE_RUNNING] = "running",
	[STATE_RUNNABLE] = "runnable",
	[STATE_BLOCKED] = "blocked",
};

const char *const stack_end_names[NR_STACK_ENDS] = {
	[STACK_UNKNOWN] = "",
	[STACK_WHOLE] = "whole",
	[STACK_NO_RULE] = "no_rule",
	[STACK_NO_TABLES] = "no_tables",
	[STACK_BAD_RULE] = "bad_rule",
	[STACK_TOO_LARGE] = "too_large",
	[STACK_TOO_DEEP] = "too_deep",
	[STACK_NO_ROOM] = "no_room",
	[STACK_NOT_IN_MEMORY] = "not_in_memory",
	[STACK_NO_MAPPINGS] = "no_mappings",
	[STACK_NO_USER_FRAMES] = "no_user_frames",
	[STACK_SKIDDED] = "skidded",
	[STACK_SHORT_WALK] = "short_walk",
};

static const char *intern(struct strtab *table, const char *text)
{
	return strtab_intern(table, text ? text : "");
}

void profile_clear_samples(struct profile *profile)
{
	profile->nr_samples = 0;
	profile->nr_frames = 0;
	profile->nr_contexts = 0;
	profile->has_stacks = false;
	index_clear(&profile->sample_index);
	index_clear(&profile->stack_index);
	index_clear(&profile->context_index);
}

void profile_forget_samples(struct profile *profile)
{
	profile_clear_samples(profile);
	profile->nr_renamed = 0;
	profile->nr_commands = 0;
	index_clear(&profile->command_index);
	strtab_free(&profile->command_lines);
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
	index_free(&profile->stack_index);
}

void profile_free(struct profile *profile)
{
	profile_seal(profile);
	index_free(&profile->mapping_index);
	index_free(&profile->function_index);
	index_free(&profile->cut_index);
	strtab_free(&profile->strings);
	strtab_free(&profile->names);
	free(profile->mappings);
	free(profile->functions);
	free(profile->locations);
	free(profile->renamed);
	free(profile->contexts);
	free(profile->samples);
	free(profile->frames);
	free(profile->info);
	free(profile->cuts);
	free(profile->commands);
	index_free(&profile->command_index);
	strtab_free(&profile->command_lines);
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

uint32_t profile_find_event(const struct profile *profile, const char *name)
{
	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (!strcmp(profile->events[i].name, name))
			return i;
	return PROFILE_NONE;
}

uint32_t profile_add_event(struct profile *profile, const struct event *event)
{
	struct event *copy;

	if (profile->nr_events == PROFILE_MAX_EVENTS)
		return PROFILE_NONE;
	copy = &profile->events[profile->nr_events];
	*copy = (struct event){ .name = intern(&profile->strings, event->name),
				.period = event->period,
				.hz = event->hz,
				.clock = event->clock };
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
	new.problem = intern(&profile->strings, new.problem);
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

uint64_t context_hash(const struct context *context)
{
	uint64_t mix =
		hash_word(0, (uint64_t)context->pid << 32 | context->tid);

	mix = hash_word(mix, (uint64_t)context->cpu << 16 |
				     context->stack_end << 8 | context->state);
	mix = hash_word(mix, (uintptr_t)context->comm + context->span_ns);
	mix = hash_word(mix, (uintptr_t)context->cgroup);
	return hash_word(mix, (uintptr_t)context->exe);
}

bool contexts_alike(const struct context *a, const struct context *b)
{
	return a->pid == b->pid && a->tid == b->tid && a->cpu == b->cpu &&
	       a->comm == b->comm && a->exe == b->exe &&
	       a->cgroup == b->cgroup && a->container == b->container &&
	       a->state == b->state && a->stack_end == b->stack_end &&
	       a->span_ns == b->span_ns;
}

static uint32_t add_interned_context(struct profile *profile,
				     const struct context *new)
{
	uint32_t hash = hash_finish(hash_word(context_hash(new), new->time_ns));

	index_for_each(&profile->context_index, hash, slot) {
		const struct context *old = &profile->contexts[slot->id];

		if (old->time_ns == new->time_ns && contexts_alike(old, new))
			return slot->id;
	}
	index_add(&profile->context_index, hash, profile->nr_contexts);
	*ARRAY_APPEND(profile->contexts, profile->nr_contexts) = *new;
	return profile->nr_contexts - 1;
}

/* @likely is in @table already, or NULL. */
static inline const char *intern_like(struct strtab *table, const char *text,
				      const char *likely)
{
	return likely && text && !strcmp(text, likely) ? likely :
							 intern(table, text);
}

uint32_t profile_add_context(struct profile *profile,
			     const struct context *context)
{
	static const struct context none;
	const struct context *last =
		profile->nr_contexts ?
			&profile->contexts[profile->nr_contexts - 1] :
			&none;
	struct context new = *context;

	new.comm = intern_like(&profile->names, new.comm, last->comm);
	new.exe = intern_like(&profile->strings, new.exe, last->exe);
	new.cgroup = intern_like(&profile->names, new.cgroup, last->cgroup);
	new.container =
		intern_like(&profile->names, new.container, last->container);
	return add_interned_context(profile, &new);
}

uint32_t profile_add_context_at(struct profile *profile, uint32_t id,
				uint64_t time_ns, uint64_t span_ns)
{
	struct context new = profile->contexts[id];

	new.time_ns = time_ns;
	new.span_ns = span_ns;
	return add_interned_context(profile, &new);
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

static uint64_t hash_frames(const uint32_t *frames, unsigned int depth)
{
	uint64_t mix = hash_word(depth, *frames), pair;

	for (const uint32_t *at = frames + depth % 2; at < frames + depth;
	     at += 2) {
		memcpy(&pair, at, sizeof(pair));
		mix = hash_word(mix, pair);
	}
	return mix;
}

static inline bool has_frames(const struct profile *profile,
			      const struct sample *sample,
			      const uint32_t *frames, unsigned int depth)
{
	const uint32_t *own = profile_frames(profile, sample);

	return sample->depth == depth && *own == *frames &&
	       (depth == 1 || !memcmp(own, frames, depth * sizeof(*frames)));
}

static inline uint32_t append_frames(struct profile *profile,
				     const uint32_t *frames, unsigned int depth)
{
	if (profile->nr_frames > UINT32_MAX - depth)
		die("a profile cannot hold over 2^32 frames");
	memcpy(ARRAY_EXTEND(profile->frames, profile->nr_frames, depth), frames,
	       depth * sizeof(*frames));
	return profile->nr_frames - depth;
}

/* For the next sample.  One stack recurs in many tasks and at many times. */
static uint32_t add_stack(struct profile *profile, uint32_t hash,
			  const uint32_t *frames, unsigned int depth)
{
	if (depth > 1) {
		index_for_each(&profile->stack_index, hash, slot) {
			const struct sample *old = &profile->samples[slot->id];

			if (has_frames(profile, old, frames, depth))
				return old->stack;
		}
		index_add(&profile->stack_index, hash, profile->nr_samples);
		profile->has_stacks = true;
	}
	return append_frames(profile, frames, depth);
}

void profile_replace_stack(struct profile *profile, struct sample *sample,
			   const uint32_t *frames, unsigned int depth)
{
	sample->stack = append_frames(profile, frames, depth);
	sample->depth = depth;
}

void profile_add_sample(struct profile *profile, uint32_t event,
			uint32_t context, const uint32_t *frames,
			unsigned int depth, uint64_t count)
{
	uint64_t mix = hash_frames(frames, depth);
	uint32_t hash, stack;

	hash = hash_finish(hash_word(mix, (uint64_t)context << 16 | event));
	profile->events[event].samples += count;

	index_for_each(&profile->sample_index, hash, slot) {
		struct sample *old = &profile->samples[slot->id];

		if (old->context == context && old->event == event &&
		    has_frames(profile, old, frames, depth)) {
			old->count += count;
			return;
		}
	}
	stack = add_stack(profile, hash_finish(mix), frames, depth);
	index_add(&profile->sample_index, hash, profile->nr_samples);
	*ARRAY_APPEND(profile->samples, profile->nr_samples) = (struct sample){
		.count = count,
		.context = context,
		.stack = stack,
		.depth = depth,
		.event = event,
	};
}

static void count_cut(struct profile *profile, const struct cut *new)
{
	uint32_t hash = hash_place(new->mapping, new->event << 8 | new->cause);

	index_for_each(&profile->cut_index, hash, slot) {
		struct cut *old = &profile->cuts[slot->id];

		if (old->mapping == new->mapping && old->event == new->event &&
		    old->cause == new->cause) {
			old->samples += new->samples;
			return;
		}
	}
	index_add(&profile->cut_index, hash, profile->nr_cuts);
	*ARRAY_APPEND(profile->cuts, profile->nr_cuts) = *new;
}

void profile_count_context(struct profile *profile, uint32_t event,
			   const struct context *context, uint32_t last,
			   unsigned int depth, uint64_t count)
{
	if (context->state)
		profile->events[event].states[context->state] += count;
	if (context->stack_end || depth > 1)
		profile->events[event].stack_ends[context->stack_end] += count;
	if (stack_is_cut(context->stack_end))
		count_cut(profile,
			  &(struct cut){ count, event,
					 profile->locations[last].mapping,
					 context->stack_end });
}

uint64_t profile_samples(const struct profile *profile)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (!event_is_branches(&profile->events[i]))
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

char *mapping_frame_name(const struct mapping *mapping)
{
	const char *image = mapping_name(mapping);

	return xasprintf(*image == '[' ? "%s" : "[%s]", image);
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
