/* SPDX-License-Identifier: GPL-2.0 */
/* What the reader and the writer of recordings agree on, beside pprof.proto. */
#ifndef NMIPROF_LIB_PPROF_RECORDING_FORMAT_H
#define NMIPROF_LIB_PPROF_RECORDING_FORMAT_H

#include "lib/pprof/recording.h"
#include "pprof.pb-c.h"

/* The most that a gzip member may unpack to. */
#define MEMBER_LIMIT (16 << 20)

/* zlib's way to ask for the largest window and a gzip wrapper. */
#define GZIP_WINDOW_BITS (15 + 16)

/* The first byte of a sample in a Profile, and of the two arrays in a Sample. */
#define TAG_SAMPLES 0x12
#define TAG_LOCATION_IDS 0x0a
#define TAG_COUNTS 0x12

/* The same for a label in a Sample, and for its fields. */
#define TAG_LABELS 0x1a
#define TAG_LABEL_KEY 0x08
#define TAG_LABEL_TEXT 0x10
#define TAG_LABEL_NUMBER 0x18
#define TAG_LABEL_UNIT 0x20

#define VARINT_ROOM 10

static inline uint8_t *pack_varint(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

enum label {
	LABEL_PID,
	LABEL_TID,
	LABEL_CPU,
	LABEL_COMM,
	LABEL_EXE,
	LABEL_CGROUP,
	LABEL_CONTAINER,
	LABEL_STATE,
	LABEL_STACK,
	NR_LABELS
};

extern const char *const label_keys[NR_LABELS];
extern const char *const tally_names[NR_TALLIES];

#endif
