/* SPDX-License-Identifier: GPL-2.0 */
/* For lib/stream/stream.c: what a stream says about a run, from start to stop. */
#ifndef NMIPROF_LIB_STREAM_RUN_H
#define NMIPROF_LIB_STREAM_RUN_H

#include <stddef.h>

#include "lib/profile/profile.h"
#include "uapi/stream.h"

struct stream_run {
	struct profile *profile;
	/* The profile's event for each number, or PROFILE_NONE. */
	uint32_t events[NP_STREAM_MAX_EVENTS];
	uint64_t stext, etext; /* left alone if the stream does not give them */
	bool all_tasks;
	uint64_t counts[NP_NR_COUNTS];
	const char *error; /* NULL if all was well formed */
};

/* Takes the payload of NP_CODE_START, and gives the profile events and info. */
void stream_run_start(struct stream_run *run, const char *payload, size_t size);

/* Adds to the profile's tallies what the count has grown by. */
void stream_run_count(struct stream_run *run, enum np_count which,
		      uint64_t count);

#endif
