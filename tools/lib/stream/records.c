// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/stream/payloads.h"
#include "lib/stream/records.h"
#include "lib/stream/samples.h"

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
			return stream_reject(stream,
					     "a sample is in an unknown file");
	} else if (!stream->at.mode) {
		return stream_reject(stream, "a sample comes before its mode");
	}

	if (!stream->depth) {
		if (!stream->started || counter >= NP_STREAM_MAX_EVENTS ||
		    stream->run.events[counter] == PROFILE_NONE)
			return stream_reject(stream,
					     "a sample is of an unknown event");
		stream->event = stream->run.events[counter];
	}
	if (!stream->in_trace) {
		location = locate_frame(stream, mapping, value);
		add_sample(stream, &location, 1);
	} else if (stream->depth < ARRAY_SIZE(stream->frames)) {
		stream->frames[stream->depth++] =
			(struct raw_frame){ value, mapping };
	} else {
		return stream_reject(stream, "a stack is too deep");
	}
	return true;
}

/* As take_pair(), for the callers that follow a first in the same mapping. */
static size_t take_callers(struct stream *stream, const char *data, size_t size)
{
	const struct raw_frame *end =
		stream->frames + ARRAY_SIZE(stream->frames);
	struct raw_frame *frame = &stream->frames[stream->depth];
	const uint32_t mapping = frame[-1].mapping;
	const char *at = data;

	if ((size_t)(end - frame) > size / PLAIN_PAIR_SIZE)
		end = frame + size / PLAIN_PAIR_SIZE;
	for (; frame < end && plain_word(at, 0) != UINT64_MAX;
	     at += PLAIN_PAIR_SIZE)
		*frame++ = (struct raw_frame){ plain_word(at, 0), mapping };
	stream->depth = frame - stream->frames;
	return at - data;
}

static void take_task(struct stream *stream, uint64_t tid, uint64_t exe)
{
	const char *path = exe ? address_map_path(&stream->map, exe) : "";

	if (!path)
		stream_reject(stream, "a task runs an unknown file");
	stream->task.tid = tid;
	stream->task.exe = path;
	stream->task.cgroup = "";
	stream->task.container = "";
	stream->comm[0] = '\0';
	stream->is_user_thread = false;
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
		/* A thread that waits is on no CPU. */
		stream->task.cpu =
			operand == stream->escape - 1 ? PROFILE_NONE : operand;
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

/* @plain is constant, and true only if the stream is. */
static inline __attribute__((always_inline)) size_t
take_record_as(struct stream *stream, const char *data, size_t size, bool plain)
{
	size_t two_words = plain ? PLAIN_PAIR_SIZE :
				   (size_t)2 * stream->word_size;
	uint64_t first = plain ? plain_word(data, 0) : word(stream, data, 0);
	uint64_t second = plain ? plain_word(data, 1) : word(stream, data, 1);

	if (first != (plain ? UINT64_MAX : stream->escape)) {
		if (!take_pair(stream, first, second))
			return INCOMPLETE;
		if (!stream->in_trace || !plain)
			return two_words;
		return two_words +
		       take_callers(stream, data + two_words, size - two_words);
	}
	switch (second) {
	case NP_CODE_KERNEL:
	case NP_CODE_USER:
		stream->at.mode = second;
		return two_words;
	case NP_CODE_TRACE_BEGIN:
		if (stream->in_trace)
			return stream_reject(stream, "a stack has no end");
		stream->in_trace = true;
		return two_words;
	case NP_CODE_TRACE_END:
		add_trace(stream);
		stream->in_trace = false;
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
			return stream_reject(
				stream, "code %" PRIu64 " is unknown", second);
		return take_operands(stream, second, data, size);
	}
}

size_t take_record(struct stream *stream, const char *data, size_t size)
{
	return take_record_as(stream, data, size, false);
}

size_t take_span(struct stream *stream, const char *words, size_t size)
{
	size_t left = size, taken;

	while (left >= PLAIN_PAIR_SIZE &&
	       (taken = take_record_as(stream, words, left, true))) {
		words += taken;
		left -= taken;
	}
	return size - left;
}
