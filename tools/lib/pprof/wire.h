/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packs and unpacks fields of protocol buffers.  It is for what a recording has
 * thousands of each second, on which protobuf-c takes four times as long.
 */
#ifndef NMIPROF_LIB_PPROF_WIRE_H
#define NMIPROF_LIB_PPROF_WIRE_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define VARINT_ROOM 10
/* A tag, and a number or a length. */
#define FIELD_ROOM ((size_t)2 * VARINT_ROOM)

#define NUMBER_TAG(field) ((field) << 3 | PROTOBUF_C_WIRE_TYPE_VARINT)
#define BYTES_TAG(field) ((field) << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
#define WIRE_TYPE(tag) ((tag) % 8)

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

/* These take something off the front of @bytes, or are false if it is malformed. */

static inline bool take_varint(ProtobufCBinaryData *bytes, uint64_t *value)
{
	if (__builtin_expect(bytes->len && *bytes->data < 0x80, true)) {
		*value = *bytes->data++;
		bytes->len--;
		return true;
	}
	*value = 0;
	for (int shift = 0; bytes->len && shift < 64; shift += 7) {
		uint8_t byte = *bytes->data++;

		bytes->len--;
		*value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

static inline bool take_bytes(ProtobufCBinaryData *bytes, uint64_t length,
			      ProtobufCBinaryData *body)
{
	if (length > bytes->len)
		return false;
	*body = (ProtobufCBinaryData){ length, bytes->data };
	bytes->data += length;
	bytes->len -= length;
	return true;
}

/* A field that has a length, and this @tag. */
static inline bool take_field(ProtobufCBinaryData *bytes, uint8_t tag,
			      ProtobufCBinaryData *body)
{
	uint64_t length;

	if (!bytes->len || *bytes->data != tag)
		return false;
	bytes->data++;
	bytes->len--;
	return take_varint(bytes, &length) && take_bytes(bytes, length, body);
}

/* It has a @number or a @body, as its @tag says. */
struct wire_field {
	uint64_t tag, number;
	ProtobufCBinaryData body;
};

static inline __attribute__((always_inline)) bool
take_any_field(ProtobufCBinaryData *bytes, struct wire_field *field)
{
	if (!take_varint(bytes, &field->tag))
		return false;
	switch (WIRE_TYPE(field->tag)) {
	case PROTOBUF_C_WIRE_TYPE_VARINT:
		return take_varint(bytes, &field->number);
	case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
		return take_varint(bytes, &field->number) &&
		       take_bytes(bytes, field->number, &field->body);
	case PROTOBUF_C_WIRE_TYPE_64BIT:
		return take_bytes(bytes, sizeof(uint64_t), &field->body);
	case PROTOBUF_C_WIRE_TYPE_32BIT:
		return take_bytes(bytes, sizeof(uint32_t), &field->body);
	default:
		return false;
	}
}

#endif
