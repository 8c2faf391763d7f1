/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes /dev/oprofile/stream, of either word size and byte order, into a
 * profile.  It takes the bytes in pieces of any size:
 *
 *	space = stream_space(stream, &size);
 *	size = read(fd, space, size);
 *	if (!stream_decode(stream, size))
 *		warnx("%s", stream_error(stream));
 *
 * It holds no context or location from one call to the next, and adds to the
 * tallies without reading them, so the profile may be flushed in between.
 */
#ifndef NMIPROF_LIB_STREAM_STREAM_H
#define NMIPROF_LIB_STREAM_STREAM_H

#include "lib/stream/options.h"

struct stream;

struct stream *stream_new(struct profile *profile,
			  const struct stream_options *options);
void stream_free(struct stream *stream);

/* Where the next bytes go, and how many fit; never 0. */
void *stream_space(struct stream *stream, size_t *size);

/*
 * Decodes the whole records among them.  False if the stream is not one or is
 * damaged; what came before that stays in the profile, and no more is taken.
 */
bool stream_decode(struct stream *stream, size_t size);
const char *stream_error(const struct stream *stream);

/* The bytes decoded so far. */
uint64_t stream_position(const struct stream *stream);

/* Sampling has started at least once. */
bool stream_has_started(const struct stream *stream);
/* The last record was the one that ends a run. */
bool stream_has_stopped(const struct stream *stream);

#endif
