// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/pprof/gzip_writer.h"
#include "lib/pprof/recording_format.h"

/*
 * Once its 64 KiB buffer is full, zlib spends a third of its time on sliding the
 * window.  A full flush empties the buffer, and a row needs only its neighbours.
 */
#define PIECE_SIZE (63 << 10)

static uint8_t *reserve(struct gzip_buffer *buffer, size_t more)
{
	if (buffer->room - buffer->size < more) {
		buffer->room = 2 * buffer->size + more;
		buffer->bytes = xreallocarray(buffer->bytes, buffer->room, 1);
	}
	return buffer->bytes + buffer->size;
}

static int write_packed(const struct gzip_writer *writer)
{
	const uint8_t *bytes = writer->packed.bytes;
	bool waits = writer->wait && writer->whole < 0;
	size_t size = writer->packed.size;

	while (size) {
		ssize_t done;

		if (waits && !writer->wait(writer->wait_arg))
			return -ETIMEDOUT;
		/* A pipe that has any room takes this much at once. */
		done = write(writer->fd, bytes,
			     waits && size > PIPE_BUF ? PIPE_BUF : size);
		if (done < 0 && errno == EINTR)
			continue;
		if (done < 0)
			return -errno;
		bytes += done;
		size -= done;
	}
	return 0;
}

static void pack(struct gzip_writer *writer, size_t left)
{
	z_stream *zlib = &writer->zlib;

	/* The best match for a row is in the last few, and is the whole row. */
	deflateReset(zlib);
	deflateTune(zlib, 4, 6, 258, 4);
	zlib->next_in = writer->plain.bytes;
	writer->packed.size = 0;
	while (left) {
		zlib->avail_in = left < PIECE_SIZE ? left : PIECE_SIZE;
		left -= zlib->avail_in;
		/* Far more than zlib adds to what it cannot shrink. */
		zlib->avail_out = 2 * PIECE_SIZE;
		zlib->next_out = reserve(&writer->packed, zlib->avail_out);
		if (deflate(zlib, left ? Z_FULL_FLUSH : Z_FINISH) !=
		    (left ? Z_OK : Z_STREAM_END))
			die("cannot compress the recording");
		writer->packed.size = zlib->total_out;
	}
}

void gzip_end_member(struct gzip_writer *writer)
{
	const struct gzip_buffer *packed = &writer->packed;
	size_t size = writer->plain.size;

	writer->plain.size = 0;
	if (writer->error || !size)
		return;

	pack(writer, size);
	writer->error = -write_packed(writer);
	if (writer->whole < 0)
		return;
	if (!writer->error)
		writer->whole += packed->size;
	else if (ftruncate(writer->fd, writer->whole))
		warn("cannot cut the torn end off the recording");
}

uint8_t *gzip_reserve(struct gzip_writer *writer, size_t size)
{
	return reserve(&writer->plain, size);
}

void gzip_commit(struct gzip_writer *writer, size_t size)
{
	if (gzip_extend(writer, size) >= MEMBER_TARGET)
		gzip_end_member(writer);
}

static bool needs_sync(const struct gzip_writer *writer)
{
	return !writer->error && writer->whole >= 0;
}

/* EINVAL is a file system with nothing to sync. */
static void note_sync_error(struct gzip_writer *writer, int error)
{
	if (!writer->error && error != EINVAL)
		writer->error = error;
}

static void finish_sync(struct gzip_writer *writer)
{
	const struct aiocb *sync = &writer->sync;

	if (!writer->is_syncing)
		return;
	while (aio_error(sync) == EINPROGRESS)
		aio_suspend(&sync, 1, NULL);
	note_sync_error(writer, aio_error(sync));
	writer->is_syncing = false;
}

int gzip_sync(struct gzip_writer *writer)
{
	gzip_end_member(writer);
	finish_sync(writer);
	if (needs_sync(writer) && fdatasync(writer->fd))
		note_sync_error(writer, errno);
	return writer->error;
}

int gzip_start_sync(struct gzip_writer *writer)
{
	/* The C library's thread is to last from one second to the next. */
	const struct aioinit pool = { .aio_threads = 1, .aio_idle_time = 10 };

	gzip_end_member(writer);
	if (writer->is_syncing && aio_error(&writer->sync) == EINPROGRESS)
		return writer->error;
	finish_sync(writer);
	if (!needs_sync(writer))
		return writer->error;
	aio_init(&pool);
	writer->sync =
		(struct aiocb){ .aio_fildes = writer->fd,
				.aio_sigevent.sigev_notify = SIGEV_NONE };
	writer->is_syncing = !aio_fsync(O_DSYNC, &writer->sync);
	/* At a limit on tasks there is no thread to be had. */
	return writer->is_syncing ? 0 : gzip_sync(writer);
}

void gzip_writer_init(struct gzip_writer *writer, int fd)
{
	struct stat status;

	*writer = (struct gzip_writer){ .fd = fd, .whole = -1 };
	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		writer->whole = status.st_size;
	if (deflateInit2(&writer->zlib, Z_BEST_SPEED, Z_DEFLATED,
			 GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
		die("out of memory");
}

void gzip_writer_free(struct gzip_writer *writer)
{
	finish_sync(writer);
	deflateEnd(&writer->zlib);
	free(writer->plain.bytes);
	free(writer->packed.bytes);
}
