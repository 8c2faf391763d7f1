/* SPDX-License-Identifier: GPL-2.0 */
/* Reads little-endian DWARF numbers from bytes that cannot be trusted. */
#ifndef NMIPROF_LIB_SYMBOLS_DWARF_CURSOR_H
#define NMIPROF_LIB_SYMBOLS_DWARF_CURSOR_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Past the end it reads zeros, and sets @overrun. */
struct cursor {
	const uint8_t *at, *end;
	bool overrun;
};

static inline bool cursor_skip(struct cursor *cursor, uint64_t size)
{
	if (size > (size_t)(cursor->end - cursor->at))
		cursor->overrun = true;
	cursor->at = cursor->overrun ? cursor->end : cursor->at + size;
	return !cursor->overrun;
}

/* @size is at most 8. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned int size)
{
	const uint8_t *bytes = cursor->at;
	uint64_t value = 0;

	if (cursor_skip(cursor, size))
		memcpy(&value, bytes, size);
	return le64toh(value);
}

/* @bits is 1 to 64. */
static inline int64_t sign_extend(uint64_t value, unsigned int bits)
{
	unsigned int spare = -bits % 64;

	return (int64_t)(value << spare) >> spare;
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned int size)
{
	return sign_extend(cursor_unsigned(cursor, size), 8 * size);
}

static inline uint64_t cursor_leb(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;

	if (cursor->at < cursor->end && *cursor->at < 0x40)
		return *cursor->at++;
	for (unsigned int bits = 0; bits < 64 && cursor->at < cursor->end;) {
		uint8_t byte = *cursor->at++;

		value |= (uint64_t)(byte & 0x7f) << bits;
		bits += 7;
		if (byte & 0x80)
			continue;
		if (is_signed && bits < 64)
			return sign_extend(value, bits);
		return value;
	}
	cursor->overrun = true;
	return 0;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	return cursor_leb(cursor, false);
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
	return cursor_leb(cursor, true);
}

#endif
