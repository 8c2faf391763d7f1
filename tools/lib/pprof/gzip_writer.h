/* SPDX-License-Identifier: GPL-2.0 */
/* Appends gzip members to a file, each whole or not at all. */
#ifndef NMIPROF_LIB_PPROF_GZIP_WRITER_H
#define NMIPROF_LIB_PPROF_GZIP_WRITER_H

#include <aio.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Leaves room under MEMBER_LIMIT for the messages that end a member. */
#define MEMBER_TARGET (1 << 20)

struct gzip_buffer {
	uint8_t *bytes;
	size_t size, room;
};

void gzip_buffer_grow(struct gzip_buffer *buffer, size_t more);

static inline uint8_t *gzip_buffer_reserve(struct gzip_buffer *buffer,
					   size_t more)
{
	if (buffer->room - buffer->size < more)
		gzip_buffer_grow(buffer, more);
	return buffer->bytes + buffer->size;
}

struct gzip_writer {
	/* Optional; see recording_writer_wait_by(). */
	bool (*wait)(void *arg);
	void *wait_arg;

	/* private: */
	int fd;
	int error; /* errno of the first failure */
	off_t whole; /* where the last whole member ends; -1 if not a file */
	struct aiocb sync;
	bool is_syncing;
	struct libdeflate_compressor *compressor;
	struct gzip_buffer plain, packed;
};

void gzip_writer_init(struct gzip_writer *writer, int fd);
void gzip_writer_free(struct gzip_writer *writer);

void gzip_end_member(struct gzip_writer *writer);

/* Where up to @size bytes may be put. */
static inline uint8_t *gzip_reserve(struct gzip_writer *writer, size_t size)
{
	return gzip_buffer_reserve(&writer->plain, size);
}

/* Adds the first @size of those.  Returns how long the member is now. */
static inline size_t gzip_extend(struct gzip_writer *writer, size_t size)
{
	return writer->plain.size += size;
}

/* The same, but the member may end after them. */
static inline void gzip_commit(struct gzip_writer *writer, size_t size)
{
	if (gzip_extend(writer, size) >= MEMBER_TARGET)
		gzip_end_member(writer);
}

/* Ends the member and syncs the file.  Returns 0, or the first errno so far. */
int gzip_sync(struct gzip_writer *writer);

/*
 * The same, but waits for no disk, nor for a journal's thread on a crowded CPU.
 * If the last sync is still under way, the next one covers this member.
 */
int gzip_start_sync(struct gzip_writer *writer);

#endif
