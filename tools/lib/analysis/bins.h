/* SPDX-License-Identifier: GPL-2.0 */
/* The histogram in /proc/profile, or in a saved copy. */
#ifndef NMIPROF_LIB_ANALYSIS_BINS_H
#define NMIPROF_LIB_ANALYSIS_BINS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/symbols/kmap.h"

/*
 * counts[i] is the hits in the @step bytes at _stext + i * @step.  The last bin
 * also gathers every kernel hit outside the text, so it belongs to no symbol.
 */
struct bins {
	uint32_t step;
	const uint32_t *counts;
	size_t nr_bins; /* at least 1 */
	bool swapped; /* the file has the other byte order */
	bool whole; /* set by a caller who knows that it was not cut */
	void *data;
};

enum bins_order {
	BINS_ORDER_DETECT,
	BINS_ORDER_NATIVE,
};

/*
 * Takes over @size bytes on the heap.  Returns NULL and a message in *@error, for
 * the caller to print and free.
 */
struct bins *bins_parse(void *data, size_t size, const char *name,
			enum bins_order order, char **error);

void bins_free(struct bins *bins);

/*
 * NULL if there are as many bins as the text of @map needs.  Otherwise a
 * message, to be freed, that tells a cut profile from another kernel's map.
 */
char *bins_check_map(const struct bins *bins, const struct kmap *map);

#endif
