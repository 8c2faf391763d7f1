// SPDX-License-Identifier: GPL-2.0
/*
 * Appends to a recording.  Protocol buffers merge when joined, so the file is a
 * run of small Profile messages, each thing defined before its first use, and a
 * gzip member may end between any two of them.
 */
#include <errno.h>
#include <string.h>

#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/pprof/gzip_writer.h"
#include "lib/pprof/recording_format.h"

/* These keep a message far under MEMBER_LIMIT. */
#define STRING_LIMIT (32 << 10)
#define BATCH 128

/* With more locations or names than this in memory, all are forgotten. */
#define REMEMBER_LOCATIONS (1 << 21)
#define REMEMBER_NAMES (1 << 19)

/* Three tags and lengths, and a varint for each number. */
#define VARINT_ROOM 10
#define SAMPLE_ROOM(depth) (VARINT_ROOM * (3 + (depth) + PROFILE_MAX_EVENTS))
#define LABELS_ROOM (NR_LABELS * (2 + 4 * 11))

const char *const label_keys[NR_LABELS] = {
	[LABEL_PID] = "pid",   [LABEL_TID] = "tid", [LABEL_CPU] = "cpu",
	[LABEL_COMM] = "comm", [LABEL_EXE] = "exe",
};

const char *const tally_names[NR_TALLIES] = {
	[TALLY_LOST_CPU_BUFFER] = "lost_cpu_buffer",
	[TALLY_LOST_EVENT_BUFFER] = "lost_event_buffer",
	[TALLY_LOST_NO_MM] = "lost_no_mm",
	[TALLY_LOST_NO_MAPPING] = "lost_no_mapping",
	[TALLY_LOST_THROTTLED] = "lost_throttled",
	[TALLY_LOST_OVERRUN] = "lost_overrun",
	[TALLY_LOST_OTHER] = "lost_other",
	[TALLY_CUT_STACKS] = "cut_stacks",
	[TALLY_LATE] = "late",
	[TALLY_DURATION_NS] = "duration_ns",
	[TALLY_BUSY_NS] = "busy_ns",
	[TALLY_IDLE_NS] = "idle_ns",
};

struct recording_writer {
	struct profile *profile;
	struct gzip_writer out;

	/* How many of each the file holds. */
	uint64_t nr_strings, nr_functions, nr_locations;
	uint32_t nr_mappings;

	/* The file's IDs for what the profile holds. */
	uint64_t *location_ids;
	uint32_t nr_location_ids;
	uint64_t functions_forgotten;
	struct strtab strings; /* all but the names of functions */
	uint64_t *string_ids;
	uint64_t label_key_ids[NR_LABELS];

	const char *info_values[PROFILE_MAX_INFO];
};

static void put(struct recording_writer *writer, const Pprof__Profile *message)
{
	size_t size = pprof__profile__get_packed_size(message);

	pprof__profile__pack(message, gzip_reserve(&writer->out, size));
	gzip_commit(&writer->out, size);
}

static uint64_t put_new_string(struct recording_writer *writer,
			       const char *text)
{
	Pprof__Profile message = PPROF__PROFILE__INIT;
	char *cut = xstrndup(text, STRING_LIMIT);

	message.n_strings = 1;
	message.strings = &cut;
	put(writer, &message);
	free(cut);
	return writer->nr_strings++;
}

static uint64_t put_string(struct recording_writer *writer, const char *text)
{
	uint32_t known = writer->strings.nr_strings;
	uint32_t id = strtab_add(&writer->strings, text);

	if (id == known)
		*ARRAY_APPEND(writer->string_ids, known) =
			put_new_string(writer, text);
	return writer->string_ids[id];
}

static void put_header(struct recording_writer *writer)
{
	const struct profile *profile = writer->profile;
	Pprof__Profile message = PPROF__PROFILE__INIT;
	Pprof__Header header = PPROF__HEADER__INIT, *header_list = &header;
	Pprof__ValueType period = PPROF__VALUE_TYPE__INIT;
	Pprof__ValueType types[PROFILE_MAX_EVENTS];
	Pprof__ValueType *type_list[PROFILE_MAX_EVENTS];
	Pprof__Event events[PROFILE_MAX_EVENTS], *list[PROFILE_MAX_EVENTS];

	put_string(writer, "");
	for (int i = 0; i < NR_LABELS; i++)
		writer->label_key_ids[i] = put_string(writer, label_keys[i]);

	for (uint32_t i = 0; i < profile->nr_events; i++) {
		const struct event *event = &profile->events[i];
		char *type = xasprintf("%.200s_samples", event->name);

		type_list[i] = &types[i];
		pprof__value_type__init(&types[i]);
		types[i].type = put_string(writer, type);
		types[i].unit = put_string(writer, "count");
		free(type);

		list[i] = &events[i];
		pprof__event__init(&events[i]);
		events[i].name = (char *)event->name;
		events[i].clock = event->clock;
		events[i].hz = event->hz;
	}
	if (profile->nr_events) {
		const struct event *first = profile->events;

		period.type = put_string(writer, first->name);
		period.unit = put_string(writer, first->clock ? "nanoseconds" :
								"count");
		message.period_type = &period;
		message.default_sample_type = types[0].type;
	}
	header.format = RECORDING_FORMAT;
	header.n_events = profile->nr_events;
	header.events = list;
	message.n_headers = 1;
	message.headers = &header_list;
	message.n_sample_types = profile->nr_events;
	message.sample_types = type_list;
	message.start_ns = profile->start_ns;
	put(writer, &message);
}

static void put_mapping(struct recording_writer *writer,
			const struct mapping *mapping)
{
	Pprof__Profile message = PPROF__PROFILE__INIT;
	Pprof__Mapping entry = PPROF__MAPPING__INIT, *list = &entry;

	entry.id = ++writer->nr_mappings;
	/* A mapping from 0 to here tells pprof that addresses need no base. */
	entry.limit = UINT64_MAX;
	entry.path = put_string(writer, mapping->path);
	if (*mapping->build_id)
		entry.build_id = put_string(writer, mapping->build_id);
	entry.has_functions = true;
	entry.kind = mapping->kind;
	entry.mtime = mapping->mtime;
	entry.pid = mapping->pid;
	entry.loaded_at = mapping->base;
	message.n_mappings = 1;
	message.mappings = &list;
	put(writer, &message);
}

static void put_functions(struct recording_writer *writer)
{
	const struct profile *profile = writer->profile;
	uint32_t first = writer->nr_functions - writer->functions_forgotten;
	uint64_t string = writer->nr_strings;

	/* Like compresses best beside like, so all the names go first. */
	for (uint32_t i = first; i < profile->nr_functions; i++) {
		const struct function *function = &profile->functions[i];

		put_new_string(writer, function->name);
		if (function->system_name != function->name)
			put_new_string(writer, function->system_name);
	}
	for (uint32_t i = first; i < profile->nr_functions; i++) {
		const struct function *function = &profile->functions[i];
		Pprof__Profile message = PPROF__PROFILE__INIT;
		Pprof__Function entry = PPROF__FUNCTION__INIT, *list = &entry;

		entry.id = ++writer->nr_functions;
		entry.name = string++;
		if (function->system_name != function->name)
			entry.system_name = string++;
		entry.mapping_id = function->mapping + 1;
		entry.start = function->start;
		message.n_functions = 1;
		message.functions = &list;
		put(writer, &message);
	}
}

static void put_location_batch(struct recording_writer *writer,
			       const struct sort_key *keys, size_t count)
{
	Pprof__Profile message = PPROF__PROFILE__INIT;
	Pprof__Location entries[BATCH], *list[BATCH];
	Pprof__Line lines[BATCH];

	for (size_t i = 0; i < count; i++) {
		const struct location *location =
			&writer->profile->locations[keys[i].id];

		list[i] = &entries[i];
		pprof__location__init(&entries[i]);
		entries[i].id = ++writer->nr_locations;
		entries[i].mapping_id = location->mapping + 1;
		entries[i].offset = location->offset;
		writer->location_ids[keys[i].id] = entries[i].id;
		if (location->function == PROFILE_NONE)
			continue;
		pprof__line__init(&lines[i]);
		lines[i].function_id =
			writer->functions_forgotten + location->function + 1;
		entries[i].line = &lines[i];
	}
	message.n_locations = count;
	message.locations = list;
	put(writer, &message);
}

/* In order of address, so that each differs little from the one before. */
static void put_locations(struct recording_writer *writer)
{
	const struct profile *profile = writer->profile;
	uint32_t first = writer->nr_location_ids;
	size_t count = profile->nr_locations - first;
	struct sort_key *keys = xcalloc(count, sizeof(*keys));

	for (size_t i = 0; i < count; i++) {
		const struct location *location =
			&profile->locations[first + i];

		keys[i] = (struct sort_key){ location->offset,
					     location->mapping, first + i };
		ARRAY_APPEND(writer->location_ids, writer->nr_location_ids);
	}
	sort_keys(keys, count);
	for (size_t i = 0; i < count; i += BATCH)
		put_location_batch(writer, keys + i,
				   count - i < BATCH ? count - i : BATCH);
	free(keys);
}

/* Packs a Sample that has only labels; joined to another, it labels that. */
static size_t pack_labels(struct recording_writer *writer,
			  const struct context *context, uint8_t *out)
{
	const uint32_t numbers[] = { [LABEL_PID] = context->pid,
				     [LABEL_TID] = context->tid,
				     [LABEL_CPU] = context->cpu };
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	Pprof__Label labels[NR_LABELS], *list[NR_LABELS];

	sample.labels = list;
	for (int i = 0; i < NR_LABELS; i++) {
		const char *text = i == LABEL_EXE ? context->exe :
						    context->comm;

		if (i < LABEL_COMM ? numbers[i] == PROFILE_NONE : !*text)
			continue;
		pprof__label__init(&labels[i]);
		labels[i].key = writer->label_key_ids[i];
		if (i >= LABEL_COMM)
			labels[i].text = put_string(writer, text);
		else if (numbers[i])
			labels[i].number = numbers[i];
		else /* pprof drops a 0 that has no unit */
			labels[i].unit = labels[i].key;
		list[sample.n_labels++] = &labels[i];
	}
	return pprof__sample__pack(&sample, out);
}

static inline uint8_t *pack_varint(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

/* Returns where the field's body goes, after one byte kept for its length. */
static uint8_t *begin_field(uint8_t *out, uint8_t tag)
{
	*out = tag;
	return out + 2;
}

static inline uint8_t *end_field(uint8_t *body, uint8_t *end)
{
	size_t size = end - body, extra = 0;

	for (size_t rest = size >> 7; rest; rest >>= 7)
		extra++;
	if (extra)
		memmove(body + extra, body, size);
	pack_varint(body - 1, size);
	return end + extra;
}

/* The two arrays are packed here, as protobuf-c takes four times as long. */
static void put_sample(struct recording_writer *writer,
		       const struct sample *sample, const uint8_t *labels,
		       size_t labels_size)
{
	const struct profile *profile = writer->profile;
	const uint32_t *frames = profile_frames(profile, sample);
	uint8_t *start = gzip_reserve(&writer->out,
				      SAMPLE_ROOM(sample->depth) + labels_size);
	uint8_t *body = begin_field(start, TAG_SAMPLES), *array, *out;

	out = array = begin_field(body, TAG_LOCATION_IDS);
	for (unsigned int i = 0; i < sample->depth; i++)
		out = pack_varint(out, writer->location_ids[frames[i]]);
	out = array = begin_field(end_field(array, out), TAG_COUNTS);
	for (uint32_t i = 0; i < profile->nr_events; i++)
		out = pack_varint(out, i == sample->event ? sample->count : 0);
	out = mempcpy(end_field(array, out), labels, labels_size);
	gzip_commit(&writer->out, end_field(body, out) - start);
}

/*
 * By context, by caller or else count, and by location.  That leaves gzip about
 * one new byte a row, and lets a reader decode the labels once for many rows.
 */
static void put_samples(struct recording_writer *writer)
{
	const struct profile *profile = writer->profile;
	size_t count = profile->nr_samples, labels_size = 0;
	struct sort_key *keys = xcalloc(count, sizeof(*keys));
	uint8_t labels[LABELS_ROOM];

	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = &profile->samples[i];
		const uint32_t *frames = profile_frames(profile, sample);
		uint64_t minor = writer->location_ids[frames[0]];

		minor |= (sample->depth > 1 ? writer->location_ids[frames[1]] :
					      sample->count)
			 << 32;
		keys[i] = (struct sort_key){ minor, sample->context, i };
	}
	sort_keys(keys, count);
	for (size_t i = 0; i < count; i++) {
		if (!i || keys[i].major != keys[i - 1].major)
			labels_size = pack_labels(
				writer, &profile->contexts[keys[i].major],
				labels);
		put_sample(writer, &profile->samples[keys[i].id], labels,
			   labels_size);
	}
	free(keys);
}

static void put_info(struct recording_writer *writer, const struct info *info)
{
	Pprof__Profile message = PPROF__PROFILE__INIT;
	Pprof__Progress progress = PPROF__PROGRESS__INIT, *updates = &progress;
	Pprof__Info entry = PPROF__INFO__INIT, *list = &entry;

	entry.key = xstrndup(info->key, STRING_LIMIT);
	entry.value = xstrndup(info->value, STRING_LIMIT);
	progress.n_info = 1;
	progress.info = &list;
	message.n_progress = 1;
	message.progress = &updates;
	put(writer, &message);
	free(entry.key);
	free(entry.value);
}

static void put_progress(struct recording_writer *writer, bool finished)
{
	const struct profile *profile = writer->profile;
	Pprof__Profile message = PPROF__PROFILE__INIT;
	Pprof__Progress progress = PPROF__PROGRESS__INIT, *updates = &progress;
	Pprof__Tally tallies[NR_TALLIES], *list[NR_TALLIES];
	uint64_t periods[PROFILE_MAX_EVENTS] = {};

	progress.tallies = list;
	for (int i = 0; i < NR_TALLIES; i++) {
		if (!profile->tally[i])
			continue;
		pprof__tally__init(&tallies[i]);
		tallies[i].name = (char *)tally_names[i];
		tallies[i].value = profile->tally[i];
		list[progress.n_tallies++] = &tallies[i];
	}
	for (uint32_t i = 0; i < profile->nr_events; i++)
		periods[i] = profile->events[i].period;
	progress.n_periods = profile->nr_events;
	progress.periods = periods;
	progress.finished = finished;
	message.n_progress = 1;
	message.progress = &updates;
	message.duration_ns = profile->tally[TALLY_DURATION_NS];
	message.period = periods[0];
	put(writer, &message);
}

static void forget(struct recording_writer *writer)
{
	struct profile *profile = writer->profile;

	profile_forget_samples(profile);
	if (profile->nr_locations < REMEMBER_LOCATIONS &&
	    profile->names.nr_strings < REMEMBER_NAMES)
		return;
	profile_forget_locations(profile);
	writer->nr_location_ids = 0;
	writer->functions_forgotten = writer->nr_functions;
	strtab_free(&writer->strings);
}

static int flush(struct recording_writer *writer, bool finished)
{
	const struct profile *profile = writer->profile;

	if (!writer->nr_strings)
		put_header(writer);
	for (uint32_t i = 0; i < profile->nr_info; i++) {
		if (writer->info_values[i] != profile->info[i].value)
			put_info(writer, &profile->info[i]);
		writer->info_values[i] = profile->info[i].value;
	}
	while (writer->nr_mappings < profile->nr_mappings)
		put_mapping(writer, &profile->mappings[writer->nr_mappings]);
	put_functions(writer);
	put_locations(writer);
	put_samples(writer);
	put_progress(writer, finished);
	forget(writer);
	errno = gzip_sync(&writer->out);
	return errno ? -1 : 0;
}

struct recording_writer *recording_writer_new(int fd, struct profile *profile)
{
	struct recording_writer *writer = xcalloc(1, sizeof(*writer));

	writer->profile = profile;
	gzip_writer_init(&writer->out, fd);
	return writer;
}

int recording_flush(struct recording_writer *writer)
{
	return flush(writer, false);
}

int recording_finish(struct recording_writer *writer)
{
	int result = flush(writer, true);
	int error = errno;

	gzip_writer_free(&writer->out);
	strtab_free(&writer->strings);
	free(writer->string_ids);
	free(writer->location_ids);
	free(writer);
	errno = error;
	return result;
}

int recording_write(int fd, struct profile *profile)
{
	return recording_finish(recording_writer_new(fd, profile));
}
