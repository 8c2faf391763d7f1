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
#include "lib/pprof/sample_rows.h"
#include "lib/pprof/timing.h"

/* These keep a message far under MEMBER_LIMIT. */
#define STRING_LIMIT (32 << 10)
#define MOMENTS_LIMIT 4096

/* With more locations or names than this in memory, all are forgotten. */
#define REMEMBER_LOCATIONS (1 << 21)
#define REMEMBER_NAMES (1 << 19)

/* Three tags and lengths, and a varint for each number. */
#define SAMPLE_ROOM(depth) (VARINT_ROOM * (3 + (depth) + PROFILE_MAX_EVENTS))
#define DEFINITION_ROOM (6 * FIELD_ROOM)
#define LABELS_ROOM (NR_LABELS * (4 + 2 * VARINT_ROOM))

const char *const label_keys[NR_LABELS] = {
	[LABEL_PID] = "pid",
	[LABEL_TID] = "tid",
	[LABEL_CPU] = "cpu",
	[LABEL_COMM] = "comm",
	[LABEL_EXE] = "exe",
	[LABEL_CGROUP] = "cgroup",
	[LABEL_CONTAINER] = "container",
	[LABEL_STATE] = "state",
	[LABEL_STACK] = "stack",
};

const char *const tally_names[NR_TALLIES] = {
	[TALLY_LOST_CPU_BUFFER] = "lost_cpu_buffer",
	[TALLY_LOST_EVENT_BUFFER] = "lost_event_buffer",
	[TALLY_LOST_NO_MM] = "lost_no_mm",
	[TALLY_LOST_NO_MAPPING] = "lost_no_mapping",
	[TALLY_LOST_THROTTLED] = "lost_throttled",
	[TALLY_LOST_OVERRUN] = "lost_overrun",
	[TALLY_LOST_NESTED] = "lost_nested",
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
	const char **problems; /* of each mapping */
	uint32_t nr_problems;

	/* The file's IDs for what the profile holds. */
	uint64_t *location_ids;
	uint32_t nr_location_ids;
	uint64_t functions_forgotten;
	struct strtab strings; /* all but the names of functions */
	uint64_t *string_ids;
	uint64_t label_key_ids[NR_LABELS];
	/* The last text of each label, which the next context mostly shares. */
	struct label_text {
		const char *text;
		uint64_t id;
	} label_texts[NR_LABELS];

	struct timing_writer timing; /* of the member's samples so far */

	uint64_t periods[PROFILE_MAX_EVENTS];
	const char *info_values[PROFILE_MAX_INFO];
};

static void commit(struct recording_writer *writer, size_t size)
{
	/* Samples and their times must be in one member. */
	if (writer->timing.size)
		gzip_extend(&writer->out, size);
	else
		gzip_commit(&writer->out, size);
}

static void put(struct recording_writer *writer, const Pprof__Profile *message)
{
	size_t size = pprof__profile__get_packed_size(message);

	pprof__profile__pack(message, gzip_reserve(&writer->out, size));
	commit(writer, size);
}

static uint64_t put_new_string(struct recording_writer *writer,
			       const char *text)
{
	size_t length = strnlen(text, STRING_LIMIT);
	uint8_t *start = gzip_reserve(&writer->out, FIELD_ROOM + length), *out;

	*start = TAG_STRINGS;
	out = mempcpy(pack_varint(start + 1, length), text, length);
	commit(writer, out - start);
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
		char *type = xasprintf("%.*s_samples", EVENT_NAME_LIMIT,
				       event->name);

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

static void put_problem(struct recording_writer *writer, uint32_t mapping)
{
	const char *text = writer->profile->mappings[mapping].problem;
	Pprof__Profile message = PPROF__PROFILE__INIT;
	Pprof__Progress progress = PPROF__PROGRESS__INIT, *updates = &progress;
	Pprof__Problem entry = PPROF__PROBLEM__INIT, *list = &entry;

	if (mapping == writer->nr_problems)
		ARRAY_APPEND(writer->problems, writer->nr_problems);
	if (writer->problems[mapping] ? writer->problems[mapping] == text :
					!*text)
		return;
	writer->problems[mapping] = text;
	entry.mapping_id = mapping + 1;
	entry.text = put_string(writer, text);
	progress.n_problems = 1;
	progress.problems = &list;
	message.n_progress = 1;
	message.progress = &updates;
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
		uint8_t *start = gzip_reserve(&writer->out, DEFINITION_ROOM);
		uint8_t *body = begin_field(start, TAG_FUNCTIONS), *out;

		out = pack_field(body, TAG_FUNCTION_ID, ++writer->nr_functions);
		out = pack_field(out, TAG_FUNCTION_NAME, string++);
		if (function->system_name != function->name)
			out = pack_field(out, TAG_FUNCTION_SYSTEM_NAME,
					 string++);
		out = pack_field(out, TAG_FUNCTION_MAPPING,
				 function->mapping + 1);
		out = pack_field(out, TAG_FUNCTION_START, function->start);
		commit(writer, end_field(body, out) - start);
	}
}

static void put_location(struct recording_writer *writer, uint32_t id)
{
	const struct location *location = &writer->profile->locations[id];
	uint8_t *start = gzip_reserve(&writer->out, DEFINITION_ROOM);
	uint8_t *body = begin_field(start, TAG_LOCATIONS), *line, *out;

	writer->location_ids[id] = ++writer->nr_locations;
	out = pack_field(body, TAG_LOCATION_ID, writer->nr_locations);
	out = pack_field(out, TAG_LOCATION_MAPPING, location->mapping + 1);
	out = pack_field(out, TAG_LOCATION_OFFSET, location->offset);
	if (location->function != PROFILE_NONE) {
		line = begin_field(out, TAG_LOCATION_LINE);
		out = pack_field(line, TAG_LINE_FUNCTION,
				 writer->functions_forgotten +
					 location->function + 1);
		out = end_field(line, out);
	}
	commit(writer, end_field(body, out) - start);
}

/* In order of address, so that each differs little from the one before. */
static void put_locations(struct recording_writer *writer)
{
	const struct profile *profile = writer->profile;
	uint32_t first = writer->nr_location_ids;
	size_t count = profile->nr_locations - first;
	struct sort_key *keys =
		xcalloc(count + profile->nr_renamed, sizeof(*keys));

	for (size_t i = 0; i < count; i++) {
		const struct location *location =
			&profile->locations[first + i];

		keys[i] = (struct sort_key){ location->offset,
					     location->mapping, first + i };
	}
	(void)ARRAY_EXTEND(writer->location_ids, writer->nr_location_ids,
			   count);
	for (uint32_t i = 0; i < profile->nr_renamed; i++)
		if (profile->renamed[i] < first)
			keys[count++].id = profile->renamed[i];
	sort_keys(keys, count);
	for (size_t i = 0; i < count; i++)
		put_location(writer, keys[i].id);
	free(keys);
}

static uint8_t *pack_label(uint8_t *out, uint64_t key, uint8_t tag,
			   uint64_t value)
{
	uint8_t *body = begin_field(out, TAG_LABELS);

	*body = TAG_LABEL_KEY;
	out = pack_varint(body + 1, key);
	*out = tag;
	return end_field(body, pack_varint(out + 1, value));
}

static uint8_t *pack_number(struct recording_writer *writer, uint8_t *out,
			    enum label label, uint32_t number)
{
	uint64_t key = writer->label_key_ids[label];

	if (number == PROFILE_NONE)
		return out;
	/* pprof drops a 0 that has no unit. */
	return number ? pack_label(out, key, TAG_LABEL_NUMBER, number) :
			pack_label(out, key, TAG_LABEL_UNIT, key);
}

static uint8_t *pack_text(struct recording_writer *writer, uint8_t *out,
			  enum label label, const char *text)
{
	struct label_text *last = &writer->label_texts[label];

	if (!*text)
		return out;
	if (last->text != text)
		*last = (struct label_text){ text, put_string(writer, text) };
	return pack_label(out, writer->label_key_ids[label], TAG_LABEL_TEXT,
			  last->id);
}

/* Packs the end of a Sample, and puts the strings that it needs. */
static size_t pack_labels(struct recording_writer *writer,
			  const struct context *context, uint8_t *start)
{
	uint8_t *out = pack_number(writer, start, LABEL_PID, context->pid);

	out = pack_number(writer, out, LABEL_TID, context->tid);
	out = pack_number(writer, out, LABEL_CPU, context->cpu);
	out = pack_text(writer, out, LABEL_COMM, context->comm);
	out = pack_text(writer, out, LABEL_EXE, context->exe);
	out = pack_text(writer, out, LABEL_CGROUP, context->cgroup);
	out = pack_text(writer, out, LABEL_CONTAINER, context->container);
	out = pack_text(writer, out, LABEL_STATE, state_names[context->state]);
	out = pack_text(writer, out, LABEL_STACK,
			stack_end_names[context->stack_end]);
	return out - start;
}

static size_t pack_sample(struct recording_writer *writer,
			  const struct sample *sample, uint64_t count,
			  const uint8_t *labels, size_t labels_size)
{
	const struct profile *profile = writer->profile;
	const uint32_t *frames = profile_frames(profile, sample);
	const uint64_t *location_ids = writer->location_ids;
	uint8_t *start = gzip_reserve(&writer->out,
				      SAMPLE_ROOM(sample->depth) + labels_size);
	uint8_t *body = begin_field(start, TAG_SAMPLES), *array, *out;

	out = array = begin_field(body, TAG_LOCATION_IDS);
	for (const uint32_t *end = frames + sample->depth; frames < end;
	     frames++)
		out = pack_varint(out, location_ids[*frames]);
	out = array = begin_field(end_field(array, out), TAG_COUNTS);
	for (uint32_t i = 0; i < profile->nr_events; i++)
		out = pack_varint(out, i == sample->event ? count : 0);
	out = mempcpy(end_field(array, out), labels, labels_size);
	return end_field(body, out) - start;
}

static void put_timing(struct recording_writer *writer)
{
	Pprof__Profile message = PPROF__PROFILE__INIT;

	if (timing_fill(&writer->timing, &message))
		put(writer, &message);
	timing_clear(&writer->timing);
}

static void end_member_if_full(struct recording_writer *writer, size_t size)
{
	if (size + writer->timing.size < MEMBER_TARGET)
		return;
	put_timing(writer);
	gzip_end_member(&writer->out);
}

static void put_row(struct recording_writer *writer, struct sample_rows *rows,
		    const struct sort_key *key, const uint8_t *labels,
		    size_t labels_size)
{
	const struct sample *sample = &writer->profile->samples[key->id];
	const struct time_range *range = &rows->groups[key->major].range;
	const struct moment *moments = NULL;
	size_t left = 0;

	if (range->first_ns != range->last_ns)
		moments = sample_row_moments(rows, key->id, &left);
	do {
		size_t taken = left < MOMENTS_LIMIT ? left : MOMENTS_LIMIT;
		uint64_t count = taken ? 0 : rows->counts[key->id];

		for (size_t i = 0; i < taken; i++)
			count += moments[i].count;
		timing_add(&writer->timing, range, moments, taken, count);
		end_member_if_full(
			writer, gzip_extend(&writer->out,
					    pack_sample(writer, sample, count,
							labels, labels_size)));
		left -= taken;
		if (left)
			moments += taken;
	} while (left);
}

static void put_samples(struct recording_writer *writer)
{
	const struct profile *profile = writer->profile;
	uint8_t labels[LABELS_ROOM];
	struct sample_rows rows;
	size_t labels_size = 0;

	sample_rows_init(&rows, profile, writer->location_ids);
	for (size_t i = 0; i < rows.nr_keys; i++) {
		const struct sort_key *key = &rows.keys[i];
		uint32_t context = profile->samples[key->id].context;

		if (!i || key->major != key[-1].major)
			labels_size = pack_labels(
				writer, &profile->contexts[context], labels);
		put_row(writer, &rows, key, labels, labels_size);
	}
	put_timing(writer);
	sample_rows_free(&rows);
}

static void put_update(struct recording_writer *writer, Pprof__Progress *update)
{
	Pprof__Profile message = PPROF__PROFILE__INIT;

	message.n_progress = 1;
	message.progress = &update;
	put(writer, &message);
}

static void put_info(struct recording_writer *writer, const struct info *info)
{
	Pprof__Progress progress = PPROF__PROGRESS__INIT;
	Pprof__Info entry = PPROF__INFO__INIT, *list = &entry;

	entry.key = xstrndup(info->key, STRING_LIMIT);
	entry.value = xstrndup(info->value, STRING_LIMIT);
	progress.n_info = 1;
	progress.info = &list;
	put_update(writer, &progress);
	free(entry.key);
	free(entry.value);
}

static void put_command(struct recording_writer *writer,
			const struct command_line *command)
{
	Pprof__Progress progress = PPROF__PROGRESS__INIT;
	Pprof__Command entry = PPROF__COMMAND__INIT, *list = &entry;

	entry.pid = command->pid;
	entry.exe = xstrndup(command->exe, STRING_LIMIT);
	entry.line = xstrndup(command->line, STRING_LIMIT);
	progress.n_commands = 1;
	progress.commands = &list;
	put_update(writer, &progress);
	free(entry.exe);
	free(entry.line);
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
	if (memcmp(periods, writer->periods, sizeof(periods)) != 0) {
		memcpy(writer->periods, periods, sizeof(periods));
		progress.n_periods = profile->nr_events;
		progress.periods = periods;
		message.period = periods[0];
	}
	progress.finished = finished;
	message.n_progress = 1;
	message.progress = &updates;
	message.duration_ns = profile->tally[TALLY_DURATION_NS];
	put(writer, &message);
}

static void forget(struct recording_writer *writer)
{
	struct profile *profile = writer->profile;

	profile_forget_samples(profile);
	memset(writer->label_texts, 0, sizeof(writer->label_texts));
	if (profile->holds || (profile->nr_locations < REMEMBER_LOCATIONS &&
			       profile->names.nr_strings < REMEMBER_NAMES))
		return;
	profile_forget_locations(profile);
	writer->nr_location_ids = 0;
	writer->functions_forgotten = writer->nr_functions;
	strtab_free(&writer->strings);
}

static int flush(struct recording_writer *writer, bool finished)
{
	const struct profile *profile = writer->profile;
	bool is_first = !writer->nr_strings;

	if (is_first)
		put_header(writer);
	for (uint32_t i = 0; i < profile->nr_info; i++) {
		if (writer->info_values[i] != profile->info[i].value)
			put_info(writer, &profile->info[i]);
		writer->info_values[i] = profile->info[i].value;
	}
	while (writer->nr_mappings < profile->nr_mappings)
		put_mapping(writer, &profile->mappings[writer->nr_mappings]);
	for (uint32_t i = 0; i < profile->nr_mappings; i++)
		put_problem(writer, i);
	for (uint32_t i = 0; i < profile->nr_commands; i++)
		put_command(writer, &profile->commands[i]);
	put_functions(writer);
	put_locations(writer);
	put_samples(writer);
	put_progress(writer, finished);
	forget(writer);
	errno = is_first || finished ? gzip_sync(&writer->out) :
				       gzip_start_sync(&writer->out);
	return errno ? -1 : 0;
}

struct recording_writer *recording_writer_new(int fd, struct profile *profile)
{
	struct recording_writer *writer = xcalloc(1, sizeof(*writer));

	writer->profile = profile;
	gzip_writer_init(&writer->out, fd);
	return writer;
}

void recording_writer_wait_by(struct recording_writer *writer,
			      bool (*wait)(void *arg), void *arg)
{
	writer->out.wait = wait;
	writer->out.wait_arg = arg;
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
	timing_writer_free(&writer->timing);
	strtab_free(&writer->strings);
	free(writer->string_ids);
	free(writer->location_ids);
	free(writer->problems);
	free(writer);
	errno = error;
	return result;
}

int recording_write(int fd, struct profile *profile)
{
	return recording_finish(recording_writer_new(fd, profile));
}
