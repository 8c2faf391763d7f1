/* SPDX-License-Identifier: GPL-2.0 */
/* Other tools' files, for "opctl import".  All but the first die of an error. */
#ifndef NMIPROF_OPCTL_CONVERT_CONVERT_H
#define NMIPROF_OPCTL_CONVERT_CONVERT_H

#include <stdio.h>
#include <zlib.h>

#include "lib/profile/profile.h"

/*
 * Fills an empty @profile from folded stacks or the text of perf script.
 * Returns NULL, or a message for the caller to free.
 */
char *convert_text(struct profile *profile, FILE *file, const char *name);

/* These two need no more than the start of a file. */
void convert_refuse_perf_data(const void *start, size_t size, const char *name);
bool convert_is_text(const char *start, size_t size, const char *name);

/* A file of which the first @size bytes have been read to @start. */
struct convert_source {
	const char *name;
	const char *start;
	size_t size;
	gzFile file;
};

void convert_add_text(struct profile *profile, struct convert_source source);

/* False if it is no pprof file. */
bool convert_add_pprof(struct profile *profile, const void *data, size_t size,
		       const char *name);

#endif
