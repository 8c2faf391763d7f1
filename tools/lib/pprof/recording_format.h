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

enum label {
	LABEL_PID,
	LABEL_TID,
	LABEL_CPU,
	LABEL_COMM,
	LABEL_EXE,
	NR_LABELS
};

extern const char *const label_keys[NR_LABELS];
extern const char *const tally_names[NR_TALLIES];

#endif
