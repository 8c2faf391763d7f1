// SPDX-License-Identifier: GPL-2.0
#include <libdeflate.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/util.h"
#include "lib/pprof/gzip_reader.h"
#include "lib/pprof/recording_format.h"

/* A recorder's members are smaller than these, packed and plain. */
#define USUAL_PACKED ((size_t)512 << 10)
#define USUAL_PLAIN (2 << 20)

#define PACKED_LIMIT ((size_t)2 * MEMBER_LIMIT)

struct gzip_reader *gzip_reader_open(int fd)
{
	struct gzip_reader *members = xcalloc(1, sizeof(*members));

	members->fd = fd;
	members->room = USUAL_PLAIN;
	members->data = xmalloc(members->room);
	members->decompressor = libdeflate_alloc_decompressor();
	if (!members->decompressor)
		die("out of memory");
	return members;
}

struct gzip_reader *gzip_reader_of_member(const void *data, size_t size)
{
	struct gzip_reader *members = gzip_reader_open(-1);

	members->data =
		memcpy(xreallocarray(members->data, size + 1, 1), data, size);
	members->size = size;
	return members;
}

static enum member_status next_in_memory(struct gzip_reader *members)
{
	if (members->end)
		return MEMBER_NONE;
	members->end = members->size;
	return members->size ? MEMBER_WHOLE : MEMBER_NONE;
}

static size_t untaken(const struct gzip_reader *members)
{
	return members->input_size - members->taken;
}

/* Reads until @size bytes are untaken, or the file ends.  False on an error. */
static bool read_ahead(struct gzip_reader *members, size_t size)
{
	members->input_size = untaken(members);
	if (members->taken)
		memmove(members->input, members->input + members->taken,
			members->input_size);
	members->taken = 0;
	members->input = xreallocarray(members->input, size, 1);
	while (members->input_size < size && !members->at_eof) {
		ssize_t got = read(members->fd,
				   members->input + members->input_size,
				   size - members->input_size);

		if (got < 0)
			return false;
		members->input_size += got;
		members->at_eof = !got;
	}
	return true;
}

/* libdeflate is three times as fast, but does not say why it has failed. */
static enum member_status diagnose(struct gzip_reader *members)
{
	z_stream zlib = { .next_in = members->input + members->taken,
			  .avail_in = untaken(members),
			  .next_out = members->data,
			  .avail_out = members->room };
	int status;

	if (inflateInit2(&zlib, GZIP_WINDOW_BITS) != Z_OK)
		die("out of memory");
	status = inflate(&zlib, Z_NO_FLUSH);
	inflateEnd(&zlib);
	if (status == Z_MEM_ERROR)
		die("out of memory");
	if (status != Z_OK)
		return MEMBER_DAMAGED;
	return zlib.avail_in ? MEMBER_TOO_LARGE : MEMBER_TORN;
}

/* With the input that has been read, and the room that there is. */
static enum member_status unpack(struct gzip_reader *members)
{
	size_t packed;

	if (!untaken(members))
		return MEMBER_NONE;
	if (libdeflate_gzip_decompress_ex(
		    members->decompressor, members->input + members->taken,
		    untaken(members), members->data, members->room, &packed,
		    &members->size) != LIBDEFLATE_SUCCESS)
		return diagnose(members);
	members->taken += packed;
	members->end += packed;
	return MEMBER_WHOLE;
}

enum member_status gzip_reader_next(struct gzip_reader *members)
{
	if (members->fd < 0)
		return next_in_memory(members);
	if (untaken(members) < USUAL_PACKED && !members->at_eof &&
	    !read_ahead(members, 2 * USUAL_PACKED))
		return MEMBER_UNREADABLE;

	for (;;) {
		enum member_status status = unpack(members);

		if (status == MEMBER_TOO_LARGE &&
		    members->room < MEMBER_LIMIT) {
			members->room *= 2;
			members->data =
				xreallocarray(members->data, members->room, 1);
		} else if (status != MEMBER_TORN || members->at_eof) {
			return status;
		} else if (untaken(members) >= PACKED_LIMIT) {
			return MEMBER_TOO_LARGE;
		} else if (!read_ahead(members, 2 * untaken(members))) {
			return MEMBER_UNREADABLE;
		}
	}
}

void gzip_reader_close(struct gzip_reader *members)
{
	libdeflate_free_decompressor(members->decompressor);
	free(members->data);
	free(members->input);
	free(members);
}
