/* SPDX-License-Identifier: GPL-2.0 */
/* Sums a profile's samples into the rows of a table. */
#ifndef NMIPROF_LIB_ANALYSIS_AGGREGATE_H
#define NMIPROF_LIB_ANALYSIS_AGGREGATE_H

#include "lib/profile/profile.h"

/* What tells one row from another.  Any may be combined. */
enum {
	BY_ADDRESS = 1 << 0,
	BY_SYMBOL = 1 << 1, /* an address with no name is a row of its own */
	BY_IMAGE = 1 << 2,
	BY_COMM = 1 << 3,
	BY_PID = 1 << 4,
	BY_TID = 1 << 5,
	BY_CPU = 1 << 6,
	BY_EXE = 1 << 7,
	BY_CALLER = 1 << 8, /* the symbol that called the frame, if any did */
	BY_CGROUP = 1 << 9,
	BY_CONTAINER = 1 << 10,
	BY_STATE = 1 << 11,
	BY_TIME = 1 << 12,
	BY_LOCATION_ANY = BY_ADDRESS | BY_SYMBOL | BY_IMAGE,
};

/* Which frames of a sample give it a row.  No row counts a sample twice. */
enum view {
	VIEW_SELF, /* the sampled one */
	VIEW_INCLUSIVE, /* all of them */
	VIEW_CALLERS, /* those that call the subject */
	VIEW_CALLEES, /* those that the subject calls */
};

struct query {
	uint32_t event;
	unsigned int by;
	enum view view;
	/* Sets from choose_symbol(), or the like: a flag for each location. */
	const bool *focus; /* if set, only samples with a frame in it */
	const bool *subject; /* for VIEW_CALLERS and VIEW_CALLEES */
	/* If set, each location counts as the one that this gives for it. */
	const uint32_t *stand_ins;
	/* If set, only the frames in it get rows, which changes no total. */
	const bool *only;
	/* In VIEW_INCLUSIVE, cut stacks count for a row at ROW_CUT too. */
	bool cut_row;
	uint64_t step_ns; /* for BY_TIME: how long a row's time is */
};

#define ROW_CUT PROFILE_NONE

/* @location and @context are those of one of the row's samples. */
struct row {
	uint64_t samples;
	uint64_t self; /* those in which the row's frame is the sampled one */
	/* With a cut row: further samples whose lost frames may have been this. */
	uint64_t hidden;
	uint64_t time_ns; /* with BY_TIME: where its step starts, or TIME_UNKNOWN */
	uint32_t location;
	uint32_t context;
	uint32_t caller; /* a location, with BY_CALLER */
};

struct table {
	/* By time, and then most samples first; ties by image, then offset. */
	struct row *rows;
	size_t nr_rows;
	/* The samples that pass the focus and, if there is one, the subject. */
	uint64_t samples;
	/* Those with no row: the subject has no caller, or no callee. */
	uint64_t rest;
	/* Those that failed to pass, but whose stacks are cut. */
	uint64_t hidden;
};

void aggregate(struct table *table, const struct profile *profile,
	       const struct query *query);
void table_free(struct table *table);

/* Half the width of the 95% interval of @part / @whole, in points. */
double share_margin(uint64_t part, uint64_t whole);

#endif
