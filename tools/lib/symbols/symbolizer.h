/* SPDX-License-Identifier: GPL-2.0 */
/* Gives names to a profile's locations, once for each. */
#ifndef NMIPROF_LIB_SYMBOLS_SYMBOLIZER_H
#define NMIPROF_LIB_SYMBOLS_SYMBOLIZER_H

#include "lib/symbols/image.h"

struct symbolizer;

struct symbolizer_options {
	struct image_paths paths;

	/*
	 * The profile is being taken on this machine now, so its vDSO and JIT
	 * maps apply.  A live symbolizer prints no warnings, and leaves kernel
	 * locations alone unless the paths name a map or vmlinux.
	 */
	bool live;

	/* Look for nothing but the kernel's own names. */
	bool kernel_only;

	/*
	 * Optional.  A new descriptor for the very file behind a MAPPING_FILE,
	 * or -1 to have it looked for by path and checked.  Called from
	 * symbolizer_run() when the mapping first has a location to name, and
	 * again only if its symbols were dropped to bound memory.
	 */
	int (*open_file)(uint32_t mapping, void *arg);
	void *arg;
};

/* Dies if a file or directory in the paths is unusable. */
struct symbolizer *symbolizer_new(struct profile *profile,
				  const struct symbolizer_options *options);
void symbolizer_free(struct symbolizer *symbolizer);

/* Names the nameless among the locations added since the last run. */
void symbolizer_run(struct symbolizer *symbolizer);

/*
 * Call this on first seeing a MAPPING_ANON, while its process is likely to be
 * alive, so that the JIT map is found in the process's own namespaces.
 */
void symbolizer_watch_jit(struct symbolizer *symbolizer, uint32_t mapping);

#endif
