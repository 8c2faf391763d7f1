// SPDX-License-Identifier: GPL-2.0
/*
 * Between them, viewers and servers need: one gzip member; IDs that run from 1;
 * a line in every location; valid UTF-8; and no '-' or ':' in a type's name.
 */
#include <ctype.h>
#include <inttypes.h>
#include <zlib.h>

#include "lib/analysis/pprof_export.h"
#include "lib/analysis/pprof_layout.h"
#include "lib/base/escape.h"
#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/pprof/recording_format.h"
#include "portable.pb-c.h"

/* A new message at the end of @array, which free_unpacked() will free. */
#define APPEND_MESSAGE(array, count, initial) \
	(*ARRAY_APPEND(array, count) = copy_of(&(initial), sizeof(initial)))

static const Portable__ValueType empty_type = PORTABLE__VALUE_TYPE__INIT;
static const Portable__Sample empty_sample = PORTABLE__SAMPLE__INIT;
static const Portable__Label empty_label = PORTABLE__LABEL__INIT;
static const Portable__Mapping empty_mapping = PORTABLE__MAPPING__INIT;
static const Portable__Location empty_location = PORTABLE__LOCATION__INIT;
static const Portable__Line empty_line = PORTABLE__LINE__INIT;
static const Portable__Function empty_function = PORTABLE__FUNCTION__INIT;

struct writer {
	const struct pprof_export *export;
	const struct profile *profile;
	Portable__Profile *file;
	struct strtab strings;
	struct index functions;
	struct pprof_layout layout;
	uint32_t *location_ids; /* for each of the profile's; 0 if not used */
};

static void *copy_of(const void *message, size_t size)
{
	return memcpy(xmalloc(size), message, size);
}

static int64_t add_string(struct writer *writer, const char *text)
{
	return strtab_add(&writer->strings, escape(text));
}

static Portable__ValueType value_type(struct writer *writer, const char *name,
				      const char *unit)
{
	Portable__ValueType type = empty_type;

	type.type = add_string(writer, name);
	type.unit = add_string(writer, unit);
	return type;
}

/* Servers know a profile of time by the name "cpu" or "wall". */
static char *type_name(const struct event *event)
{
	char *name = xstrdup(*event->name ? event->name : "events");

	if (event->clock && event->period && strstr(name, "-clock"))
		strcpy(name, strncmp(name, "wall", 4) ? "cpu" : "wall");
	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c))
			*c = '_';
	return name;
}

/* As Go has it: samples, and then what they stand for. */
static void put_types(struct writer *writer, const struct event *event)
{
	Portable__Profile *file = writer->file;
	char *name = type_name(event);
	bool timed = event->clock && event->period;
	Portable__ValueType samples = value_type(writer, "samples", "count");
	Portable__ValueType type =
		value_type(writer, name, timed ? "nanoseconds" : "count");

	if (event->period && type.type != samples.type)
		APPEND_MESSAGE(file->sample_types, file->n_sample_types,
			       samples);
	APPEND_MESSAGE(file->sample_types, file->n_sample_types, type);
	file->period_type = copy_of(&type, sizeof(type));
	file->period = file->n_sample_types > 1 ? event->period : 1;
	free(name);
}

static void put_heading(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	Portable__Profile *file = writer->file;
	char *lost = xasprintf("%" PRIu64 " samples were lost",
			       profile_lost(profile));

	add_string(writer, "");
	put_types(writer, &profile->events[writer->export->event]);
	file->start_ns = profile->start_ns;
	file->duration_ns = profile->tally[TALLY_DURATION_NS];
	if (profile_lost(profile))
		*ARRAY_APPEND(file->comments, file->n_comments) =
			add_string(writer, lost);
	free(lost);
}

static uint64_t add_function(struct writer *writer, const char *name,
			     const char *system_name,
			     const struct source_place *place)
{
	Portable__Profile *file = writer->file;
	Portable__Function new = empty_function;
	uint32_t hash;

	new.name = add_string(writer, name);
	new.system_name = add_string(writer, system_name);
	new.file = add_string(writer, place->file);
	new.first_line = place->first_line;
	hash = hash_finish(hash_word(hash_word(0, new.system_name), new.file));
	index_for_each(&writer->functions, hash, slot) {
		const Portable__Function *old = file->functions[slot->id];

		if (old->name == new.name && old->file == new.file &&
		    old->system_name == new.system_name)
			return old->id;
	}
	index_add(&writer->functions, hash, file->n_functions);
	new.id = file->n_functions + 1;
	APPEND_MESSAGE(file->functions, file->n_functions, new);
	return new.id;
}

static void put_line(struct writer *writer, Portable__Location *entry,
		     const char *name, const char *system_name,
		     const struct source_place *place)
{
	Portable__Line line = empty_line;

	line.function_id = add_function(writer, name, system_name, place);
	line.line = place->line;
	APPEND_MESSAGE(entry->lines, entry->n_lines, line);
}

/* speedscope drops a frame with no line, so it is named as in a flame graph. */
static void put_nameless(struct writer *writer, Portable__Location *entry,
			 const struct mapping *mapping)
{
	char *name = mapping_frame_name(mapping);

	put_line(writer, entry, name, name,
		 &(struct source_place){ .file = "" });
	free(name);
}

/* In another tool's profile, each inlined function is a frame already. */
static size_t keep_own_place(struct source_place *places, size_t count,
			     const struct function *function)
{
	for (size_t i = 0; i < count; i++) {
		if (function_is(function, places[i].function)) {
			places[0] = places[i];
			return 1;
		}
	}
	return 0;
}

static void put_lines(struct writer *writer, Portable__Location *entry,
		      const struct location *location, struct lines *lines)
{
	const struct profile *profile = writer->profile;
	struct source_place places[LINES_MAX_FRAMES];
	const struct function *function;
	size_t count;

	if (location->function == PROFILE_NONE) {
		put_nameless(writer, entry,
			     &profile->mappings[location->mapping]);
		return;
	}
	function = &profile->functions[location->function];
	count = lines_at(lines, location->offset, places);
	if (count > 1 && !function->start)
		count = keep_own_place(places, count, function);
	if (!count)
		places[count++] = (struct source_place){ .file = "" };

	for (size_t i = 0; i < count - 1; i++)
		if (*places[i].function)
			put_line(writer, entry, places[i].function,
				 places[i].function, &places[i]);
	put_line(writer, entry, function->name, function->system_name,
		 &places[count - 1]);
}

static const Portable__Mapping *put_mapping(struct writer *writer,
					    const struct mapping *mapping,
					    struct binary *binary,
					    struct address_range range)
{
	Portable__Profile *file = writer->file;
	Portable__Mapping entry = empty_mapping;
	bool found = binary && binary->image && mapping->kind == MAPPING_FILE;

	entry.id = file->n_mappings + 1;
	entry.start = range.start;
	entry.limit = range.limit;
	entry.offset = range.offset;
	entry.path = add_string(writer, found ? binary->image->code.path :
						mapping->path);
	entry.build_id = add_string(writer, mapping->build_id);
	entry.has_functions = true;
	entry.has_filenames = binary && binary_lines(binary);
	entry.has_line_numbers = entry.has_inline_frames = entry.has_filenames;
	return APPEND_MESSAGE(file->mappings, file->n_mappings, entry);
}

static const struct image_extent *segment_at(const struct binary *binary,
					     uint64_t offset)
{
	const struct image_extent *extent = NULL;

	if (binary && binary->image)
		extent = image_extent_at(binary->image, offset);
	return extent && !extent->section ? extent : NULL;
}

/* Writes the first of an image's locations: those in one segment, or in none. */
static size_t put_segment(struct writer *writer, struct binary *binary,
			  const struct sort_key *keys, size_t count)
{
	const struct profile *profile = writer->profile;
	uint32_t id = profile->locations[keys->id].mapping;
	const struct image_extent *extent = segment_at(binary, keys->minor);
	Portable__Profile *file = writer->file;
	const Portable__Mapping *mapping;
	struct address_range range;
	size_t end = 1;

	while (end < count && segment_at(binary, keys[end].minor) == extent)
		end++;
	if (extent)
		range = layout_extent(&writer->layout, extent,
				      id == writer->export->program);
	else
		range = layout_offsets(&writer->layout, &profile->mappings[id],
				       keys->minor, keys[end - 1].minor);
	mapping = put_mapping(writer, &profile->mappings[id], binary, range);

	for (size_t i = 0; i < end; i++) {
		Portable__Location *entry = APPEND_MESSAGE(
			file->locations, file->n_locations, empty_location);

		entry->id = file->n_locations;
		entry->mapping_id = mapping->id;
		/* Names alone have 0, or a server would take them for one place. */
		if (keys[i].minor)
			entry->address =
				keys[i].minor - range.offset + range.start;
		put_lines(writer, entry, &profile->locations[keys[i].id],
			  binary ? binary_lines(binary) : NULL);
		writer->location_ids[keys[i].id] = entry->id;
	}
	return end;
}

static void put_image(struct writer *writer, const struct sort_key *keys,
		      size_t count)
{
	struct binaries *binaries = writer->export->binaries;
	uint32_t id = writer->profile->locations[keys->id].mapping;
	struct binary *binary = binaries ? binaries_get(binaries, id) : NULL;

	for (size_t done = 0; done < count;)
		done += put_segment(writer, binary, keys + done, count - done);
	if (binaries)
		binaries_close(binaries, id);
}

static const struct sample *next_sample(const struct pprof_export *export,
					uint32_t *position)
{
	while (*position < export->count) {
		const struct sample *sample =
			&export->profile->samples[export->first + (*position)++];

		if (sample->event == export->event)
			return sample;
	}
	return NULL;
}

/* An image at a time, the program first, as pprof expects. */
static void put_locations(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	const struct sample *sample;
	struct sort_key *keys;
	size_t count = 0;

	for (uint32_t at = 0; (sample = next_sample(writer->export, &at));)
		for (unsigned int i = 0; i < sample->depth; i++)
			writer->location_ids[profile_frames(profile, sample)[i]] =
				1;
	keys = xcalloc(profile->nr_locations, sizeof(*keys));
	for (uint32_t id = 0; id < profile->nr_locations; id++) {
		const struct location *location = &profile->locations[id];
		bool first = location->mapping == writer->export->program;

		if (writer->location_ids[id])
			keys[count++] = (struct sort_key){
				location->offset,
				first ? 0 : location->mapping + 1, id
			};
	}
	sort_keys(keys, count);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && keys[end].major == keys[start].major)
			end++;
		put_image(writer, keys + start, end - start);
	}
	free(keys);
}

static void put_label(struct writer *writer, Portable__Sample *entry,
		      const char *key, const char *text)
{
	Portable__Label label = empty_label;

	if (!*text || writer->export->unlabelled)
		return;
	label.key = add_string(writer, key);
	label.text = add_string(writer, text);
	APPEND_MESSAGE(entry->labels, entry->n_labels, label);
}

static void put_sample(struct writer *writer, const struct sample *sample)
{
	const struct profile *profile = writer->profile;
	const struct context *context = &profile->contexts[sample->context];
	Portable__Profile *file = writer->file;
	Portable__Sample *entry =
		APPEND_MESSAGE(file->samples, file->n_samples, empty_sample);
	int64_t value;

	entry->n_location_ids = sample->depth;
	entry->location_ids = xcalloc(sample->depth, sizeof(uint64_t));
	for (unsigned int i = 0; i < sample->depth; i++)
		entry->location_ids[i] =
			writer->location_ids[profile_frames(profile, sample)[i]];

	if (file->period < 0 ||
	    __builtin_mul_overflow(sample->count, file->period, &value))
		die("samples times their period are too many for pprof's format");
	if (file->n_sample_types > 1)
		*ARRAY_APPEND(entry->values, entry->n_values) = sample->count;
	*ARRAY_APPEND(entry->values, entry->n_values) = value;

	put_label(writer, entry, "comm", context->comm);
	put_label(writer, entry, "exe", context->exe);
	put_label(writer, entry, writer->export->cgroup_label ?: "cgroup",
		  context->cgroup);
	put_label(writer, entry, "container", context->container);
	put_label(writer, entry, "state", state_names[context->state]);
}

static struct pprof_bytes pack(const Portable__Profile *file)
{
	size_t size = portable__profile__get_packed_size(file);
	z_stream zlib = { .avail_in = size };
	uint8_t *plain, *packed;

	if (size > INT32_MAX)
		die("the profile is over the 2 GiB that pprof's format allows");
	zlib.next_in = plain = xmalloc(size);
	portable__profile__pack(file, plain);
	if (deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
			 GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
		die("out of memory");
	zlib.avail_out = deflateBound(&zlib, size);
	zlib.next_out = packed = xmalloc(zlib.avail_out);
	if (deflate(&zlib, Z_FINISH) != Z_STREAM_END)
		die("cannot compress the profile");
	deflateEnd(&zlib);
	free(plain);
	return (struct pprof_bytes){ packed, zlib.total_out, size };
}

struct pprof_bytes pprof_export(const struct pprof_export *export)
{
	Portable__Profile *file = xmalloc(sizeof(*file));
	struct writer writer = {
		.export = export,
		.profile = export->profile,
		.file = file,
		.location_ids = xcalloc(export->profile->nr_locations,
					sizeof(uint32_t)),
	};
	const struct sample *sample;
	struct pprof_bytes bytes;

	portable__profile__init(file);
	put_heading(&writer);
	put_locations(&writer);
	for (uint32_t at = 0; (sample = next_sample(export, &at));)
		put_sample(&writer, sample);

	file->strings = writer.strings.strings;
	file->n_strings = writer.strings.nr_strings;
	bytes = pack(file);
	file->strings = NULL;
	file->n_strings = 0;

	portable__profile__free_unpacked(file, NULL);
	strtab_free(&writer.strings);
	index_free(&writer.functions);
	free(writer.location_ids);
	return bytes;
}
