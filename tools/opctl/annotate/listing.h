/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_OPCTL_ANNOTATE_LISTING_H
#define NMIPROF_OPCTL_ANNOTATE_LISTING_H

#include "lib/analysis/annotation.h"
#include "lib/symbols/sources.h"

/* One function, ready to print. */
struct listing {
	const struct profile *profile;
	const struct function *function;
	struct binary *binary;
	struct sources *sources;
	struct annotation sums;
	struct disassembly code; /* empty in a listing of source alone */
	/* The events that have a column.  @lead decides what is hottest. */
	uint32_t first_event, end_event, lead;
	/* The events of branches, which mark rows; or PROFILE_NONE. */
	uint32_t taken, mispredicted;
};

void listing_print_heading(const struct listing *listing);
void listing_print_source(const struct listing *listing);

/* Without @source, a comment names each new line. */
void listing_print_code(const struct listing *listing, bool source);

#endif
