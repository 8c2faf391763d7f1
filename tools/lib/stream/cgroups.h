/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that a stream has told of, by their cookies. */
#ifndef NMIPROF_LIB_STREAM_CGROUPS_H
#define NMIPROF_LIB_STREAM_CGROUPS_H

#include "lib/base/index.h"
#include "lib/base/strtab.h"

struct cgroup {
	uint64_t cookie;
	const char *path;
	const char *container; /* or "" */
};

/* Zeroed, it is empty. */
struct cgroups {
	struct cgroup *known;
	uint32_t nr_known;
	struct index index;
	struct strtab strings;
};

void cgroups_add(struct cgroups *cgroups, uint64_t cookie, const char *path);

/* NULL if it is unknown.  The strings last until cgroups_free(). */
struct cgroup *cgroups_find(const struct cgroups *cgroups, uint64_t cookie);

void cgroups_free(struct cgroups *cgroups);

#endif
