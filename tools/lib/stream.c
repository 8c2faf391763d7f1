// SPDX-License-Identifier: GPL-2.0
/* The records of a stream; see Documentation/oprofilefs.rst. */
#include <byteswap.h>
#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/stream_places.h"
#include "lib/stream_run.h"
#include "lib/util.h"

#define BUFFER_SIZE (256 << 10)
#define COMM_SIZE 64
#define REPEAT_BITS 8

/* What a step returns in place of the bytes that it took. */
#define INCOMPLETE 0

/* A frame as the stream gave it, while the rest of its trace is awaited. */
struct raw_frame {
	uint64_t value;
	uint32_t mapping; /* PROFILE_NONE in the kernel */
};

/* Samples with no stack that are alike, summed before they go to the profile. */
struct repeat {
	uint64_t value;
	uint64_t setting; /* the stream's, plus the number of the event */
	uint32_t event, context, location;
	uint32_t count; /* 0 if the slot is free */
};

struct stream {
	struct profile *profile;
	struct stream_options options;
	struct places places;

	unsigned int word_size; /* 0 until the header has come */
	bool swapped;
	bool plain; /* 64 bits in our own order */
	uint64_t escape;

	struct stream_run run;
	bool started, stopped;

	/* What the next pair means. */
	unsigned int mode;
	struct context task;
	char comm[COMM_SIZE];
	uint64_t cookie;
	/* Each is PROFILE_NONE until a sample needs it. */
	uint32_t context, mapping;

	/* Moves on, by the number of events, at each record that is no pair. */
	uint64_t setting;
	struct repeat repeats[1 << REPEAT_BITS];
	uint8_t repeats_used[1 << REPEAT_BITS];
	unsigned int nr_repeats_used;

	bool in_trace;
	uint32_t event;
	unsigned int depth;
	struct raw_frame frames[NP_STREAM_MAX_DEPTH + 1];

	char *error;
	uint64_t position;
	size_t used;
	char buffer[BUFFER_SIZE];
};

static __printf(2, 3) size_t
	reject(struct stream *stream, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&stream->error, format, arguments) < 0)
		die("out of memory");
	va_end(arguments);
	return INCOMPLETE;
}

static uint64_t to_host64(const struct stream *stream, uint64_t value)
{
	return stream->swapped ? bswap_64(value) : value;
}

static uint32_t to_host32(const struct stream *stream, uint32_t value)
{
	return stream->swapped ? bswap_32(value) : value;
}

static inline uint64_t word(const struct stream *stream, const char *words,
			    size_t index)
{
	uint64_t wide;
	uint32_t narrow;

	if (stream->plain || stream->word_size == sizeof(wide)) {
		memcpy(&wide, words + index * sizeof(wide), sizeof(wide));
		return stream->plain ? wide : bswap_64(wide);
	}
	memcpy(&narrow, words + index * sizeof(narrow), sizeof(narrow));
	return to_host32(stream, narrow);
}

static size_t take_header(struct stream *stream, const char *data, size_t size)
{
	struct np_stream_header header;

	if (size < sizeof(header))
		return INCOMPLETE;
	memcpy(&header, data, sizeof(header));
	if (memcmp(header.magic, NP_STREAM_MAGIC, sizeof(header.magic)) != 0)
		return reject(stream, "it does not begin as a stream does");
	if (header.version != NP_STREAM_VERSION)
		return reject(stream, "it is of version %u, and we read %u",
			      header.version, NP_STREAM_VERSION);
	if (header.word_size != 4 && header.word_size != 8)
		return reject(stream, "its words are of %u bytes",
			      header.word_size);
	stream->word_size = header.word_size;
	stream->swapped = (bool)header.big_endian != (BYTE_ORDER == BIG_ENDIAN);
	stream->plain = header.word_size == 8 && !stream->swapped;
	stream->escape = UINT64_MAX >> (64 - 8 * header.word_size);
	return sizeof(header);
}

static void take_start(struct stream *stream, const char *payload, size_t size)
{
	stream_run_start(&stream->run, payload, size);
	if (stream->run.error)
		reject(stream, "%s", stream->run.error);
	stream->places.stext = stream->run.stext;
	stream->places.etext = stream->run.etext;
	stream->started = true;
}

static void take_counts(struct stream *stream, const char *payload, size_t size)
{
	uint64_t counts[NP_NR_COUNTS];

	if (size < sizeof(counts)) {
		reject(stream, "the counts are cut short");
		return;
	}
	memcpy(counts, payload, sizeof(counts));
	for (int i = 0; i < NP_NR_COUNTS; i++)
		stream_run_count(&stream->run, i, to_host64(stream, counts[i]));
}

/* The string at *@at of the payload, which is moved past it; or NULL. */
static const char *next_string(const char *payload, size_t size, size_t *at)
{
	const char *end = *at < size ? memchr(payload + *at, 0, size - *at) :
				       NULL;
	const char *string = end ? payload + *at : NULL;

	*at = end ? (size_t)(end + 1 - payload) : size;
	return string;
}

static void take_file(struct stream *stream, const char *payload, size_t size)
{
	struct np_stream_file file = {};
	size_t at = sizeof(file);
	const char *path = next_string(payload, size, &at);

	if (path)
		memcpy(&file, payload, sizeof(file));
	file.cookie = to_host64(stream, file.cookie);
	file.mtime_ns = to_host64(stream, file.mtime_ns);
	file.flags = to_host32(stream, file.flags);
	file.build_id_size = to_host32(stream, file.build_id_size);
	if (!path || !file.cookie || file.build_id_size > NP_BUILD_ID_SIZE)
		reject(stream, "a file's record is malformed");
	else
		places_add_file(&stream->places, &file, path);
}

static void take_symbol(struct stream *stream, const char *payload, size_t size)
{
	struct np_stream_symbol symbol = {};
	size_t at = sizeof(symbol);
	const char *name = next_string(payload, size, &at);
	const char *module = next_string(payload, size, &at);

	if (module)
		memcpy(&symbol, payload, sizeof(symbol));
	symbol.start = to_host64(stream, symbol.start);
	symbol.size = to_host64(stream, symbol.size);
	symbol.module_base = to_host64(stream, symbol.module_base);
	if (!name || !module || !symbol.size ||
	    symbol.size - 1 > UINT64_MAX - symbol.start)
		reject(stream, "a symbol's record is malformed");
	else
		places_add_symbol(&stream->places, &symbol, name, module);
}

static size_t take_sized(struct stream *stream, uint64_t code, const char *data,
			 size_t size)
{
	size_t unit = stream->word_size, total;
	const char *payload = data + 3 * unit;
	uint64_t length = word(stream, data, 2);

	if (length > NP_STREAM_MAX_PAYLOAD)
		return reject(stream, "a record claims %" PRIu64 " bytes",
			      length);
	total = 3 * unit + (length + unit - 1) / unit * unit;
	if (size < total)
		return INCOMPLETE;

	if (code == NP_CODE_START) {
		take_start(stream, payload, length);
	} else if (code == NP_CODE_COUNTS || code == NP_CODE_STOP) {
		take_counts(stream, payload, length);
	} else if (code == NP_CODE_FILE) {
		take_file(stream, payload, length);
	} else if (code == NP_CODE_SYMBOL) {
		take_symbol(stream, payload, length);
	} else if (code == NP_CODE_COMM) {
		length = length < COMM_SIZE ? length : COMM_SIZE - 1;
		memcpy(stream->comm, payload, length);
		stream->comm[length] = '\0';
		stream->context = PROFILE_NONE;
	}
	if (code == NP_CODE_START || code == NP_CODE_STOP)
		stream->stopped = code == NP_CODE_STOP;
	return stream->error ? INCOMPLETE : total;
}

static inline uint32_t locate(struct stream *stream, uint32_t mapping,
			      uint64_t value)
{
	if (mapping == PROFILE_NONE)
		return places_kernel_location(&stream->places, value);
	return profile_add_location(stream->profile, mapping, value);
}

static inline uint32_t context_of(struct stream *stream)
{
	if (stream->context == PROFILE_NONE)
		stream->context =
			profile_add_context(stream->profile, &stream->task);
	return stream->context;
}

static inline struct repeat *repeat_slot(struct stream *stream, uint64_t value)
{
	return &stream->repeats[hash_word(0, value) >> (64 - REPEAT_BITS)];
}

static void empty_slot(struct stream *stream, struct repeat *slot)
{
	profile_add_sample(stream->profile, slot->event, slot->context,
			   &slot->location, 1, slot->count);
	*slot = (struct repeat){};
}

static void add_flat(struct stream *stream, uint32_t mapping, uint64_t value,
		     uint64_t counter)
{
	struct repeat *slot = repeat_slot(stream, value);

	if (slot->count)
		empty_slot(stream, slot);
	else
		stream->repeats_used[stream->nr_repeats_used++] =
			slot - stream->repeats;
	*slot = (struct repeat){
		.value = value,
		.setting = stream->setting + counter,
		.event = stream->event,
		.context = context_of(stream),
		.location = locate(stream, mapping, value),
		.count = 1,
	};
}

static void end_trace(struct stream *stream)
{
	const struct raw_frame *frames = stream->frames;
	uint32_t locations[ARRAY_SIZE(stream->frames)];

	for (unsigned int i = 0; i < stream->depth; i++) {
		/* Where the program entered the kernel is no return address. */
		bool called = i && (frames[i].mapping == PROFILE_NONE ||
				    frames[i - 1].mapping != PROFILE_NONE);

		locations[i] = locate(stream, frames[i].mapping,
				      frames[i].value - called);
	}
	if (stream->depth)
		profile_add_sample(stream->profile, stream->event,
				   context_of(stream), locations, stream->depth,
				   1);
	stream->depth = 0;
	stream->in_trace = false;
}

static bool take_pair(struct stream *stream, uint64_t value, uint64_t counter)
{
	uint32_t mapping = PROFILE_NONE;

	if (stream->mode == NP_CODE_USER) {
		if (stream->mapping == PROFILE_NONE)
			stream->mapping = places_user_mapping(&stream->places,
							      stream->cookie,
							      stream->task.pid);
		mapping = stream->mapping;
		if (mapping == PROFILE_NONE)
			return reject(stream, "a sample is in an unknown file");
	} else if (!stream->mode) {
		return reject(stream, "a sample comes before its mode");
	}

	if (!stream->depth) {
		if (!stream->started || counter >= NP_STREAM_MAX_EVENTS ||
		    stream->run.events[counter] == PROFILE_NONE)
			return reject(stream,
				      "a sample is of an unknown event");
		stream->event = stream->run.events[counter];
	}
	if (!stream->in_trace) {
		add_flat(stream, mapping, value, counter);
	} else if (stream->depth < ARRAY_SIZE(stream->frames)) {
		stream->frames[stream->depth++] =
			(struct raw_frame){ value, mapping };
	} else {
		return reject(stream, "a stack is too deep");
	}
	return true;
}

static void take_task(struct stream *stream, uint64_t tid, uint64_t exe)
{
	const char *path = exe ? places_path(&stream->places, exe) : "";

	if (!path)
		reject(stream, "a task runs an unknown file");
	stream->task.tid = tid;
	stream->task.exe = path;
	stream->comm[0] = '\0';
}

/* The records that have words after their code. */
static size_t take_operands(struct stream *stream, uint64_t code,
			    const char *data, size_t size)
{
	size_t total =
		(size_t)(code == NP_CODE_TASK ? 4 : 3) * stream->word_size;
	uint64_t operand;

	if (size < total)
		return INCOMPLETE;
	if (code >= NP_CODE_SIZED)
		return take_sized(stream, code, data, size);

	operand = word(stream, data, 2);
	if (code == NP_CODE_COOKIE) {
		stream->cookie = operand;
		stream->mapping = PROFILE_NONE;
		return total;
	}
	if (code == NP_CODE_CPU) {
		stream->task.cpu = operand;
	} else if (code == NP_CODE_TASK) {
		take_task(stream, operand, word(stream, data, 3));
	} else {
		stream->task.pid = operand;
		/* Each process has anonymous memory of its own. */
		stream->mapping = PROFILE_NONE;
	}
	stream->context = PROFILE_NONE;
	return stream->error ? INCOMPLETE : total;
}

static inline size_t take_record(struct stream *stream, const char *data,
				 size_t size, size_t two_words)
{
	uint64_t first = word(stream, data, 0), second = word(stream, data, 1);

	if (first != stream->escape) {
		struct repeat *slot = repeat_slot(stream, first);

		if (slot->value == first && second < NP_STREAM_MAX_EVENTS &&
		    slot->setting == stream->setting + second)
			slot->count++;
		else if (!take_pair(stream, first, second))
			return INCOMPLETE;
		return two_words;
	}

	stream->setting += NP_STREAM_MAX_EVENTS;
	switch (second) {
	case NP_CODE_KERNEL:
	case NP_CODE_USER:
		stream->mode = second;
		return two_words;
	case NP_CODE_TRACE_BEGIN:
		if (stream->in_trace)
			return reject(stream, "a stack has no end");
		stream->in_trace = true;
		return two_words;
	case NP_CODE_TRACE_END:
		end_trace(stream);
		return two_words;
	case NP_CODE_MODULE_LOADED:
		return two_words;
	case NP_CODE_TASK:
	case NP_CODE_CPU:
	case NP_CODE_COOKIE:
	case NP_CODE_TGID:
		return take_operands(stream, second, data, size);
	default:
		if (second < NP_CODE_SIZED)
			return reject(stream, "code %" PRIu64 " is unknown",
				      second);
		return take_operands(stream, second, data, size);
	}
}

bool stream_decode(struct stream *stream, size_t size)
{
	const char *at = stream->buffer, *end = at + stream->used + size;
	size_t two_words;

	if (stream->error)
		return false;
	stream->context = PROFILE_NONE;
	if (!stream->word_size)
		at += take_header(stream, at, end - at);

	two_words = (size_t)2 * stream->word_size;
	while (two_words && (size_t)(end - at) >= two_words) {
		size_t taken = take_record(stream, at, end - at, two_words);

		if (taken == INCOMPLETE)
			break;
		at += taken;
	}

	while (stream->nr_repeats_used)
		empty_slot(
			stream,
			&stream->repeats[stream->repeats_used
						 [--stream->nr_repeats_used]]);

	stream->position += at - stream->buffer;
	stream->used = stream->error ? 0 : end - at;
	memmove(stream->buffer, at, stream->used);
	return !stream->error;
}

void *stream_space(struct stream *stream, size_t *size)
{
	*size = BUFFER_SIZE - stream->used;
	return stream->buffer + stream->used;
}

const char *stream_error(const struct stream *stream)
{
	return stream->error;
}

uint64_t stream_position(const struct stream *stream)
{
	return stream->position;
}

bool stream_has_started(const struct stream *stream)
{
	return stream->started;
}

bool stream_has_stopped(const struct stream *stream)
{
	return stream->stopped && !stream->used;
}

struct stream *stream_new(struct profile *profile,
			  const struct stream_options *options)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));

	stream->profile = profile;
	if (options)
		stream->options = *options;
	places_init(&stream->places, profile, &stream->options);
	stream->run.profile = profile;
	stream->run.stext = stream->options.stext;
	stream->run.etext = stream->options.etext;
	stream->task = CONTEXT_UNKNOWN;
	stream->task.comm = stream->comm;
	/* A free slot must match nothing. */
	stream->setting = NP_STREAM_MAX_EVENTS;
	stream->mapping = PROFILE_NONE;
	return stream;
}

void stream_free(struct stream *stream)
{
	places_free(&stream->places);
	free(stream->error);
	free(stream);
}
