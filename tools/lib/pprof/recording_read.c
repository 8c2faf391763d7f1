// SPDX-License-Identifier: GPL-2.0
/* Adds a recording to a profile.  Nothing in the file is trusted. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <obstack.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/pprof/gzip_reader.h"
#include "lib/pprof/recording_format.h"

#define obstack_chunk_alloc xmalloc
#define obstack_chunk_free free
#define ARENA_CHUNK (64 << 10)

/* Enough locations to cover a wait for memory. */
#define LOOK_AHEAD 8

#define EVENT_NAME_LIMIT 200
/* So that the sum over all events fits in the signed numbers of pprof. */
#define SAMPLES_LIMIT (INT64_MAX / PROFILE_MAX_EVENTS)

/* What the file's IDs, which count from 1, stand for in the profile. */
struct id_map {
	uint32_t *ids;
	uint32_t count;
};

struct reader {
	struct profile *profile;
	const char *name;
	struct recording_filter filter;
	char **error;

	struct obstack arena; /* holds the unpacked member */
	ProtobufCAllocator allocator;

	struct strtab text;
	struct id_map strings, mappings, functions, locations;
	bool has_header;
	uint32_t nr_events;
	uint32_t events[PROFILE_MAX_EVENTS];
	uint64_t earlier_samples[PROFILE_MAX_EVENTS];

	/* The labels of the last sample, as packed, and what they came to. */
	ProtobufCBinaryData labels;
	uint32_t context;

	/*
	 * When only the sampled location is wanted, an array for each event
	 * does the summing, with far fewer misses of the cache than a hash.
	 */
	struct sums {
		uint64_t *counts;
		uint32_t length;
	} sums[PROFILE_MAX_EVENTS];
	uint64_t totals[PROFILE_MAX_EVENTS];

	/* What later members replace, and so is summed only at the end. */
	struct profile latest;
};

/* The macro aligns a pointer by counting from NULL. */
__attribute__((no_sanitize("pointer-overflow"))) static void *
arena_alloc(void *arena, size_t size)
{
	return obstack_alloc((struct obstack *)arena, size);
}

static void arena_free(void *arena, void *pointer)
{
	(void)arena;
	(void)pointer;
}

static bool reject(struct reader *reader, const char *what)
{
	return fail(reader->error, "%s is malformed: %s", escape(reader->name),
		    what);
}

static bool not_a_recording(struct reader *reader, const char *why)
{
	return fail(reader->error, "%s is not an nmiprof recording: %s",
		    escape(reader->name), why);
}

static uint32_t map_id(const struct id_map *map, uint64_t id)
{
	return id - 1 < map->count ? map->ids[id - 1] : PROFILE_NONE;
}

static const char *string_at(const struct reader *reader, uint64_t position)
{
	uint32_t id = map_id(&reader->strings, position + 1);

	return id == PROFILE_NONE ? NULL : reader->text.strings[id];
}

/* The profile's event of this name that the file is not yet using. */
static uint32_t match_event(struct reader *reader, const struct event *event)
{
	struct profile *profile = reader->profile;

	for (uint32_t id = 0; id < profile->nr_events; id++) {
		bool taken = false;

		for (uint32_t i = 0; i < reader->nr_events; i++)
			taken |= reader->events[i] == id;
		if (taken || profile->events[id].clock != event->clock ||
		    strcmp(profile->events[id].name, event->name) != 0)
			continue;
		if (profile->events[id].hz != event->hz)
			profile->events[id].hz = 0;
		return id;
	}
	return profile_add_event(profile, event);
}

static bool read_header(struct reader *reader, const Pprof__Header *header)
{
	if (reader->has_header)
		return fail(
			reader->error,
			"%s has a second header: recordings cannot be joined with cat; use 'opctl merge'",
			escape(reader->name));
	if (header->format != RECORDING_FORMAT)
		return fail(reader->error,
			    "%s is in format %u, and this opctl knows only %u",
			    escape(reader->name), header->format,
			    RECORDING_FORMAT);
	reader->has_header = true;

	for (size_t i = 0; i < header->n_events; i++) {
		const Pprof__Event *entry = header->events[i];
		struct event event = { .name = entry->name,
				       .hz = entry->hz,
				       .clock = entry->clock };
		uint32_t id;

		if (strlen(event.name) > EVENT_NAME_LIMIT)
			return reject(reader, "an event's name is too long");
		id = match_event(reader, &event);
		if (id == PROFILE_NONE)
			return fail(reader->error, "%s: more than %d events",
				    escape(reader->name), PROFILE_MAX_EVENTS);
		reader->earlier_samples[i] =
			reader->profile->events[id].samples;
		reader->totals[i] = reader->earlier_samples[i];
		reader->events[reader->nr_events++] = id;
	}
	return true;
}

static void read_tally(uint64_t *tally, const Pprof__Tally *entry,
		       uint64_t *unknown_losses)
{
	for (int i = 0; i < NR_TALLIES; i++) {
		if (!strcmp(entry->name, tally_names[i])) {
			tally[i] = entry->value;
			return;
		}
	}
	if (!strncmp(entry->name, "lost_", strlen("lost_")))
		*unknown_losses += entry->value;
}

static void read_progress(struct reader *reader, const Pprof__Progress *entry)
{
	struct profile *latest = &reader->latest;
	uint64_t unknown_losses = 0;

	for (size_t i = 0; i < entry->n_info; i++)
		profile_set_info(latest, entry->info[i]->key,
				 entry->info[i]->value);
	if (entry->n_tallies)
		memset(latest->tally, 0, sizeof(latest->tally));
	for (size_t i = 0; i < entry->n_tallies; i++)
		read_tally(latest->tally, entry->tallies[i], &unknown_losses);
	latest->tally[TALLY_LOST_OTHER] += unknown_losses;
	for (size_t i = 0; i < entry->n_periods && i < reader->nr_events; i++)
		latest->events[i].period = entry->periods[i];
	latest->unfinished = !entry->finished;
}

static bool read_mapping(struct reader *reader, const Pprof__Mapping *entry)
{
	struct id_map *map = &reader->mappings;
	struct mapping mapping = {
		.kind = entry->kind,
		.path = string_at(reader, entry->path),
		.build_id = string_at(reader, entry->build_id),
		.mtime = entry->mtime,
		.pid = entry->pid,
		.base = entry->loaded_at,
	};

	if (entry->id != map->count + 1 || entry->kind >= NR_MAPPING_KINDS ||
	    !mapping.path || !mapping.build_id ||
	    mapping.build_id[strspn(mapping.build_id, "0123456789abcdef")])
		return reject(reader, "bad mapping");
	*ARRAY_APPEND(map->ids, map->count) =
		profile_add_mapping(reader->profile, &mapping);
	return true;
}

static bool read_function(struct reader *reader, const Pprof__Function *entry)
{
	struct id_map *map = &reader->functions;
	struct function function = {
		.name = string_at(reader, entry->name),
		.system_name = string_at(reader, entry->system_name ?
							 entry->system_name :
							 entry->name),
		.start = entry->start,
		.mapping = map_id(&reader->mappings, entry->mapping_id),
	};

	if (entry->id != map->count + 1 || !function.name ||
	    !function.system_name || function.mapping == PROFILE_NONE)
		return reject(reader, "bad function");
	*ARRAY_APPEND(map->ids, map->count) =
		profile_add_function(reader->profile, &function);
	return true;
}

static bool read_location(struct reader *reader, const Pprof__Location *entry)
{
	struct id_map *map = &reader->locations;
	struct location location = {
		.offset = entry->offset,
		.mapping = map_id(&reader->mappings, entry->mapping_id),
		.function = PROFILE_NONE,
	};

	if (entry->id != map->count + 1 || location.mapping == PROFILE_NONE)
		return reject(reader, "bad location");
	if (entry->line) {
		location.function =
			map_id(&reader->functions, entry->line->function_id);
		if (location.function == PROFILE_NONE ||
		    reader->profile->functions[location.function].mapping !=
			    location.mapping)
			return reject(reader, "bad function in a location");
	}
	*ARRAY_APPEND(map->ids, map->count) =
		profile_add_named_location(reader->profile, &location);
	return true;
}

static bool read_locations(struct reader *reader, Pprof__Location **entries,
			   size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i + LOOK_AHEAD < count) {
			const Pprof__Location *soon = entries[i + LOOK_AHEAD];

			profile_expect_location(reader->profile,
						map_id(&reader->mappings,
						       soon->mapping_id),
						soon->offset);
		}
		if (!read_location(reader, entries[i]))
			return false;
	}
	return true;
}

static bool read_label(const struct reader *reader, const Pprof__Label *label,
		       struct context *context)
{
	const char *key = string_at(reader, label->key);
	const char *text = string_at(reader, label->text);

	if (!key || !text)
		return false;
	if (!strcmp(key, label_keys[LABEL_PID]))
		context->pid = label->number;
	else if (!strcmp(key, label_keys[LABEL_TID]))
		context->tid = label->number;
	else if (!strcmp(key, label_keys[LABEL_CPU]))
		context->cpu = label->number;
	else if (!strcmp(key, label_keys[LABEL_COMM]))
		context->comm = text;
	else if (!strcmp(key, label_keys[LABEL_EXE]))
		context->exe = text;
	return true;
}

/* PROFILE_NONE if the filter does not want it. */
static uint32_t filter_context(struct reader *reader, struct context *context)
{
	const struct recording_filter *filter = &reader->filter;

	if (filter->wanted && !filter->wanted(context, filter->arg))
		return PROFILE_NONE;
	if (filter->omit & OMIT_PID)
		context->pid = PROFILE_NONE;
	if (filter->omit & OMIT_TID)
		context->tid = PROFILE_NONE;
	if (filter->omit & OMIT_CPU)
		context->cpu = PROFILE_NONE;
	if (filter->omit & OMIT_COMM)
		context->comm = "";
	if (filter->omit & OMIT_EXE)
		context->exe = "";
	return profile_add_context(reader->profile, context);
}

static bool read_labels(struct reader *reader, ProtobufCBinaryData packed)
{
	struct context context = CONTEXT_UNKNOWN;
	Pprof__Sample *sample;

	if (reader->labels.data && reader->labels.len == packed.len &&
	    !memcmp(reader->labels.data, packed.data, packed.len))
		return true;

	sample = pprof__sample__unpack(&reader->allocator, packed.len,
				       packed.data);
	if (!sample || sample->n_location_ids || sample->n_counts)
		return false;
	for (size_t i = 0; i < sample->n_labels; i++)
		if (!read_label(reader, sample->labels[i], &context))
			return false;
	obstack_free(&reader->arena, sample);
	reader->labels = packed;
	reader->context = filter_context(reader, &context);
	return true;
}

static bool take_varint(ProtobufCBinaryData *bytes, uint64_t *value)
{
	*value = 0;
	for (int shift = 0; bytes->len && shift < 64; shift += 7) {
		uint8_t byte = *bytes->data++;

		bytes->len--;
		*value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

/* Takes a packed array off the front of @bytes.  Returns its length, or 0. */
static size_t take_array(ProtobufCBinaryData *bytes, uint64_t tag,
			 uint64_t *values, size_t room)
{
	ProtobufCBinaryData array;
	uint64_t word;
	size_t count = 0;

	if (!take_varint(bytes, &word) || word != tag ||
	    !take_varint(bytes, &word) || word > bytes->len)
		return 0;
	array = (ProtobufCBinaryData){ word, bytes->data };
	bytes->data += word;
	bytes->len -= word;
	while (array.len)
		if (count == room || !take_varint(&array, &values[count++]))
			return 0;
	return count;
}

static void add_to_sums(struct sums *sums, uint64_t id, uint64_t count)
{
	while (sums->length < id)
		ARRAY_APPEND(sums->counts, sums->length);
	sums->counts[id - 1] += count;
}

static void empty_sums(struct reader *reader, uint32_t i)
{
	struct profile *profile = reader->profile;
	const struct sums *sums = &reader->sums[i];
	uint32_t context;

	if (!sums->length)
		return;
	context = profile_add_context(profile, &CONTEXT_UNKNOWN);
	for (uint32_t at = 0; at < sums->length; at++)
		if (sums->counts[at])
			profile_add_sample(profile, reader->events[i], context,
					   &reader->locations.ids[at], 1,
					   sums->counts[at]);
	free(sums->counts);
}

/*
 * Unpacking every sample with its labels would be most of a report's time.  So
 * the two arrays are taken off the front here, and protobuf-c gets the rest
 * only when it differs from the last sample's.
 */
static bool read_sample(struct reader *reader, ProtobufCBinaryData bytes)
{
	uint64_t ids[PROFILE_MAX_DEPTH], counts[PROFILE_MAX_EVENTS];
	uint32_t frames[PROFILE_MAX_DEPTH];
	bool summed = reader->filter.omit == (OMIT_CONTEXT | OMIT_CALLERS);
	size_t depth, nr_counts;

	depth = take_array(&bytes, TAG_LOCATION_IDS, ids, ARRAY_SIZE(ids));
	nr_counts = take_array(&bytes, TAG_COUNTS, counts, ARRAY_SIZE(counts));
	if (!depth || !nr_counts || nr_counts != reader->nr_events ||
	    !read_labels(reader, bytes))
		return reject(reader, "bad sample");
	if (reader->context == PROFILE_NONE)
		return true;

	if (reader->filter.omit & OMIT_CALLERS)
		depth = 1;
	for (size_t i = 0; i < depth; i++) {
		if (ids[i] - 1 >= reader->locations.count)
			return reject(reader, "bad location in a sample");
		if (!summed)
			frames[i] = reader->locations.ids[ids[i] - 1];
	}
	for (size_t i = 0; i < nr_counts; i++) {
		if (counts[i] > SAMPLES_LIMIT - reader->totals[i])
			return reject(reader, "a count is out of range");
		reader->totals[i] += counts[i];
		if (!counts[i])
			continue;
		if (summed)
			add_to_sums(&reader->sums[i], ids[0], counts[i]);
		else
			profile_add_sample(reader->profile, reader->events[i],
					   reader->context, frames, depth,
					   counts[i]);
	}
	return true;
}

static bool read_message(struct reader *reader, const Pprof__Profile *message)
{
	struct id_map *strings = &reader->strings;
	bool ok = true;

	for (size_t i = 0; i < message->n_headers; i++)
		if (!read_header(reader, message->headers[i]))
			return false;
	if (!reader->has_header)
		return not_a_recording(reader, "it has no header of ours");
	if (message->start_ns)
		reader->latest.start_ns = message->start_ns;

	for (size_t i = 0; i < message->n_strings; i++)
		*ARRAY_APPEND(strings->ids, strings->count) =
			strtab_add(&reader->text, message->strings[i]);
	for (size_t i = 0; ok && i < message->n_mappings; i++)
		ok = read_mapping(reader, message->mappings[i]);
	for (size_t i = 0; ok && i < message->n_functions; i++)
		ok = read_function(reader, message->functions[i]);
	ok = ok &&
	     read_locations(reader, message->locations, message->n_locations);
	for (size_t i = 0; ok && i < message->n_samples; i++)
		ok = read_sample(reader, message->samples[i]);
	for (size_t i = 0; i < message->n_progress; i++)
		read_progress(reader, message->progress[i]);
	return ok;
}

static bool read_member(struct reader *reader,
			const struct gzip_reader *members)
{
	const Pprof__Profile *message;
	bool ok;

	obstack_begin(&reader->arena, ARENA_CHUNK);
	reader->labels.data = NULL;
	message = pprof__profile__unpack(&reader->allocator, members->size,
					 members->data);
	if (message)
		ok = read_message(reader, message);
	else if (reader->has_header)
		ok = reject(reader, "a member is not a protocol buffer");
	else
		ok = not_a_recording(reader, "it is not in pprof's format");
	obstack_free(&reader->arena, NULL);
	return ok;
}

static bool explain_end(struct reader *reader, enum member_status status,
			uint64_t offset)
{
	const char *name = escape(reader->name);
	double seconds = reader->latest.tally[TALLY_DURATION_NS] / 1e9;

	if (status == MEMBER_UNREADABLE)
		return fail(reader->error, "cannot read %s: %m", name);
	if (status == MEMBER_TOO_LARGE)
		return fail(reader->error,
			    "%s: the member at byte %" PRIu64
			    " unpacks to more than the limit of %d MiB",
			    name, offset, MEMBER_LIMIT >> 20);
	if (!reader->has_header && status == MEMBER_NONE)
		return fail(reader->error, "%s is empty", name);
	if (!reader->has_header && status == MEMBER_TORN)
		return fail(reader->error,
			    "%s ends within its header, so it holds no samples",
			    name);
	if (!reader->has_header)
		return not_a_recording(
			reader,
			"it is not whole gzip data ('opctl import' converts a stream capture or a saved /proc/profile)");

	if (status != MEMBER_NONE) {
		reader->latest.unfinished = true;
		warnx("%s is %s after byte %" PRIu64
		      "; using the %.1f s before that",
		      name, status == MEMBER_TORN ? "cut short" : "damaged",
		      offset, seconds);
	} else if (reader->latest.unfinished && !reader->filter.growing) {
		warnx("%s ends at byte %" PRIu64
		      ", after %.1f s: its recorder is still running or was cut off",
		      name, offset, seconds);
	}
	return true;
}

/* The mean of the two periods by samples, which keeps the sum of events. */
static void sum_period(struct reader *reader, uint32_t i)
{
	struct event *event = &reader->profile->events[reader->events[i]];
	double old = event->period, now = reader->latest.events[i].period;
	double earlier = reader->earlier_samples[i], all = event->samples;

	if (!earlier) {
		event->period = reader->latest.events[i].period;
	} else if (all > earlier && old != now) {
		double mean = (old * earlier + now * (all - earlier)) / all;

		if (old > 1.05 * now || now > 1.05 * old)
			warnx("%s sampled %s at another period; shares are of samples, whatever their period",
			      escape(reader->name), escape(event->name));
		event->period = old && now && mean < 0x1p63 ? mean + 0.5 : 0;
	}
}

static void sum_latest(struct reader *reader)
{
	const struct profile *latest = &reader->latest;
	struct profile *profile = reader->profile;

	for (uint32_t i = 0; i < reader->nr_events; i++)
		sum_period(reader, i);
	for (int i = 0; i < NR_TALLIES; i++)
		profile->tally[i] += latest->tally[i];
	for (uint32_t i = 0; i < latest->nr_info; i++) {
		const struct info *info = &latest->info[i];
		const char *old = profile_info(profile, info->key);

		if (!old)
			profile_set_info(profile, info->key, info->value);
		else if (strcmp(old, info->value) != 0)
			profile_set_info(profile, info->key, INFO_VARIOUS);
	}
	if (!profile->start_ns ||
	    (latest->start_ns && latest->start_ns < profile->start_ns))
		profile->start_ns = latest->start_ns;
	profile->unfinished |= latest->unfinished;
}

bool recording_read(struct profile *profile, int fd, const char *name,
		    const struct recording_filter *filter, char **error)
{
	struct gzip_reader *members = gzip_reader_open(fd);
	struct reader reader = {
		.profile = profile,
		.name = name,
		.error = error,
		.allocator = { arena_alloc, arena_free, &reader.arena },
		.latest.unfinished = true,
	};
	enum member_status status = MEMBER_NONE;
	bool ok = true;

	if (filter)
		reader.filter = *filter;
	while (ok && (status = gzip_reader_next(members)) == MEMBER_WHOLE)
		ok = read_member(&reader, members);
	ok = ok && explain_end(&reader, status, members->end);
	gzip_reader_close(members);
	strtab_free(&reader.text);
	free(reader.strings.ids);
	free(reader.mappings.ids);
	free(reader.functions.ids);

	for (uint32_t i = 0; i < reader.nr_events; i++)
		empty_sums(&reader, i);
	free(reader.locations.ids);
	if (ok)
		sum_latest(&reader);
	profile_free(&reader.latest);
	return ok;
}

void recording_load(struct profile *profile, const char *path,
		    const struct recording_filter *filter)
{
	bool piped = !strcmp(path, "-");
	int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	char *error;

	if (fd < 0 && errno == ENOENT && !strcmp(path, RECORDING_DEFAULT_PATH))
		die("there is no %s here: run 'opctl record' first, or name a file with -i",
		    path);
	if (fd < 0)
		die_errno("cannot open %s", escape(path));
	if (isatty(fd))
		die("will not read a recording from a terminal");
	if (!recording_read(profile, fd, piped ? "standard input" : path,
			    filter, &error))
		die("%s", error);
	if (!piped)
		close(fd);
}
