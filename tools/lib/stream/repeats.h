/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hot loop gives the same words again and again.  They are decoded the first
 * time, then only counted, and decoded once more with that count before the task
 * or the names change.  That is for 64-bit words in our own order alone.
 */
#ifndef NMIPROF_LIB_STREAM_REPEATS_H
#define NMIPROF_LIB_STREAM_REPEATS_H

#include "lib/stream/decoder.h"

/* Takes whole samples for as long as nothing else comes.  Returns their end. */
const char *take_samples(struct stream *stream, const char *at,
			 const char *end);

/* Adds what has been counted to the profile. */
void flush_repeats(struct stream *stream);

#endif
