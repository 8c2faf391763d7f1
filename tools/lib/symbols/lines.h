/* SPDX-License-Identifier: GPL-2.0 */
/* From an offset in an image to a line of source, by its DWARF. */
#ifndef NMIPROF_LIB_SYMBOLS_LINES_H
#define NMIPROF_LIB_SYMBOLS_LINES_H

#include "lib/symbols/image.h"

#define LINES_MAX_FRAMES 64

/*
 * Strings last until lines_close().  The first two are equal only if their
 * pointers are.
 */
struct source_place {
	const char *file; /* absolute, if the compiler gave its directory */
	const char *function; /* "" if unknown */
	const char *linkage_name; /* its mangled name, or NULL */
	unsigned int line;
	unsigned int first_line; /* of the function; 0 if not in @file */
};

static inline bool same_place(const struct source_place *a,
			      const struct source_place *b)
{
	return a->line == b->line && a->file == b->file &&
	       a->function == b->function;
}

struct lines;

/*
 * NULL if the image has no DWARF that can be read.  If it has some that cannot,
 * *@problem says why, and is to be freed.  @image must outlast the result.
 */
struct lines *lines_open(const struct image *image,
			 const struct image_paths *paths, char **problem);
void lines_close(struct lines *lines);

/*
 * Stores the line of the instruction at @offset, then the call that each
 * inlined function stands for, out to the real function.  Returns how many
 * places that is: 0 if the line is unknown or @lines is NULL.
 */
size_t lines_at(struct lines *lines, uint64_t offset,
		struct source_place places[LINES_MAX_FRAMES]);

/* Only the file and the line of the first of those, which is far less work. */
bool lines_innermost(struct lines *lines, uint64_t offset,
		     struct source_place *place);

#endif
