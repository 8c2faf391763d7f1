/* SPDX-License-Identifier: GPL-2.0 */
/* The part of reading a recording that takes its samples. */
#ifndef NMIPROF_LIB_PPROF_SAMPLE_READER_H
#define NMIPROF_LIB_PPROF_SAMPLE_READER_H

#include "lib/pprof/timing.h"

/* What the file's IDs, which count from 1, stand for in the profile. */
struct id_map {
	uint32_t *ids;
	uint32_t count;
};

/* What the file has defined so far. */
struct file_ids {
	struct strtab text;
	struct id_map strings, mappings, functions, locations;
	uint32_t nr_events;
	uint32_t events[PROFILE_MAX_EVENTS];
};

static inline uint32_t map_id(const struct id_map *map, uint64_t id)
{
	return id - 1 < map->count ? map->ids[id - 1] : PROFILE_NONE;
}

static inline const char *string_at(const struct file_ids *file,
				    uint64_t position)
{
	uint32_t id = map_id(&file->strings, position + 1);

	return id == PROFILE_NONE ? NULL : file->text.strings[id];
}

struct sample_reader {
	struct recording_filter filter;
	uint64_t totals[PROFILE_MAX_EVENTS]; /* of each of the file's events */

	/* private: */
	struct profile *profile;
	const struct file_ids *file;

	/* The labels of the last sample: as packed, as read and as kept. */
	ProtobufCBinaryData packed_labels;
	struct context labels;
	uint32_t context;
	const char *keys[NR_LABELS]; /* the file's own strings, once seen */

	/*
	 * When only the sampled location is wanted, an array for each event
	 * does the summing, with far fewer misses of the cache than a hash.
	 */
	bool summing;
	struct sums {
		uint64_t *counts;
		uint32_t length;
	} sums[PROFILE_MAX_EVENTS];

	struct timing_reader timing;
	uint64_t offset_ns; /* where the file begins in the profile */
	uint64_t duration_ns; /* as the file last stated it */
	uint32_t serial;
	/* Samples with no time of their own, until the next duration comes. */
	ProtobufCBinaryData *undated;
	size_t nr_undated;
};

/* @filter may be NULL. */
void sample_reader_init(struct sample_reader *reader, struct profile *profile,
			const struct file_ids *file,
			const struct recording_filter *filter);

/*
 * Adds the samples of a member, by whose end the file has stated @duration_ns.
 * This and the next return NULL, or what is wrong with the samples.
 */
const char *sample_reader_add(struct sample_reader *reader,
			      const Pprof__Profile *message,
			      uint64_t duration_ns);

/* Adds what was held back, and frees the rest. */
const char *sample_reader_finish(struct sample_reader *reader);

#endif
