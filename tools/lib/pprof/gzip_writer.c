// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/pprof/gzip_writer.h"

#define FASTEST_LEVEL 1

void gzip_buffer_grow(struct gzip_buffer *buffer, size_t more)
{
	buffer->room = 2 * buffer->size + more;
	buffer->bytes = xreallocarray(buffer->bytes, buffer->room, 1);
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

/* By libdeflate, which takes a third fewer instructions than zlib. */
static void pack(struct gzip_writer *writer, size_t size)
{
	size_t room = libdeflate_gzip_compress_bound(writer->compressor, size);

	writer->packed.size = 0;
	writer->packed.size = libdeflate_gzip_compress(
		writer->compressor, writer->plain.bytes, size,
		gzip_buffer_reserve(&writer->packed, room), room);
	if (!writer->packed.size)
		die("cannot compress the recording");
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
	writer->compressor = libdeflate_alloc_compressor(FASTEST_LEVEL);
	if (!writer->compressor)
		die("out of memory");
}

void gzip_writer_free(struct gzip_writer *writer)
{
	finish_sync(writer);
	libdeflate_free_compressor(writer->compressor);
	free(writer->plain.bytes);
	free(writer->packed.bytes);
}
