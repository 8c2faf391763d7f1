/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One function's own samples, summed by instruction and by line of source.  A wait
 * is always in a callee, so wall-clock samples count at the call too.
 */
#ifndef NMIPROF_LIB_ANALYSIS_ANNOTATION_H
#define NMIPROF_LIB_ANALYSIS_ANNOTATION_H

#include "lib/symbols/binaries.h"

/* Every array called "samples" has an element for each event. */
struct offset_sum {
	uint64_t offset;
	uint64_t *samples;
};

struct line_sum {
	struct source_place place;
	bool inlined; /* the line is in a function that was inlined here */
	uint64_t *samples; /* with those of the code inlined at this line */
	uint64_t *self; /* without */
};

struct annotation {
	uint32_t nr_events;
	uint64_t samples[PROFILE_MAX_EVENTS];
	struct offset_sum *offsets; /* in order */
	size_t nr_offsets;
	struct line_sum *lines; /* in no order */
	size_t nr_lines;
};

/* Fills in the offsets. */
void annotation_init(struct annotation *annotation,
		     const struct profile *profile, uint32_t function);
void annotation_free(struct annotation *annotation);

/* Moves each offset to the start of its instruction, and merges equal ones. */
void annotation_align(struct annotation *annotation,
		      const struct disassembly *code);

/* Fills in the lines that have samples. */
void annotation_sum_lines(struct annotation *annotation, struct lines *lines);

/* NULL if it has no samples. */
const struct offset_sum *annotation_offset(const struct annotation *annotation,
					   uint64_t offset);
struct line_sum *annotation_line(const struct annotation *annotation,
				 const struct source_place *place,
				 bool inlined);

#endif
