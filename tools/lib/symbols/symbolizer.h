/* SPDX-License-Identifier: GPL-2.0 */
/* Names a profile's locations from the files that the user points to. */
#ifndef NMIPROF_LIB_SYMBOLS_SYMBOLIZER_H
#define NMIPROF_LIB_SYMBOLS_SYMBOLIZER_H

#include "lib/symbols/image.h"

struct symbolizer;

struct symbolizer_options {
	struct image_paths paths;

	/* Print no warning of what cannot be found. */
	bool quiet;

	/* Look for nothing but the kernel's own names. */
	bool kernel_only;

	/* With @kernel_only: but do look for the rest, and warn of none of it. */
	bool by_build_id;
};

/* Dies if a file or directory in the paths is unusable. */
struct symbolizer *symbolizer_new(struct profile *profile,
				  const struct symbolizer_options *options);
void symbolizer_free(struct symbolizer *symbolizer);

/* Names the nameless among the locations added since the last run. */
void symbolizer_run(struct symbolizer *symbolizer);

#endif
