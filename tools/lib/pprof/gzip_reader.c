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

enum member_status gzip_reader_next(struct gzip_reader *members)
{
	z_stream *zlib = &members->zlib;
	int status = Z_OK;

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
	free(members);
}
