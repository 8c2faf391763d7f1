// SPDX-License-Identifier: GPL-2.0
/* Turns the message of any pprof file into a profile. */
#include <ctype.h>

#include "lib/base/escape.h"
#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/pprof/foreign.h"
#include "lib/profile/naming.h"
#include "portable.pb-c.h"

/* Two bytes of a file can stand for a hundred in memory. */
#define MEMORY_LIMIT (1UL << 30)
#define FRAMES_LIMIT (1U << 28)
#define COUNT_LIMIT (INT64_MAX / PROFILE_MAX_EVENTS)

/* Their IDs are any numbers, in any order. */
struct id_table {
	struct sort_key *keys;
	size_t count;
};

/* One of their locations is a frame for each function inlined there. */
struct frame_run {
	uint32_t first, count;
};

/* One of their sample types, as an event. */
struct column {
	size_t position;
	int64_t divisor;
};

struct reader {
	struct profile *profile;
	const Portable__Profile *file;
	const char *problem;

	struct id_table mapping_ids, function_ids, location_ids;
	uint32_t *mappings;
	struct frame_run *runs;
	uint32_t *frames, nr_frames;
	struct column columns[PROFILE_MAX_EVENTS];
};

static void *rationed_alloc(void *left, size_t size)
{
	size_t *room = left, cost = size + 2 * sizeof(size_t);

	if (cost > *room) {
		*room = 0;
		return NULL;
	}
	*room -= cost;
	return malloc(size);
}

static void rationed_free(void *left, void *pointer)
{
	(void)left;
	free(pointer);
}

/* NULL if it is no profile, or if *@room has run out. */
static Portable__Profile *unpack(const void *data, size_t size, size_t *room)
{
	ProtobufCAllocator allocator = { rationed_alloc, rationed_free, room };
	Portable__Profile *file;

	*room = MEMORY_LIMIT;
	file = portable__profile__unpack(&allocator, size, data);
	if (file && (!file->n_strings || *file->strings[0])) {
		portable__profile__free_unpacked(file, NULL);
		return NULL;
	}
	return file;
}

bool foreign_is_pprof(const void *data, size_t size)
{
	size_t room;
	Portable__Profile *file = unpack(data, size, &room);

	portable__profile__free_unpacked(file, NULL);
	return file || !room;
}

static void reject(struct reader *reader, const char *problem)
{
	reader->problem = reader->problem ?: problem;
}

static const char *string_at(struct reader *reader, uint64_t position)
{
	if (position < reader->file->n_strings)
		return reader->file->strings[position];
	reject(reader, "it refers to a string that it does not have");
	return "";
}

static void add_id(struct id_table *table, uint64_t id)
{
	struct sort_key key = { .minor = id, .id = table->count };

	*ARRAY_APPEND(table->keys, table->count) = key;
}

static void sort_ids(struct reader *reader, struct id_table *table)
{
	if (table->count)
		sort_keys(table->keys, table->count);
	for (size_t i = 1; i < table->count; i++)
		if (table->keys[i].minor == table->keys[i - 1].minor)
			reject(reader, "it uses an ID twice");
}

static int compare_id(const void *id, const void *key)
{
	return COMPARE(*(const uint64_t *)id,
		       ((const struct sort_key *)key)->minor);
}

/* The position in the file of the thing with this ID, or PROFILE_NONE. */
static uint32_t find_id(struct reader *reader, const struct id_table *table,
			uint64_t id)
{
	const struct sort_key *key = NULL;

	if (table->count)
		key = bsearch(&id, table->keys, table->count, sizeof(*key),
			      compare_id);
	if (key)
		return key->id;
	reject(reader, "it refers to an ID that it does not define");
	return PROFILE_NONE;
}

static void index_ids(struct reader *reader)
{
	const Portable__Profile *file = reader->file;

	for (size_t i = 0; i < file->n_mappings; i++)
		add_id(&reader->mapping_ids, file->mappings[i]->id);
	for (size_t i = 0; i < file->n_functions; i++)
		add_id(&reader->function_ids, file->functions[i]->id);
	for (size_t i = 0; i < file->n_locations; i++)
		add_id(&reader->location_ids, file->locations[i]->id);
	sort_ids(reader, &reader->mapping_ids);
	sort_ids(reader, &reader->function_ids);
	sort_ids(reader, &reader->location_ids);
}

static bool has_type(struct reader *reader, const Portable__ValueType *type,
		     const char *name, const char *unit)
{
	return type &&
	       (!name || !strcmp(string_at(reader, type->type), name)) &&
	       !strcmp(string_at(reader, type->unit), unit);
}

/* Is each value in the column a number of periods? */
static bool counts_periods(struct reader *reader, size_t column)
{
	const Portable__Profile *file = reader->file;
	const Portable__ValueType *type = file->sample_types[column];

	if (file->period <= 0 ||
	    !has_type(reader, file->period_type, string_at(reader, type->type),
		      string_at(reader, type->unit)))
		return false;
	for (size_t i = 0; i < file->n_samples; i++)
		if (file->samples[i]->values[column] % file->period)
			return false;
	return true;
}

/* Go's CPU profile says everything twice: in samples, and in nanoseconds. */
static bool repeats_next(struct reader *reader, size_t column)
{
	const Portable__Profile *file = reader->file;

	if (column + 1 == file->n_sample_types ||
	    !has_type(reader, file->sample_types[column], "samples", "count") ||
	    !counts_periods(reader, column + 1))
		return false;
	for (size_t i = 0; i < file->n_samples; i++)
		if (file->samples[i]->values[column] !=
		    file->samples[i]->values[column + 1] / file->period)
			return false;
	return true;
}

static void add_event(struct reader *reader, size_t position, FILE *units)
{
	const Portable__ValueType *type = reader->file->sample_types[position];
	const char *unit = string_at(reader, type->unit);
	bool periodic = counts_periods(reader, position);
	char *name = xstrndup(string_at(reader, type->type), EVENT_NAME_LIMIT);
	struct event event = {
		.name = name,
		.clock = !strcmp(unit, "nanoseconds"),
	};
	uint32_t id;

	event.period = periodic ? reader->file->period : event.clock;
	id = profile_add_event(reader->profile, &event);
	reader->columns[id].position = position;
	reader->columns[id].divisor = event.period ?: 1;
	if (!periodic && strcmp(unit, "count") != 0)
		fprintf(units, "%s%s counts %.200s", ftell(units) ? ", " : "",
			name, unit);
	free(name);
}

/* The one that pprof shows unless told otherwise goes first. */
static void read_events(struct reader *reader)
{
	const Portable__Profile *file = reader->file;
	size_t first = file->n_sample_types - 1, size;
	char *text;
	FILE *units = xopen_memstream(&text, &size);

	for (size_t i = 0; i < file->n_sample_types; i++)
		if (file->default_sample_type &&
		    file->sample_types[i]->type == file->default_sample_type)
			first = repeats_next(reader, i) ? i + 1 : i;
	add_event(reader, first, units);
	for (size_t i = 0; i < file->n_sample_types; i++)
		if (i != first && !repeats_next(reader, i))
			add_event(reader, i, units);
	xclose_memstream(units);
	profile_set_info(reader->profile, INFO_SOURCE, "a pprof file");
	profile_set_info(reader->profile, INFO_LOSSES, "unknown");
	if (size)
		profile_set_info(reader->profile, INFO_REASON, text);
	free(text);
}

static enum mapping_kind kind_of(const char *path)
{
	static const char *const user_areas[] = {
		"[anon", "[heap", "[stack",   "[unknown",
		"[vvar", "[vsys", "[vectors", "[uprobes",
	};

	if (*path == '/')
		return MAPPING_FILE;
	if (!strcmp(path, "[kernel]"))
		return MAPPING_KERNEL;
	if (!strcmp(path, "[vdso]"))
		return MAPPING_VDSO;
	for (size_t i = 0; i < ARRAY_SIZE(user_areas); i++)
		if (!strncmp(path, user_areas[i], strlen(user_areas[i])))
			return MAPPING_ANON;
	/* What other tools' kernel addresses count from is not known. */
	return *path == '[' ? MAPPING_KERNEL_ANON : MAPPING_ANON;
}

static uint32_t read_mapping(struct reader *reader,
			     const Portable__Mapping *entry)
{
	const char *path = string_at(reader, entry->path);
	char *build_id = xstrdup(string_at(reader, entry->build_id));
	struct mapping mapping = { .kind = kind_of(path),
				   .path = *path ? path : "[unknown]" };
	uint32_t id;

	for (char *c = build_id; *c; c++)
		*c = tolower((unsigned char)*c);
	if (!build_id[strspn(build_id, "0123456789abcdef")])
		mapping.build_id = build_id;
	id = profile_add_mapping(reader->profile, &mapping);
	free(build_id);
	return id;
}

static uint32_t unknown_image(struct profile *profile)
{
	return profile_add_mapping(profile,
				   &(struct mapping){ MAPPING_ANON,
						      .path = "[unknown]" });
}

static uint32_t read_function(struct reader *reader, uint64_t function_id,
			      uint32_t mapping)
{
	struct function function = { .mapping = mapping };
	const Portable__Function *entry;
	char *plain = NULL;
	uint32_t id;

	id = function_id ? find_id(reader, &reader->function_ids, function_id) :
			   PROFILE_NONE;
	if (id == PROFILE_NONE)
		return id;
	entry = reader->file->functions[id];
	function.name = string_at(reader, entry->name ?: entry->system_name);
	function.system_name =
		string_at(reader, entry->system_name ?: entry->name);
	if (!*function.name)
		return PROFILE_NONE;
	id = profile_find_function(reader->profile, mapping, 0,
				   function.system_name);
	if (id != PROFILE_NONE)
		return id;

	plain = demangle(function.name);
	function.name = plain ?: function.name;
	id = profile_add_function(reader->profile, &function);
	free(plain);
	return id;
}

static struct frame_run read_location(struct reader *reader,
				      const Portable__Location *entry)
{
	struct frame_run run = { reader->nr_frames, entry->n_lines ?: 1 };
	struct location location = { entry->address, .function = PROFILE_NONE };
	uint32_t at = PROFILE_NONE;

	if (entry->mapping_id)
		at = find_id(reader, &reader->mapping_ids, entry->mapping_id);
	if (at == PROFILE_NONE) {
		location.mapping = unknown_image(reader->profile);
	} else {
		const Portable__Mapping *mapping = reader->file->mappings[at];

		location.mapping = reader->mappings[at];
		if (entry->address >= mapping->start)
			location.offset += mapping->offset - mapping->start;
	}
	for (uint32_t i = 0; i < run.count; i++) {
		if (entry->n_lines)
			location.function = read_function(
				reader, entry->lines[i]->function_id,
				location.mapping);
		*ARRAY_APPEND(reader->frames, reader->nr_frames) =
			profile_add_named_location(reader->profile, &location);
	}
	return run;
}

static enum thread_state state_named(const char *name)
{
	for (int state = 0; state < NR_THREAD_STATES; state++)
		if (!strcmp(name, state_names[state]))
			return state;
	return STATE_UNKNOWN;
}

static void read_label(struct reader *reader, const Portable__Label *label,
		       struct context *context)
{
	const char *key = string_at(reader, label->key);
	const char *text = string_at(reader, label->text);
	uint64_t number = label->number;

	if ((*text && !parse_u64(text, 10, &number)) || number > PROFILE_NONE)
		number = PROFILE_NONE;
	if (!strcmp(key, "pid"))
		context->pid = number;
	else if (!strcmp(key, "tid"))
		context->tid = number;
	else if (!strcmp(key, "cpu"))
		context->cpu = number;
	else if (!strcmp(key, "comm"))
		context->comm = text;
	else if (!strcmp(key, "exe"))
		context->exe = text;
	else if (!strcmp(key, "cgroup"))
		context->cgroup = text;
	else if (!strcmp(key, "container"))
		context->container = text;
	else if (!strcmp(key, "state"))
		context->state = state_named(text);
}

/* Returns the depth, which is one too many if the stack was cut. */
static unsigned int read_stack(struct reader *reader,
			       const Portable__Sample *sample, uint32_t *frames)
{
	struct profile *profile = reader->profile;
	unsigned int depth = 0;

	for (size_t i = 0; i < sample->n_location_ids; i++) {
		uint32_t at = find_id(reader, &reader->location_ids,
				      sample->location_ids[i]);

		for (uint32_t j = 0;
		     at != PROFILE_NONE && j < reader->runs[at].count; j++) {
			if (depth == PROFILE_MAX_DEPTH)
				return depth + 1;
			frames[depth++] =
				reader->frames[reader->runs[at].first + j];
		}
	}
	if (!depth)
		frames[depth++] = profile_add_location(
			profile, unknown_image(profile), 0);
	return depth;
}

static void read_sample(struct reader *reader, const Portable__Sample *sample)
{
	struct profile *profile = reader->profile;
	struct context context = CONTEXT_UNKNOWN;
	uint32_t frames[PROFILE_MAX_DEPTH], context_id;
	unsigned int depth = read_stack(reader, sample, frames);
	bool cut = depth > PROFILE_MAX_DEPTH;

	for (size_t i = 0; i < sample->n_labels; i++)
		read_label(reader, sample->labels[i], &context);
	context_id = profile_add_context(profile, &context);

	for (uint32_t i = 0; i < profile->nr_events; i++) {
		const struct column *column = &reader->columns[i];
		int64_t count =
			sample->values[column->position] / column->divisor;

		if (count < 0)
			reject(reader,
			       "it has negative values, as a difference does; give the two profiles to 'opctl diff'");
		else if ((uint64_t)count >
			 COUNT_LIMIT - profile->events[i].samples)
			reject(reader, "a value is out of range");
		else if (profile->nr_frames > FRAMES_LIMIT)
			reject(reader, "its stacks have over 2^28 frames");
		if (reader->problem || !count)
			continue;
		profile_add_sample(profile, i, context_id, frames, depth - cut,
				   count);
		if (cut && !i)
			profile->tally[TALLY_CUT_STACKS] += count;
	}
}

static void check_shape(struct reader *reader)
{
	const Portable__Profile *file = reader->file;

	if (!file->n_sample_types)
		reject(reader, "it has no sample type");
	if (file->n_sample_types > PROFILE_MAX_EVENTS)
		reject(reader, "it has over 64 sample types");
	for (size_t i = 0; i < file->n_samples; i++)
		if (file->samples[i]->n_values != file->n_sample_types)
			reject(reader,
			       "a sample has the wrong number of values");
}

static void read_message(struct reader *reader)
{
	const Portable__Profile *file = reader->file;
	struct profile *profile = reader->profile;

	check_shape(reader);
	index_ids(reader);
	if (reader->problem)
		return;
	read_events(reader);
	profile->start_ns = file->start_ns > 0 ? file->start_ns : 0;
	if (file->duration_ns > 0)
		profile->tally[TALLY_DURATION_NS] = file->duration_ns;

	reader->mappings = xcalloc(file->n_mappings, sizeof(*reader->mappings));
	for (size_t i = 0; i < file->n_mappings; i++)
		reader->mappings[i] = read_mapping(reader, file->mappings[i]);
	/* By pprof's rule, the first is the program. */
	if (file->n_mappings && profile->mappings[0].kind == MAPPING_FILE)
		profile_set_info(profile, INFO_TARGET,
				 profile->mappings[0].path);
	reader->runs = xcalloc(file->n_locations, sizeof(*reader->runs));
	for (size_t i = 0; i < file->n_locations; i++)
		reader->runs[i] = read_location(reader, file->locations[i]);
	for (size_t i = 0; i < file->n_samples && !reader->problem; i++)
		read_sample(reader, file->samples[i]);
}

enum read_result foreign_read(struct profile *profile, const void *data,
			      size_t size, const char *name, char **error)
{
	size_t room;
	Portable__Profile *file = unpack(data, size, &room);
	struct reader reader = { .profile = profile, .file = file };
	bool ours = file && file->n_nmiprof_headers;

	if (!file && !room)
		fail(error, "%s needs over the limit of %lu MiB to decode",
		     escape(name), MEMORY_LIMIT >> 20);
	else if (!file)
		fail(error,
		     "%s is not an nmiprof recording, nor another pprof file; 'opctl import' converts perf script's text, folded stacks, a stream capture or a saved /proc/profile",
		     escape(name));
	if (!file)
		return READ_FAILED;

	if (!ours)
		read_message(&reader);
	portable__profile__free_unpacked(file, NULL);
	free(reader.mapping_ids.keys);
	free(reader.function_ids.keys);
	free(reader.location_ids.keys);
	free(reader.mappings);
	free(reader.runs);
	free(reader.frames);
	if (!reader.problem)
		return ours ? READ_OTHER_KIND : READ_DONE;
	fail(error, "cannot read the pprof file %s: %s", escape(name),
	     reader.problem);
	return READ_FAILED;
}
