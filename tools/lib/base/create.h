/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes files as root, where another user may have planted a symbolic link.  A
 * path is walked by descriptors, so what is checked is what is used.  All that
 * take a path die if it leads through such a link, however many come before it.
 */
#ifndef NMIPROF_LIB_BASE_CREATE_H
#define NMIPROF_LIB_BASE_CREATE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* Does it belong to a user other than root or us? */
bool is_foreign(const struct stat *status);

/* From now on, an attempt to write the file on @fd ends the program. */
void protect_input(int fd);

/* An O_PATH descriptor, or -1.  If @make, missing directories are made. */
int open_directory(const char *path, bool make);

/* The same for the directory that holds @path; *@name points to the rest. */
int open_parent(const char *path, const char **name);

/*
 * open() for writing, with O_CREAT.  It also dies if the file itself is any link,
 * or another user's FIFO, in a directory that others can write.
 */
int create_file(const char *path, int flags, mode_t mode);

/* The same for the result of open_parent().  @path is for messages. */
int create_file_at(int directory, const char *name, const char *path, int flags,
		   mode_t mode);

/* As fopen() would open it for writing, but dies of any error. */
int create_output(const char *path);
FILE *create_text(const char *path);

/* unlink() and rmdir() */
int remove_file(const char *path);
int remove_directory(const char *path);

/* So that a crash cannot lose a file's name while its data is synced. */
void sync_directory(int directory);

#endif
