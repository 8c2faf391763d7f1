// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/pprof/gzip_reader.h"
#include "lib/pprof/recording_format.h"

struct gzip_reader *gzip_reader_open(int fd)
{
	struct gzip_reader *members = xcalloc(1, sizeof(*members));

	members->fd = fd;
	members->room = sizeof(members->input);
	members->data = xmalloc(members->room);
	if (inflateInit2(&members->zlib, GZIP_WINDOW_BITS) != Z_OK)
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

static void keep_start(struct gzip_reader *members, size_t size)
{
	members->start =
		xreallocarray(members->start, members->start_size + size, 1);
	memcpy(members->start + members->start_size, members->input, size);
	members->start_size += size;
}

enum member_status gzip_reader_next(struct gzip_reader *members)
{
	z_stream *zlib = &members->zlib;
	int status = Z_OK;

	if (members->fd < 0)
		return next_in_memory(members);
	inflateReset(zlib);
	while (status == Z_OK) {
		if (!zlib->avail_in) {
			ssize_t got = read(members->fd, members->input,
					   sizeof(members->input));

			if (got < 0)
				return MEMBER_UNREADABLE;
			if (!got)
				return zlib->total_in ? MEMBER_TORN :
							MEMBER_NONE;
			if (!members->end)
				keep_start(members, got);
			zlib->next_in = members->input;
			zlib->avail_in = got;
		}
		if (zlib->total_out == members->room) {
			members->room *= 2;
			members->data =
				xreallocarray(members->data, members->room, 1);
		}
		zlib->next_out = members->data + zlib->total_out;
		zlib->avail_out = members->room - zlib->total_out;
		status = inflate(zlib, Z_NO_FLUSH);
		if (zlib->total_out > MEMBER_LIMIT)
			return MEMBER_TOO_LARGE;
	}
	if (status == Z_MEM_ERROR)
		die("out of memory");
	if (status != Z_STREAM_END)
		return MEMBER_DAMAGED;
	members->size = zlib->total_out;
	members->end += zlib->total_in;
	return MEMBER_WHOLE;
}

void gzip_reader_close(struct gzip_reader *members)
{
	inflateEnd(&members->zlib);
	free(members->data);
	free(members->start);
	free(members);
}
