/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The times of a member's samples, which lie beside them in a few bits each.
 * Documentation/recording.rst has the code.
 */
#ifndef NMIPROF_LIB_PPROF_TIMING_H
#define NMIPROF_LIB_PPROF_TIMING_H

#include "lib/pprof/recording_format.h"

/* The times at which some samples begin, and the span of each. */
struct time_range {
	uint64_t first_ns, last_ns; /* both may be TIME_UNKNOWN */
	uint64_t span_ns;
	bool exact; /* they are not all multiples of TIME_QUANTUM_NS */
};

struct moment {
	uint64_t time_ns;
	uint64_t count;
};

/* The splits that are predicted: 1 is the first, and N leads to 2N and 2N + 1. */
#define PREDICTED_SPLITS 8

/* How the run's earlier rows went at one split. */
struct split_history {
	uint64_t early, all;
};

/* Start with it zeroed. */
struct timing_writer {
	size_t size; /* about what it will take; 0 only if it holds no row */

	/* private: */
	uint64_t *runs;
	size_t nr_words;
	const struct time_range *range; /* of the last run */
	struct split_history history[PREDICTED_SPLITS];
	bool any_known;
	uint8_t *splits;
	size_t nr_bytes;
	unsigned int free_bits; /* in the last byte */
};

/*
 * Notes the times of the next Sample, whose @count is the sum of @moments.  They
 * are in order of time, and may be left out if @range has room for only one.
 * @range must last until timing_clear().
 */
void timing_add(struct timing_writer *writer, const struct time_range *range,
		const struct moment *moments, size_t nr_moments,
		uint64_t count);

/* Points @message at what was noted.  False if no time is known. */
bool timing_fill(const struct timing_writer *writer, Pprof__Profile *message);

void timing_clear(struct timing_writer *writer);
void timing_writer_free(struct timing_writer *writer);

struct timing_reader {
	struct time_range range; /* of the current Sample */
	struct moment *moments; /* after timing_split() */
	size_t nr_moments;

	/* private: */
	const Pprof__Profile *message;
	size_t next_word, next_bit;
	uint64_t rows_left;
	struct split_history history[PREDICTED_SPLITS];
};

/* @reader is zeroed, or has been used before. */
void timing_begin(struct timing_reader *reader, const Pprof__Profile *message);

/* Moves on to the next Sample.  These two return false if the code is bad. */
bool timing_next(struct timing_reader *reader);

/* To be called for each count of a Sample of known time that is not 0. */
bool timing_split(struct timing_reader *reader, uint64_t count);

void timing_reader_free(struct timing_reader *reader);

#endif
