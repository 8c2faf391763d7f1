// SPDX-License-Identifier: GPL-2.0
/* Gathers the bytes of a stream, and hands out its whole records. */
#include <endian.h>

#include "lib/stream/records.h"
#include "lib/stream/repeats.h"
#include "lib/stream/stream.h"

static size_t take_header(struct stream *stream, const char *data, size_t size)
{
	struct np_stream_header header;

	if (size < sizeof(header))
		return INCOMPLETE;
	memcpy(&header, data, sizeof(header));
	if (memcmp(header.magic, NP_STREAM_MAGIC, sizeof(header.magic)) != 0)
		return stream_reject(stream,
				     "it does not begin as a stream does");
	if (header.version != NP_STREAM_VERSION)
		return stream_reject(stream,
				     "it is of version %u, and we read %u",
				     header.version, NP_STREAM_VERSION);
	if (header.word_size != 4 && header.word_size != 8)
		return stream_reject(stream, "its words are of %u bytes",
				     header.word_size);
	stream->word_size = header.word_size;
	stream->swapped = (bool)header.big_endian != (BYTE_ORDER == BIG_ENDIAN);
	stream->plain = header.word_size == 8 && !stream->swapped;
	stream->escape = UINT64_MAX >> (64 - 8 * header.word_size);
	return sizeof(header);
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
		/* No two copies of a stack are taken for the same. */
		if (stream->plain && stream->run.copies_stacks &&
		    !stream->nr_repeats_used)
			at += take_span(stream, at, end - at);
		else if (stream->plain && !stream->in_trace)
			at = take_samples(stream, at, end);
		if (stream->error ||
		    end - at < 2 * (ptrdiff_t)stream->word_size)
			break;
		/* Nor could they be decoded again in the midst of a stack. */
		if (stream->nr_repeats_used &&
		    (stream->in_trace || changes_meaning(stream, at)))
			flush_repeats(stream);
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
	flush_repeats(stream);

	stream->position += at - stream->buffer;
	stream->used = stream->error ? 0 : end - at;
	if (at != stream->buffer)
		memmove(stream->buffer, at, stream->used);
	return !stream->error;
}

void *stream_space(struct stream *stream, size_t *size)
{
	*size = sizeof(stream->buffer) - stream->used;
	if (*size > STREAM_READ_SIZE)
		*size = STREAM_READ_SIZE;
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
	code_maps_free(&stream->code_maps);
	cgroups_free(&stream->cgroups);
	stream_run_free(&stream->run);
	address_map_free(&stream->map);
	free(stream->error);
	free(stream);
}
