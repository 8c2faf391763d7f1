// SPDX-License-Identifier: GPL-2.0
/* The stream decoder, fed in pieces.  test/data/stream-v1.gz is a seed. */
#include <string.h>

#include "fuzz.h"
#include "lib/stream/stream.h"

#define PIECE_SIZE 509

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct profile profile = {};
	struct stream *stream = stream_new(&profile, NULL);

	for (size_t at = 0, piece, room; at < size; at += piece) {
		void *space = stream_space(stream, &room);

		piece = size - at < PIECE_SIZE ? size - at : PIECE_SIZE;
		memcpy(space, data + at, piece);
		if (!stream_decode(stream, piece))
			break;
		/* As a flush does. */
		if (data[at] & 1)
			profile_forget_locations(&profile);
	}
	stream_free(stream);
	profile_free(&profile);
	return 0;
}
