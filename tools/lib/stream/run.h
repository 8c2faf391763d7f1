/* SPDX-License-Identifier: GPL-2.0 */
/* What a stream says about a run, from start to stop. */
#ifndef NMIPROF_LIB_STREAM_RUN_H
#define NMIPROF_LIB_STREAM_RUN_H

#include <stddef.h>

#include "lib/profile/profile.h"
#include "uapi/stream.h"

struct stream_run {
	struct profile *profile;
	/* The profile's event for each number, or PROFILE_NONE. */
	uint32_t events[NP_STREAM_MAX_EVENTS];
	uint64_t branch_events; /* a bit for each of the profile's */
	uint64_t stext, etext; /* left alone if the stream does not give them */
	uint64_t depth; /* the most callers that a sample has, or 0 */
	bool all_tasks, copies_stacks, timestamps, wall;
	/* From the profile's start to the run's, or TIME_UNKNOWN. */
	uint64_t start_ns;
	/* The last NP_CODE_TIME on no CPU, and then on each. */
	uint64_t *clocks;
	uint32_t nr_clocks;
	uint64_t counts[NP_NR_COUNTS];
	const char *error; /* NULL if all was well formed */
};

/* Takes the payload of NP_CODE_START, and gives the profile events and info. */
void stream_run_start(struct stream_run *run, const char *payload, size_t size);

/* Adds to the profile's tallies what the count has grown by. */
void stream_run_count(struct stream_run *run, enum np_count which,
		      uint64_t count);

/* @cpu may be PROFILE_NONE.  False if there can be no such CPU. */
bool stream_run_set_clock(struct stream_run *run, uint32_t cpu, uint64_t ns);

/* Sets the time of @context, by its CPU.  @span_ns is that of a wait, or 0. */
void stream_run_date(const struct stream_run *run, uint64_t span_ns,
		     struct context *context);

void stream_run_free(struct stream_run *run);

#endif
