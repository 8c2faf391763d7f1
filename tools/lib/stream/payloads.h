/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a stream that give their own size. */
#ifndef NMIPROF_LIB_STREAM_PAYLOADS_H
#define NMIPROF_LIB_STREAM_PAYLOADS_H

#include "lib/stream/decoder.h"

/* @data holds at least the three words before the payload. */
size_t take_sized(struct stream *stream, uint64_t code, const char *data,
		  size_t size);

#endif
