/* SPDX-License-Identifier: GPL-2.0 */
/* Where results go.  A path of NULL or "-" is standard output. */
#ifndef NMIPROF_OPCTL_OUTPUT_H
#define NMIPROF_OPCTL_OUTPUT_H

#include "lib/profile/profile.h"

/* Makes @path standard output, unless it is a recording that has been read. */
void output_redirect(const char *path);

/* The same, but refuses to write @what, such as "an image", to a terminal. */
void output_redirect_document(const char *path, const char *what);

/*
 * A descriptor to write a recording to.  An earlier regular file is kept as
 * PATH.old, and the new one is private, as it may hold kernel addresses.
 * Refuses a terminal.  Dies on an error.
 */
int output_open_recording(const char *path);

/* Writes a whole profile there, as recording_write() does.  May die. */
void output_recording(const char *path, struct profile *profile);

#endif
