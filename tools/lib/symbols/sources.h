/* SPDX-License-Identifier: GPL-2.0 */
/* The text of the source files that DWARF names, each read once. */
#ifndef NMIPROF_LIB_SYMBOLS_SOURCES_H
#define NMIPROF_LIB_SYMBOLS_SOURCES_H

#include <time.h>

#include "lib/base/strtab.h"

struct source_file {
	char *path; /* where it was found; NULL if it was not */
	time_t mtime; /* 0 if it is known to be of the build */
	char **lines; /* without their ends, and not escaped */
	size_t nr_lines;
	char *text;
};

/* Set the first three members, which may be NULL, and zero the rest. */
struct sources {
	/*
	 * Directories, separated by commas.  In each, a file is looked for by
	 * its whole name and then by ever shorter tails of it.
	 */
	const char *directories;
	const char *sysroot;
	/* Of the image whose files are asked for next, or NULL: for debuginfod. */
	const char *build_id;

	struct strtab names;
	struct source_file **files;
};

const struct source_file *sources_get(struct sources *sources,
				      const char *name);
void sources_free(struct sources *sources);

/* Lines count from 1.  NULL if there is no such line. */
static inline const char *source_line(const struct source_file *file,
				      unsigned int line)
{
	return line && line <= file->nr_lines ? file->lines[line - 1] : NULL;
}

#endif
