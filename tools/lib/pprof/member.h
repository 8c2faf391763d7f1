/* SPDX-License-Identifier: GPL-2.0 */
/* Unpacks the protocol buffer in one gzip member of a recording. */
#ifndef NMIPROF_LIB_PPROF_MEMBER_H
#define NMIPROF_LIB_PPROF_MEMBER_H

#include <obstack.h>

#include "lib/pprof/recording_format.h"

/* A Location, with the IDs that the file gives. */
struct file_location {
	uint64_t id, mapping_id, offset;
	uint64_t function_id;
	bool has_line;
};

/* Zeroed, it is ready for use.  What it holds lasts until the next use. */
struct member {
	Pprof__Profile *message; /* without the locations */
	struct file_location *locations;
	size_t nr_locations;

	/* private: */
	ProtobufCBinaryData *samples;
	uint8_t *rest; /* the fields that are left to protobuf-c */
	struct obstack arena;
	bool has_arena;
};

/*
 * Takes one member's worth off @data, which may be several that were joined.  False
 * if it is no protocol buffer.  The samples point into it.
 */
bool member_unpack(struct member *member, ProtobufCBinaryData *data);
void member_free(struct member *member);

#endif
