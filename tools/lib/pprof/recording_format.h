/* SPDX-License-Identifier: GPL-2.0 */
/* What the reader and the writer of recordings agree on, beside pprof.proto. */
#ifndef NMIPROF_LIB_PPROF_RECORDING_FORMAT_H
#define NMIPROF_LIB_PPROF_RECORDING_FORMAT_H

#include "lib/pprof/recording.h"
#include "lib/pprof/wire.h"
#include "pprof.pb-c.h"

/* The most that a gzip member may unpack to. */
#define MEMBER_LIMIT (16 << 20)

/* zlib's way to ask for the largest window and a gzip wrapper. */
#define GZIP_WINDOW_BITS (15 + 16)

/* The fields that are packed or read without protobuf-c.  In a Profile: */
#define TAG_SAMPLES BYTES_TAG(2)
#define TAG_LOCATIONS BYTES_TAG(4)
#define TAG_FUNCTIONS BYTES_TAG(5)
#define TAG_STRINGS BYTES_TAG(6)
#define TAG_DURATION NUMBER_TAG(10)
#define TAG_TIME_RUNS BYTES_TAG(1002)

/* In a Sample, and in its labels: */
#define TAG_LOCATION_IDS BYTES_TAG(1)
#define TAG_COUNTS BYTES_TAG(2)
#define TAG_LABELS BYTES_TAG(3)
#define TAG_LABEL_KEY NUMBER_TAG(1)
#define TAG_LABEL_TEXT NUMBER_TAG(2)
#define TAG_LABEL_NUMBER NUMBER_TAG(3)
#define TAG_LABEL_UNIT NUMBER_TAG(4)

/* In a Location, and in its line: */
#define TAG_LOCATION_ID NUMBER_TAG(1)
#define TAG_LOCATION_MAPPING NUMBER_TAG(2)
#define TAG_LOCATION_OFFSET NUMBER_TAG(3)
#define TAG_LOCATION_LINE BYTES_TAG(4)
#define TAG_LINE_FUNCTION NUMBER_TAG(1)

/* In a Function: */
#define TAG_FUNCTION_ID NUMBER_TAG(1)
#define TAG_FUNCTION_NAME NUMBER_TAG(2)
#define TAG_FUNCTION_SYSTEM_NAME NUMBER_TAG(3)
#define TAG_FUNCTION_MAPPING NUMBER_TAG(1000)
#define TAG_FUNCTION_START NUMBER_TAG(1001)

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
