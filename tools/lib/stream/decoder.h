/* SPDX-License-Identifier: GPL-2.0 */
/* The state that the parts of the decoder share. */
#ifndef NMIPROF_LIB_STREAM_DECODER_H
#define NMIPROF_LIB_STREAM_DECODER_H

#include <byteswap.h>

#include "lib/base/util.h"
#include "lib/stream/address_map.h"
#include "lib/stream/cgroups.h"
#include "lib/stream/code_map.h"
#include "lib/stream/run.h"

#define STREAM_READ_SIZE (256 << 10)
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

/* A sample that may come again; see repeats.c. */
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
	struct code_maps code_maps;
	struct cgroups cgroups;

	unsigned int word_size; /* 0 until the header has come */
	bool swapped;
	bool plain; /* 64 bits in our own order */
	uint64_t escape;

	struct stream_run run;
	bool started, stopped;

	/* What the next pair means.  Times are filled in with the context. */
	struct setting at;
	struct context task;
	char comm[COMM_SIZE];
	bool is_user_thread;
	uint64_t wall_span_ns;
	/* Each is PROFILE_NONE until a sample needs it. */
	uint32_t context, mapping;

	struct repeat repeats[1 << REPEAT_BITS];
	uint16_t repeats_used[1 << REPEAT_BITS];
	unsigned int nr_repeats_used;
	uint64_t weight; /* of the sample being decoded */

	/* Kernel addresses, by their low bits, that were judged for a wait. */
	struct wait_frame {
		uint64_t address;
		bool is_scheduler;
	} wait_frames[256];

	bool in_trace;
	uint32_t event;
	unsigned int depth;
	struct raw_frame frames[NP_STREAM_MAX_DEPTH + 1];

	char *error;
	uint64_t position;
	size_t used;
	/* A read, after most of the longest record. */
	char buffer[STREAM_READ_SIZE + NP_STREAM_MAX_STACK_PAYLOAD];
};

/* Ends the decoding, with a message.  Returns INCOMPLETE. */
__printf(2, 3) size_t
	stream_reject(struct stream *stream, const char *format, ...);

static inline uint16_t to_host16(const struct stream *stream, uint16_t value)
{
	return stream->swapped ? bswap_16(value) : value;
}

static inline uint32_t to_host32(const struct stream *stream, uint32_t value)
{
	return stream->swapped ? bswap_32(value) : value;
}

static inline uint64_t to_host64(const struct stream *stream, uint64_t value)
{
	return stream->swapped ? bswap_64(value) : value;
}

/* These two are for a stream that is @plain. */
#define PLAIN_PAIR_SIZE (2 * sizeof(uint64_t))

static inline uint64_t plain_word(const char *words, size_t index)
{
	uint64_t value;

	memcpy(&value, words + index * sizeof(value), sizeof(value));
	return value;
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

#endif
