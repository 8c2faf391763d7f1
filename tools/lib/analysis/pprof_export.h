/* SPDX-License-Identifier: GPL-2.0 */
/* One event of a profile as a plain pprof file, which any viewer reads whole. */
#ifndef NMIPROF_LIB_ANALYSIS_PPROF_EXPORT_H
#define NMIPROF_LIB_ANALYSIS_PPROF_EXPORT_H

#include "lib/symbols/binaries.h"

struct pprof_export {
	const struct profile *profile;
	uint32_t event;
	/* Those of the event among these samples. */
	uint32_t first, count;

	/* Optional: gives files, lines, inlined functions and ELF addresses. */
	struct binaries *binaries;
	/* The mapping that keeps its ELF addresses, or PROFILE_NONE. */
	uint32_t program;

	bool unlabelled;
	const char *cgroup_label; /* its key, if that is not "cgroup" */
};

struct pprof_bytes {
	uint8_t *data; /* one gzip member, for the caller to free */
	size_t size, unpacked_size;
};

struct pprof_bytes pprof_export(const struct pprof_export *export);

#endif
