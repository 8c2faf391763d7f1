/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packs fields of protocol buffers.  It is for what a recording has thousands of
 * each second, on which protobuf-c takes four times as long.
 */
#ifndef NMIPROF_LIB_PPROF_WIRE_H
#define NMIPROF_LIB_PPROF_WIRE_H

#include <stdint.h>
#include <string.h>

#define VARINT_ROOM 10
/* A tag, and a number or a length. */
#define FIELD_ROOM ((size_t)2 * VARINT_ROOM)

#define NUMBER_TAG(field) ((field) << 3)
#define BYTES_TAG(field) ((field) << 3 | 2)

static inline uint8_t *pack_varint(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

/* A 0 is left out, as readers take that for it. */
static inline uint8_t *pack_field(uint8_t *out, unsigned int tag,
				  uint64_t value)
{
	return value ? pack_varint(pack_varint(out, tag), value) : out;
}

/* Returns where the field's body goes, after one byte kept for its length. */
static inline uint8_t *begin_field(uint8_t *out, uint8_t tag)
{
	*out = tag;
	return out + 2;
}

static inline uint8_t *end_field(uint8_t *body, uint8_t *end)
{
	size_t size = end - body, extra = 0;

	for (size_t rest = size >> 7; rest; rest >>= 7)
		extra++;
	if (extra)
		memmove(body + extra, body, size);
	pack_varint(body - 1, size);
	return end + extra;
}

#endif
