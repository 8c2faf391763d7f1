/* SPDX-License-Identifier: GPL-2.0 */
/* The line of source of each location in a profile, to group a report by. */
#ifndef NMIPROF_LIB_SYMBOLS_LINE_NAMES_H
#define NMIPROF_LIB_SYMBOLS_LINE_NAMES_H

#include "lib/symbols/image.h"

/* The arrays have an element for each location. */
struct line_names {
	const char **names; /* "FILE:LINE", innermost if inlined; or NULL */
	uint32_t *stand_ins; /* for struct query: one for a function's line */
	struct strtab strings;
};

/* Warns of the images that have no lines, if they have many samples. */
void line_names_find(struct line_names *lines, const struct profile *profile,
		     const struct image_paths *paths);
void line_names_free(struct line_names *lines);

#endif
