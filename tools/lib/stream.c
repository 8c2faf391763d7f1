// SPDX-License-Identifier: GPL-2.0
/* The records of a stream; see Documentation/oprofilefs.rst. */
#include <byteswap.h>
#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/stream_places.h"
#include "lib/util.h"

#define BUFFER_SIZE (256 << 10)
#define COMM_SIZE 64

/* What a step returns in place of the bytes that it took. */
#define INCOMPLETE 0

/* A frame as the stream gave it, while the rest of its trace is awaited. */
struct raw_frame {
	uint64_t value;
	uint32_t mapping; /* PROFILE_NONE in the kernel */
};

struct stream {
	struct profile *profile;
	struct stream_options options;
	struct places places;

	unsigned int word_size; /* 0 until the header has come */
	bool swapped;
	bool plain; /* 64 bits in our own order */
	uint64_t escape;

	/* From the run's first record. */
	uint32_t events[NP_STREAM_MAX_EVENTS];
	bool started, stopped;
	bool all_tasks;
	uint64_t counts[NP_NR_COUNTS];

	/* What the next pair means. */
	unsigned int mode;
	struct context task;
	char comm[COMM_SIZE];
	uint64_t cookie;
	/* Each is PROFILE_NONE until a sample needs it. */
	uint32_t context, mapping;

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

static uint32_t find_event(struct stream *stream, const struct event *wanted)
{
	struct profile *profile = stream->profile;

	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (!strcmp(profile->events[i].name, wanted->name) &&
		    profile->events[i].period == wanted->period)
			return i;
	return profile_add_event(profile, wanted);
}

/* @text is "COUNTER NAME PERIOD UNIT HZ". */
static void take_event(struct stream *stream, char *text)
{
	char *fields[5], clock_name[16];
	uint64_t counter, hz;
	struct event event = {};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&text, " ");
	if (!fields[4] || !parse_u64(fields[0], 10, &counter) ||
	    counter >= NP_STREAM_MAX_EVENTS ||
	    !parse_u64(fields[2], 10, &event.period) ||
	    !parse_u64(fields[4], 10, &hz)) {
		reject(stream, "an event's description is malformed");
		return;
	}
	event.name = fields[1];
	event.hz = hz;
	event.clock = !strcmp(fields[3], "ns");
	if (event.clock) {
		snprintf(clock_name, sizeof(clock_name), "cpu-clock%s",
			 strchrnul(event.name, ':'));
		event.name = clock_name;
	}
	stream->events[counter] = find_event(stream, &event);
	if (stream->events[counter] == PROFILE_NONE)
		reject(stream, "it has over %d events", PROFILE_MAX_EVENTS);
}

static void take_text_range(struct stream *stream, char *text)
{
	const char *start = strsep(&text, " ");

	if (!text || !parse_u64(start, 16, &stream->places.stext) ||
	    !parse_u64(text, 16, &stream->places.etext))
		reject(stream, "the kernel's addresses are malformed");
}

static void take_line(struct stream *stream, const char *key, char *value)
{
	static const char *const info[] = { INFO_SOURCE, INFO_REASON,
					    INFO_KERNEL, INFO_MACHINE,
					    INFO_HOST,	 INFO_CPUS,
					    "version" };
	struct profile *profile = stream->profile;
	char mhz[24];
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(info); i++)
		if (!strcmp(key, info[i]))
			profile_set_info(profile, key, value);

	if (!strcmp(key, "event")) {
		take_event(stream, value);
	} else if (!strcmp(key, "text")) {
		take_text_range(stream, value);
	} else if (!strcmp(key, "tasks")) {
		stream->all_tasks = !strcmp(value, "all");
		if (stream->all_tasks && !profile_info(profile, INFO_TARGET))
			profile_set_info(profile, INFO_TARGET, "all CPUs");
	} else if (!strcmp(key, "time") && parse_u64(value, 10, &number)) {
		if (!profile->start_ns)
			profile->start_ns = number;
	} else if (!strcmp(key, "khz") && parse_u64(value, 10, &number)) {
		snprintf(mhz, sizeof(mhz), "%" PRIu64, number / 1000);
		profile_set_info(profile, INFO_CPU_MHZ, mhz);
	}
}

static void take_start(struct stream *stream, const char *payload, size_t size)
{
	char *copy = xstrndup(payload, size), *rest = copy, *line;

	memset(stream->counts, 0, sizeof(stream->counts));
	for (size_t i = 0; i < ARRAY_SIZE(stream->events); i++)
		stream->events[i] = PROFILE_NONE;
	stream->started = true;
	while (!stream->error && (line = strsep(&rest, "\n"))) {
		const char *key = strsep(&line, " ");

		if (line)
			take_line(stream, key, line);
	}
	free(copy);
}

/* NR_TALLIES for a count that a profile has no place for. */
static enum tally tally_of(const struct stream *stream, enum np_count count)
{
	switch (count) {
	case NP_COUNT_ELAPSED_NS:
		return TALLY_DURATION_NS;
	case NP_COUNT_BUSY_NS:
		return stream->all_tasks ? TALLY_BUSY_NS : NR_TALLIES;
	case NP_COUNT_IDLE_NS:
		return stream->all_tasks ? TALLY_IDLE_NS : NR_TALLIES;
	case NP_COUNT_LATE:
		return TALLY_LATE;
	case NP_COUNT_CUT_STACKS:
		return TALLY_CUT_STACKS;
	case NP_COUNT_LOST_CPU_BUFFER:
		return TALLY_LOST_CPU_BUFFER;
	case NP_COUNT_LOST_EVENT_BUFFER:
		return TALLY_LOST_EVENT_BUFFER;
	case NP_COUNT_LOST_NO_MM:
		return TALLY_LOST_NO_MM;
	case NP_COUNT_LOST_NO_MAPPING:
		return TALLY_LOST_NO_MAPPING;
	case NP_COUNT_LOST_THROTTLED:
		return TALLY_LOST_THROTTLED;
	default:
		return count >= NP_COUNT_FIRST_LOST ? TALLY_LOST_OTHER :
						      NR_TALLIES;
	}
}

static void take_counts(struct stream *stream, const char *payload, size_t size)
{
	uint64_t counts[NP_NR_COUNTS];

	if (size < sizeof(counts)) {
		reject(stream, "the counts are cut short");
		return;
	}
	memcpy(counts, payload, sizeof(counts));
	for (int i = 0; i < NP_NR_COUNTS; i++) {
		uint64_t count = to_host64(stream, counts[i]);
		enum tally tally = tally_of(stream, i);

		if (tally != NR_TALLIES && count > stream->counts[i])
			stream->profile->tally[tally] +=
				count - stream->counts[i];
		stream->counts[i] = count;
	}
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

static inline void add_sample(struct stream *stream, const uint32_t *locations,
			      unsigned int depth)
{
	if (stream->context == PROFILE_NONE)
		stream->context =
			profile_add_context(stream->profile, &stream->task);
	profile_add_sample(stream->profile, stream->event, stream->context,
			   locations, depth, 1);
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

static inline bool take_pair(struct stream *stream, uint64_t value,
			     uint64_t counter)
{
	uint32_t mapping = PROFILE_NONE, location;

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
		if (counter >= NP_STREAM_MAX_EVENTS ||
		    stream->events[counter] == PROFILE_NONE)
			return reject(stream,
				      "a sample is of an unknown event");
		stream->event = stream->events[counter];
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

	if (first != stream->escape)
		return take_pair(stream, first, second) ? two_words :
							  INCOMPLETE;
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
	for (size_t i = 0; i < ARRAY_SIZE(stream->events); i++)
		stream->events[i] = PROFILE_NONE;
	stream->task = CONTEXT_UNKNOWN;
	stream->task.comm = stream->comm;
	stream->mapping = PROFILE_NONE;
	return stream;
}

void stream_free(struct stream *stream)
{
	places_free(&stream->places);
	free(stream->error);
	free(stream);
}
