// SPDX-License-Identifier: GPL-2.0
/* The records of a stream; see Documentation/oprofilefs.rst. */
#include <byteswap.h>
#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/util.h"
#include "lib/stream/address_map.h"
#include "lib/stream/run.h"

#define BUFFER_SIZE (256 << 10)
#define COMM_SIZE 64
#define REPEAT_BITS 10

/* What a step returns in place of the bytes that it took. */
#define INCOMPLETE 0

/* A frame as the stream gave it, while the rest of its trace is awaited. */
struct raw_frame {
	uint64_t value;
	uint32_t mapping; /* PROFILE_NONE in the kernel */
};

/* What a sample's words depend on, or leave behind, beside its task. */
struct setting {
	uint64_t cookie;
	unsigned int mode;
};

/*
 * A hot loop gives the same words again and again.  They are decoded the first
 * time, then only counted, and decoded once more with that count before the task
 * or the names change.  That is for 64-bit words in our own order alone.
 */
struct repeat {
	const char *words; /* in the buffer; NULL if the slot is free */
	size_t size;
	struct setting before, after;
	uint64_t count;
};

struct stream {
	struct profile *profile;
	struct stream_options options;
	struct address_map map;

	unsigned int word_size; /* 0 until the header has come */
	bool swapped;
	bool plain; /* 64 bits in our own order */
	uint64_t escape;

	struct stream_run run;
	bool started, stopped;

	/* What the next pair means. */
	struct setting at;
	struct context task;
	char comm[COMM_SIZE];
	/* Each is PROFILE_NONE until a sample needs it. */
	uint32_t context, mapping;

	struct repeat repeats[1 << REPEAT_BITS];
	uint16_t repeats_used[1 << REPEAT_BITS];
	unsigned int nr_repeats_used;
	uint64_t weight; /* of the sample being decoded */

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
	stream->map.stext = stream->run.stext;
	stream->map.etext = stream->run.etext;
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
		address_map_add_file(&stream->map, &file, path);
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
		address_map_add_symbol(&stream->map, &symbol, name, module);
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

static uint32_t locate(struct stream *stream, uint32_t mapping, uint64_t value)
{
	if (mapping == PROFILE_NONE)
		return address_map_kernel_location(&stream->map, value);
	return profile_add_location(stream->profile, mapping, value);
}

static void add_sample(struct stream *stream, const uint32_t *locations,
		       unsigned int depth)
{
	if (stream->context == PROFILE_NONE)
		stream->context =
			profile_add_context(stream->profile, &stream->task);
	profile_add_sample(stream->profile, stream->event, stream->context,
			   locations, depth, stream->weight);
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
		add_sample(stream, locations, stream->depth);
	stream->depth = 0;
	stream->in_trace = false;
}

static bool take_pair(struct stream *stream, uint64_t value, uint64_t counter)
{
	uint32_t mapping = PROFILE_NONE, location;

	if (stream->at.mode == NP_CODE_USER) {
		if (stream->mapping == PROFILE_NONE)
			stream->mapping = address_map_user_mapping(
				&stream->map, stream->at.cookie,
				stream->task.pid);
		mapping = stream->mapping;
		if (mapping == PROFILE_NONE)
			return reject(stream, "a sample is in an unknown file");
	} else if (!stream->at.mode) {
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
		location = locate(stream, mapping, value);
		add_sample(stream, &location, 1);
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
	const char *path = exe ? address_map_path(&stream->map, exe) : "";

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
		stream->at.cookie = operand;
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

static size_t take_record(struct stream *stream, const char *data, size_t size)
{
	size_t two_words = (size_t)2 * stream->word_size;
	uint64_t first = word(stream, data, 0), second = word(stream, data, 1);

	if (first != stream->escape)
		return take_pair(stream, first, second) ? two_words :
							  INCOMPLETE;
	switch (second) {
	case NP_CODE_KERNEL:
	case NP_CODE_USER:
		stream->at.mode = second;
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

static void move_to(struct stream *stream, struct setting setting)
{
	if (stream->at.cookie != setting.cookie)
		stream->mapping = PROFILE_NONE;
	stream->at = setting;
}

/* Decodes records that are known to be whole. */
static void take_span(struct stream *stream, const char *words, size_t size)
{
	size_t done = 0, taken;

	do {
		taken = take_record(stream, words + done, size - done);
		done += taken;
	} while (taken != INCOMPLETE && done < size);
}

static void empty_slot(struct stream *stream, struct repeat *slot)
{
	struct setting now = stream->at;
	bool in_trace = stream->in_trace;

	if (slot->count) {
		/* What a damaged stack had gathered. */
		stream->depth = 0;
		move_to(stream, slot->before);
		stream->in_trace = false;
		stream->weight = slot->count;
		take_span(stream, slot->words, slot->size);
		stream->weight = 1;
		stream->in_trace = in_trace;
		move_to(stream, now);
	}
	slot->words = NULL;
	slot->size = 0;
}

static void empty_slots(struct stream *stream)
{
	while (stream->nr_repeats_used) {
		unsigned int used =
			stream->repeats_used[--stream->nr_repeats_used];

		empty_slot(stream, &stream->repeats[used]);
	}
}

static inline uint64_t plain_word(const char *words, size_t index)
{
	uint64_t value;

	memcpy(&value, words + index * sizeof(value), sizeof(value));
	return value;
}

/* The bytes of the stack at @start, or 0 unless it is whole and of one task. */
static inline size_t measure_trace(const char *start, const char *end,
				   uint64_t *hash)
{
	const size_t unit = sizeof(uint64_t);

	for (const char *at = start + 2 * unit; at + 2 * unit <= end;
	     at += 2 * unit) {
		uint64_t first = plain_word(at, 0), code = plain_word(at, 1);

		if (first != UINT64_MAX)
			*hash = hash_word(*hash, first);
		else if (code == NP_CODE_COOKIE)
			at += unit;
		else if (code == NP_CODE_TRACE_END)
			return at + 2 * unit - start;
		else if (code != NP_CODE_KERNEL && code != NP_CODE_USER)
			break;
	}
	return 0;
}

static __attribute__((noinline)) void fill_slot(struct stream *stream,
						struct repeat *slot,
						const char *words, size_t size)
{
	if (slot->words)
		empty_slot(stream, slot);
	else
		stream->repeats_used[stream->nr_repeats_used++] =
			slot - stream->repeats;
	*slot = (struct repeat){ words, size, .before = stream->at };
	take_span(stream, words, size);
	slot->after = stream->at;
}

/* Takes whole samples for as long as nothing else comes.  Returns their end. */
static const char *take_samples(struct stream *stream, const char *at,
				const char *end)
{
	const size_t pair = 2 * sizeof(uint64_t);

	while (at + pair <= end) {
		uint64_t hash = hash_word(0, plain_word(at, 0));
		bool is_pair = plain_word(at, 0) != UINT64_MAX;
		struct repeat *slot;
		size_t size = pair;

		if (!is_pair) {
			if (plain_word(at, 1) != NP_CODE_TRACE_BEGIN)
				break;
			size = measure_trace(at, end, &hash);
			if (!size)
				break;
		}
		slot = &stream->repeats[hash >> (64 - REPEAT_BITS)];
		if (slot->size == size &&
		    slot->before.cookie == stream->at.cookie &&
		    slot->before.mode == stream->at.mode &&
		    !(is_pair ? memcmp(slot->words, at, pair) :
				memcmp(slot->words, at, size))) {
			slot->count++;
			if (!is_pair)
				move_to(stream, slot->after);
		} else {
			fill_slot(stream, slot, at, size);
			if (stream->error)
				break;
		}
		at += size;
	}
	return at;
}

/* Whether the record may change what the same words would decode to. */
static bool changes_meaning(const struct stream *stream, const char *at)
{
	uint64_t code = word(stream, at, 1);

	return word(stream, at, 0) == stream->escape &&
	       (code <= NP_CODE_CPU || code == NP_CODE_TGID ||
		code >= NP_CODE_SIZED);
}

static const char *take_records(struct stream *stream, const char *at,
				const char *end)
{
	size_t taken;

	do {
		if (stream->plain && !stream->in_trace)
			at = take_samples(stream, at, end);
		if (stream->error ||
		    end - at < 2 * (ptrdiff_t)stream->word_size)
			break;
		/* Nor could they be decoded again in the midst of a stack. */
		if (stream->in_trace || changes_meaning(stream, at))
			empty_slots(stream);
		taken = take_record(stream, at, end - at);
		at += taken;
	} while (taken != INCOMPLETE);
	return at;
}

bool stream_decode(struct stream *stream, size_t size)
{
	const char *at = stream->buffer, *end = at + stream->used + size;

	if (stream->error)
		return false;
	stream->context = PROFILE_NONE;
	if (!stream->word_size)
		at += take_header(stream, at, end - at);
	if (stream->word_size)
		at = take_records(stream, at, end);
	empty_slots(stream);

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
	address_map_init(&stream->map, profile, &stream->options);
	stream->run.profile = profile;
	stream->run.stext = stream->options.stext;
	stream->run.etext = stream->options.etext;
	stream->task = CONTEXT_UNKNOWN;
	stream->task.comm = stream->comm;
	stream->weight = 1;
	stream->mapping = PROFILE_NONE;
	return stream;
}

void stream_free(struct stream *stream)
{
	address_map_free(&stream->map);
	free(stream->error);
	free(stream);
}
