/* SPDX-License-Identifier: GPL-2.0 */
/* Appends gzip members to a file, each whole or not at all. */
#ifndef NMIPROF_LIB_MEMBER_WRITER_H
#define NMIPROF_LIB_MEMBER_WRITER_H

#include <stdint.h>
#include <sys/types.h>
#include <zlib.h>

struct member_buffer {
	uint8_t *bytes;
	size_t size, room;
};

struct member_writer {
	/* private: */
	int fd;
	int error; /* errno of the first failure */
	off_t whole; /* where the last whole member ends; -1 if not a file */
	z_stream zlib;
	struct member_buffer plain, packed;
};

void member_writer_init(struct member_writer *writer, int fd);
void member_writer_free(struct member_writer *writer);

/* Where up to @size bytes may be put. */
uint8_t *member_reserve(struct member_writer *writer, size_t size);

/* Adds the first @size of those.  The member may end after them. */
void member_commit(struct member_writer *writer, size_t size);

/* Ends the member and syncs the file.  Returns 0, or the first errno so far. */
int member_sync(struct member_writer *writer);

#endif
