/* SPDX-License-Identifier: GPL-2.0 */
/* What the path of a cgroup tells. */
#ifndef NMIPROF_LIB_PROFILE_CGROUP_H
#define NMIPROF_LIB_PROFILE_CGROUP_H

#include <stdbool.h>

#define CONTAINER_NAME_SIZE 256

/* As many digits of an ID as docker and podman show. */
#define CONTAINER_ID_DIGITS 12

/*
 * Writes the name of the innermost container that @cgroup lies in to @name, and
 * returns that: the start of its ID, or what LXC or machined call it, or "".
 */
const char *container_of_cgroup(const char *cgroup,
				char name[CONTAINER_NAME_SIZE]);

/* A shell completes a path with the mount point in front.  This skips that. */
const char *cgroup_from_root(const char *path);

/* Is @cgroup @ancestor or under it?  Never, if @cgroup is "". */
bool cgroup_is_under(const char *cgroup, const char *ancestor);

#endif
