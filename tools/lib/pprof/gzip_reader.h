/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a gzip file one whole, checked member at a time. */
#ifndef NMIPROF_LIB_PPROF_GZIP_READER_H
#define NMIPROF_LIB_PPROF_GZIP_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gzip_reader {
	uint8_t *data; /* the member that was read last */
	size_t size;
	uint64_t end; /* its end in the file */
	/* Until a second member is asked for, all that has been read. */
	uint8_t *input;
	size_t input_size;

	/* private: */
	int fd; /* -1 if the one member is in memory */
	bool at_eof;
	size_t taken; /* of @input */
	size_t room; /* of @data */
	struct libdeflate_decompressor *decompressor;
};

enum member_status {
	MEMBER_WHOLE,
	MEMBER_NONE, /* the file ends where a member does */
	MEMBER_TORN,
	MEMBER_DAMAGED,
	MEMBER_TOO_LARGE,
	MEMBER_UNREADABLE, /* see errno */
};

struct gzip_reader *gzip_reader_open(int fd);
struct gzip_reader *gzip_reader_of_member(const void *data, size_t size);
enum member_status gzip_reader_next(struct gzip_reader *members);
void gzip_reader_close(struct gzip_reader *members);

#endif
