/* SPDX-License-Identifier: GPL-2.0 */
/* Makes files as root, where another user may have planted a symbolic link. */
#ifndef NMIPROF_LIB_BASE_CREATE_H
#define NMIPROF_LIB_BASE_CREATE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* Does it belong to a user other than root or us? */
bool is_foreign(const struct stat *status);

/* Dies if any part of @path is such a user's symbolic link. */
void refuse_foreign_links(const char *path);

/*
 * open() for writing, with O_CREAT.  Dies of such a link, and if the file itself
 * is any link in a directory that others can write.
 */
int create_file(const char *path, int flags, mode_t mode);

/* fopen() for writing.  Dies of such a link, or of any error. */
FILE *create_text(const char *path);

/* So that a crash cannot lose the file's name while its data is synced. */
void sync_directory_of(const char *path);

#endif
