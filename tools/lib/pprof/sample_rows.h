/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile's samples as the file has them: those that differ only in their time
 * make one row, and the rows that have the same labels and span make a group.
 */
#ifndef NMIPROF_LIB_PPROF_SAMPLE_ROWS_H
#define NMIPROF_LIB_PPROF_SAMPLE_ROWS_H

#include "lib/base/sort.h"
#include "lib/pprof/timing.h"

struct row_group {
	uint32_t context; /* the first of its own */
	struct time_range range;
};

/* A row goes by the position of its first sample in the profile. */
struct sample_rows {
	/* The rows, in the order to write them.  A key's major is its group. */
	struct sort_key *keys;
	size_t nr_keys;
	struct row_group *groups;
	uint64_t *counts; /* for each row */

	/* private: */
	const struct profile *profile;
	uint32_t *earlier; /* a ring of each row's samples, the latest second */
	struct moment *moments;
	size_t room;
};

/* @location_ids are the file's, for each of the profile's locations. */
void sample_rows_init(struct sample_rows *rows, const struct profile *profile,
		      const uint64_t *location_ids);
void sample_rows_free(struct sample_rows *rows);

/* When the samples of @row were, in order.  Lasts until the next call. */
const struct moment *sample_row_moments(struct sample_rows *rows, uint32_t row,
					size_t *nr_moments);

#endif
