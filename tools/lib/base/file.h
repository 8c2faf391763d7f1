/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_LIB_BASE_FILE_H
#define NMIPROF_LIB_BASE_FILE_H

#include <stddef.h>

#define FILE_SIZE_LIMIT (512 << 20)

/*
 * All of a file or pipe ("-" is standard input), gunzipped if it is gzipped,
 * and followed by a NUL.  On failure returns NULL and a message in *@error.
 * The caller frees either.
 */
char *read_file(const char *path, size_t *size, char **error);

/*
 * Opens @path, relative to @directory, only if it is a regular file: a watched
 * program could have left a FIFO, a device or a link into /proc there, and those
 * give EINVAL.  @flags may be O_NOFOLLOW.
 */
int open_regular(int directory, const char *path, int flags);

/* Some editors start a text file with one. */
char *skip_byte_order_mark(char *text);

#endif
