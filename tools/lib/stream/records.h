/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a stream; see Documentation/oprofilefs.rst. */
#ifndef NMIPROF_LIB_STREAM_RECORDS_H
#define NMIPROF_LIB_STREAM_RECORDS_H

#include "lib/stream/decoder.h"

/* @data holds at least two words.  Returns the bytes taken, or INCOMPLETE. */
size_t take_record(struct stream *stream, const char *data, size_t size);

/* For a stream that is plain: takes all the whole records, and returns their bytes. */
size_t take_span(struct stream *stream, const char *words, size_t size);

#endif
