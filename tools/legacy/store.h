/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the old commands keep samples.  A session is the directory
 * SESSION-DIR/samples/NAME, and its samples are the sum of the recordings in it.
 */
#ifndef NMIPROF_LEGACY_STORE_H
#define NMIPROF_LEGACY_STORE_H

#include "lib/pprof/recording.h"

#define STORE_SYSTEM "/var/lib/oprofile"
#define STORE_LOCAL "oprofile_data"
#define STORE_CURRENT "current"

/* How the reports are to show a recording; see profile_set_info(). */
#define INFO_SEPARATE "oprofile.separate" /* as for opcontrol --separate */
#define INFO_VMLINUX "oprofile.vmlinux" /* a path, or "none" */
#define INFO_IMAGES "oprofile.images" /* as for opcontrol --image */
#define INFO_OLD_EVENT "oprofile.event." /* and its name: "NAME:MASK" */

/* These die on an error. */

/* To be freed. */
char *store_path(const char *directory, const char *session);

/* A descriptor for a new recording in the session at @path. */
int store_add(const char *path);

/* Adds a session's recordings, or the one file @path, to @profile. */
void store_load(const char *path, struct profile *profile,
		const struct recording_filter *filter);

bool store_is_empty(const char *path);

/* Deletes the session's recordings, and then it if nothing else is there. */
void store_remove(const char *path);

#endif
