// SPDX-License-Identifier: GPL-2.0
/*
 * Unpacking every sample with protobuf-c would be most of a report's time.  So
 * they are taken apart here, and their labels only when those differ from the
 * last sample's.  Nothing in the file is trusted.
 */
#include <string.h>
#include <sys/param.h>

#include "lib/base/util.h"
#include "lib/pprof/sample_reader.h"
#include "lib/profile/idle.h"

/* So that the sum over all events fits in the signed numbers of pprof. */
#define SAMPLES_LIMIT (INT64_MAX / PROFILE_MAX_EVENTS)

/* A span counts as whole if no more than one part in this many is cut off. */
#define WHOLE_BUT_FOR 20

struct row {
	uint64_t ids[PROFILE_MAX_DEPTH], counts[PROFILE_MAX_EVENTS];
	uint32_t frames[PROFILE_MAX_DEPTH];
	size_t depth, kept_depth;
	bool wanted;
};

/* As take_field(), for a packed array.  Returns its length, or 0. */
static inline size_t take_array(ProtobufCBinaryData *bytes, uint8_t tag,
				uint64_t *values, size_t room)
{
	ProtobufCBinaryData array;
	size_t count = 0;

	if (!take_field(bytes, tag, &array))
		return 0;
	while (array.len) {
		uint64_t value;

		if (count == room || !take_varint(&array, &value))
			return 0;
		values[count++] = value;
	}
	return count;
}

/* The position of @name in @names, or @count. */
static int find_name(const char *const *names, int count, const char *name)
{
	int i = 0;

	while (i < count && strcmp(names[i], name) != 0)
		i++;
	return i;
}

static enum label find_label(struct sample_reader *reader, const char *key)
{
	int label;

	for (label = 0; label < NR_LABELS; label++)
		if (reader->keys[label] == key)
			return label;
	label = find_name(label_keys, NR_LABELS, key);
	if (label < NR_LABELS)
		reader->keys[label] = key;
	return label;
}

static void set_label(struct context *context, enum label label,
		      const char *text, uint32_t number)
{
	switch (label) {
	case LABEL_PID:
		context->pid = number;
		break;
	case LABEL_TID:
		context->tid = number;
		break;
	case LABEL_CPU:
		context->cpu = number;
		break;
	case LABEL_COMM:
		context->comm = text;
		break;
	case LABEL_EXE:
		context->exe = text;
		break;
	case LABEL_CGROUP:
		context->cgroup = text;
		break;
	case LABEL_CONTAINER:
		context->container = text;
		break;
	/* A value from a later release is taken as unknown. */
	case LABEL_STATE:
		context->state =
			find_name(state_names, NR_THREAD_STATES, text) %
			NR_THREAD_STATES;
		break;
	case LABEL_STACK:
		context->stack_end =
			find_name(stack_end_names, STACK_SHORT_WALK, text) %
			STACK_SHORT_WALK;
		break;
	default:
		break;
	}
}

static bool read_label(struct sample_reader *reader, ProtobufCBinaryData bytes)
{
	uint64_t key_id = 0, text_id = 0, number = 0, tag, value;
	const char *key, *text;

	while (bytes.len) {
		if (!take_varint(&bytes, &tag) ||
		    WIRE_TYPE(tag) != PROTOBUF_C_WIRE_TYPE_VARINT ||
		    !take_varint(&bytes, &value))
			return false;
		if (tag == TAG_LABEL_KEY)
			key_id = value;
		else if (tag == TAG_LABEL_TEXT)
			text_id = value;
		else if (tag == TAG_LABEL_NUMBER)
			number = value;
	}
	key = string_at(reader->file, key_id);
	text = string_at(reader->file, text_id);
	if (!key || !text)
		return false;
	set_label(&reader->labels, find_label(reader, key), text, number);
	return true;
}

/* PROFILE_NONE if the filter does not want it. */
static uint32_t filter_context(struct sample_reader *reader)
{
	const struct recording_filter *filter = &reader->filter;
	struct context context = reader->labels;

	if (filter->wanted && !filter->wanted(&context, filter->arg))
		return PROFILE_NONE;
	if (filter->omit & OMIT_PID)
		context.pid = PROFILE_NONE;
	if (filter->omit & OMIT_TID)
		context.tid = PROFILE_NONE;
	if (filter->omit & OMIT_CPU)
		context.cpu = PROFILE_NONE;
	if (filter->omit & OMIT_COMM)
		context.comm = "";
	if (filter->omit & OMIT_EXE)
		context.exe = "";
	if (filter->omit & OMIT_CGROUP)
		context.cgroup = "";
	if (filter->omit & OMIT_CONTAINER)
		context.container = "";
	if (filter->omit & OMIT_STATE)
		context.state = STATE_UNKNOWN;
	if (filter->omit & OMIT_STACK_END)
		context.stack_end = STACK_UNKNOWN;
	return profile_add_context(reader->profile, &context);
}

static bool read_labels(struct sample_reader *reader,
			ProtobufCBinaryData packed)
{
	ProtobufCBinaryData label;

	if (reader->packed_labels.data &&
	    reader->packed_labels.len == packed.len &&
	    !memcmp(reader->packed_labels.data, packed.data, packed.len))
		return true;

	reader->packed_labels = packed;
	reader->labels = CONTEXT_UNKNOWN;
	while (packed.len)
		if (!take_field(&packed, TAG_LABELS, &label) ||
		    !read_label(reader, label))
			return false;
	reader->context = filter_context(reader);
	return true;
}

static inline const char *read_row(struct sample_reader *reader,
				   ProtobufCBinaryData bytes, struct row *row)
{
	const struct id_map *locations = &reader->file->locations;
	size_t nr_counts;

	row->depth = take_array(&bytes, TAG_LOCATION_IDS, row->ids,
				ARRAY_SIZE(row->ids));
	nr_counts = take_array(&bytes, TAG_COUNTS, row->counts,
			       ARRAY_SIZE(row->counts));
	if (!row->depth || !nr_counts || nr_counts != reader->file->nr_events ||
	    !read_labels(reader, bytes))
		return "bad sample";

	if (row->ids[0] - 1 >= locations->count ||
	    row->ids[row->depth - 1] - 1 >= locations->count)
		return "bad location in a sample";
	row->wanted =
		reader->context != PROFILE_NONE &&
		!(reader->filter.no_idle && reader->labels.pid == IDLE_PID &&
		  location_is_idle(reader->profile,
				   locations->ids[row->ids[0] - 1]));
	row->kept_depth = reader->filter.omit & OMIT_CALLERS ? 1 : row->depth;
	for (size_t i = 0; !reader->summing && i < row->kept_depth; i++) {
		row->frames[i] = map_id(locations, row->ids[i]);
		if (row->frames[i] == PROFILE_NONE)
			return "bad location in a sample";
	}
	for (size_t i = 0; i < nr_counts; i++) {
		if (row->counts[i] > SAMPLES_LIMIT - reader->totals[i])
			return "a count is out of range";
		reader->totals[i] += row->counts[i];
	}
	return NULL;
}

/* Adds @count of the row's samples of the file's event @i. */
static inline void add_samples(struct sample_reader *reader,
			       const struct row *row, uint32_t i,
			       uint32_t context, uint64_t count)
{
	const struct file_ids *file = reader->file;
	struct sums *sums = &reader->sums[i];

	if (row->depth > 1 || reader->labels.stack_end || reader->labels.state)
		profile_count_context(
			reader->profile, file->events[i], &reader->labels,
			file->locations.ids[row->ids[row->depth - 1] - 1],
			row->depth, count);
	if (!reader->summing) {
		profile_add_sample(reader->profile, file->events[i], context,
				   row->frames, row->kept_depth, count);
		return;
	}
	while (sums->length < row->ids[0])
		ARRAY_APPEND(sums->counts, sums->length);
	sums->counts[row->ids[0] - 1] += count;
}

static void add_spread(struct sample_reader *reader, const struct row *row,
		       uint32_t i, struct spread spread)
{
	const struct recording_filter *filter = &reader->filter;
	struct profile *profile = reader->profile;
	uint32_t context = reader->context;
	/* A wait fills its span; another sample is only somewhere within it. */
	uint64_t doubt_ns =
		reader->labels.state <= STATE_RUNNING ? spread.span_ns : 0;

	if (!row->wanted)
		return;
	profile->resolution_ns = MAX(profile->resolution_ns, doubt_ns);
	spread.time_ns += reader->offset_ns;
	if (filter->stretch)
		spread = spread_within(&spread, filter->stretch,
				       ++reader->serial);
	if (!spread.count)
		return;
	if (spread.span_ns < doubt_ns - doubt_ns / WHOLE_BUT_FOR)
		profile->shared_out += spread.count;
	if (filter->timed)
		context = profile_add_context_at(
			profile, context, spread.time_ns, spread.span_ns);
	add_samples(reader, row, i, context, spread.count);
}

/* @when is NULL if the samples are to have no time. */
static const char *read_sample(struct sample_reader *reader,
			       ProtobufCBinaryData bytes,
			       const struct stretch *when)
{
	struct row row;
	const char *fault = read_row(reader, bytes, &row);

	if (fault || !row.wanted)
		return fault;
	for (uint32_t i = 0; i < reader->file->nr_events; i++) {
		if (!row.counts[i])
			continue;
		if (when)
			add_spread(
				reader, &row, i,
				(struct spread){ when->start_ns,
						 when->end_ns - when->start_ns,
						 row.counts[i] });
		else if (!reader->filter.stretch)
			add_samples(reader, &row, i, reader->context,
				    row.counts[i]);
	}
	return NULL;
}

static const char *read_timed_sample(struct sample_reader *reader,
				     ProtobufCBinaryData bytes)
{
	struct timing_reader *timing = &reader->timing;
	struct row row;
	const char *fault = read_row(reader, bytes, &row);

	for (uint32_t i = 0; !fault && i < reader->file->nr_events; i++) {
		if (!timing_split(timing, row.counts[i]))
			return "bad times";
		for (size_t m = 0; m < timing->nr_moments; m++)
			add_spread(reader, &row, i,
				   (struct spread){ timing->moments[m].time_ns,
						    timing->range.span_ns,
						    timing->moments[m].count });
	}
	return fault;
}

static void hold_back(struct sample_reader *reader, ProtobufCBinaryData bytes)
{
	bytes.data = memcpy(xmalloc(bytes.len + 1), bytes.data, bytes.len);
	*ARRAY_APPEND(reader->undated, reader->nr_undated) = bytes;
}

static const char *read_undated(struct sample_reader *reader,
				const struct stretch *when)
{
	const char *fault = NULL;

	reader->packed_labels.data = NULL;
	for (size_t i = 0; !fault && i < reader->nr_undated; i++)
		fault = read_sample(reader, reader->undated[i], when);
	while (reader->nr_undated)
		free(reader->undated[--reader->nr_undated].data);
	reader->packed_labels.data = NULL;
	return fault;
}

/* Samples with no time of their own came between two statements of duration. */
static const char *read_with_times(struct sample_reader *reader,
				   const Pprof__Profile *message,
				   uint64_t duration_ns)
{
	struct stretch since = { reader->duration_ns, duration_ns };
	bool dated = since.start_ns < since.end_ns &&
		     since.end_ns <= TIME_LIMIT_NS;
	const char *fault = NULL;

	if (dated) {
		reader->duration_ns = duration_ns;
		fault = read_undated(reader, &since);
	}
	timing_begin(&reader->timing, message);
	for (size_t i = 0; !fault && i < message->n_samples; i++) {
		if (message->n_time_runs && !timing_next(&reader->timing))
			return "bad times";
		if (message->n_time_runs &&
		    reader->timing.range.first_ns != TIME_UNKNOWN)
			fault = read_timed_sample(reader, message->samples[i]);
		else if (dated)
			fault = read_sample(reader, message->samples[i],
					    &since);
		else
			hold_back(reader, message->samples[i]);
	}
	return fault;
}

const char *sample_reader_add(struct sample_reader *reader,
			      const Pprof__Profile *message,
			      uint64_t duration_ns)
{
	const char *fault = NULL;

	reader->packed_labels.data = NULL;
	if (reader->filter.timed || reader->filter.stretch)
		return read_with_times(reader, message, duration_ns);
	for (size_t i = 0; !fault && i < message->n_samples; i++)
		fault = read_sample(reader, message->samples[i], NULL);
	return fault;
}

void sample_reader_init(struct sample_reader *reader, struct profile *profile,
			const struct file_ids *file,
			const struct recording_filter *filter)
{
	uint64_t so_far = MIN(profile->tally[TALLY_DURATION_NS], TIME_LIMIT_NS);

	*reader = (struct sample_reader){
		.profile = profile,
		.file = file,
		.offset_ns = roundup(so_far, TIME_QUANTUM_NS),
	};
	if (filter)
		reader->filter = *filter;
	reader->summing = !reader->filter.timed &&
			  reader->filter.omit == (OMIT_CONTEXT | OMIT_CALLERS);
}

static void empty_sums(struct sample_reader *reader, uint32_t i)
{
	struct profile *profile = reader->profile;
	const struct sums *sums = &reader->sums[i];
	uint32_t context;

	if (!sums->length)
		return;
	context = profile_add_context(profile, &CONTEXT_UNKNOWN);
	for (uint32_t at = 0; at < sums->length; at++)
		if (sums->counts[at])
			profile_add_sample(profile, reader->file->events[i],
					   context,
					   &reader->file->locations.ids[at], 1,
					   sums->counts[at]);
	free(sums->counts);
}

const char *sample_reader_finish(struct sample_reader *reader)
{
	/* What a recorder wrote last, with no later duration, came at its end. */
	struct stretch end = { reader->duration_ns, reader->duration_ns };
	const char *fault =
		read_undated(reader, reader->duration_ns ? &end : NULL);

	for (uint32_t i = 0; i < reader->file->nr_events; i++)
		empty_sums(reader, i);
	timing_reader_free(&reader->timing);
	free(reader->undated);
	return fault;
}
