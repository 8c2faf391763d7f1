/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the frames that the decoder has gathered into samples. */
#ifndef NMIPROF_LIB_STREAM_SAMPLES_H
#define NMIPROF_LIB_STREAM_SAMPLES_H

#include "lib/stream/decoder.h"

static inline uint32_t locate_frame(struct stream *stream, uint32_t mapping,
				    uint64_t value)
{
	if (mapping == PROFILE_NONE)
		return address_map_kernel_location(&stream->map, value);
	return profile_add_location(stream->profile, mapping, value);
}

void find_context(struct stream *stream);

static inline void add_sample(struct stream *stream, const uint32_t *locations,
			      unsigned int depth)
{
	if (stream->context == PROFILE_NONE)
		find_context(stream);
	profile_add_sample(stream->profile, stream->event, stream->context,
			   locations, depth, stream->weight);
}

/* Adds the trace as it stands. */
void add_trace(struct stream *stream);

/* The same, with the user callers that are found in @copy. */
void add_trace_with_copy(struct stream *stream, const struct stack_copy *copy);

#endif
