/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives each image of an exported profile a range of addresses.  pprof matches
 * samples to instructions by address alone, so the ranges must not overlap.  And
 * "go tool pprof" never translates an address, so one program keeps its own.
 */
#ifndef NMIPROF_LIB_ANALYSIS_PPROF_LAYOUT_H
#define NMIPROF_LIB_ANALYSIS_PPROF_LAYOUT_H

#include "lib/symbols/image.h"

/* The addresses from @start to @limit stand for the offsets from @offset on. */
struct address_range {
	uint64_t start, limit, offset;
};

/* Zeroed, it has given out nothing. */
struct pprof_layout {
	uint64_t used;
};

/* For a segment of code in an ELF file. */
struct address_range layout_extent(struct pprof_layout *layout,
				   const struct image_extent *extent,
				   bool is_program);

/* For the offsets from @low to @high, where no file says more. */
struct address_range layout_offsets(struct pprof_layout *layout,
				    const struct mapping *mapping, uint64_t low,
				    uint64_t high);

#endif
