// SPDX-License-Identifier: GPL-2.0
/* Brings a file that is no recording into memory. */
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/pprof/foreign.h"

#define CHUNK_SIZE (1 << 20)

char *foreign_refuse_perf_data(const void *data, size_t size, const char *name)
{
	/* The magic is a number, in the byte order of the machine. */
	if (size < 8 || (memcmp(data, "PERFILE2", 8) != 0 &&
			 memcmp(data, "2ELIFREP", 8) != 0))
		return NULL;
	return xasprintf(
		"%s is perf's own format; convert it with: perf script -F +pid -i %s | opctl import -",
		escape(name),
		strcmp(name, "standard input") ? escape(name) : "perf.data");
}

static void *too_large(const char *name, char **error)
{
	return fail(
		error,
		"%s is not an nmiprof recording, and is over the limit of %d MiB for other pprof files",
		escape(name), FOREIGN_SIZE_LIMIT >> 20);
}

/* @fd may be a pipe, so zlib gets a copy with the start put back. */
static bool copy_rest(int copy, int fd, const char *name, size_t size,
		      char **error)
{
	char bytes[1 << 16];
	ssize_t got;

	while ((got = read(fd, bytes, sizeof(bytes))) > 0) {
		size += got;
		if (size > FOREIGN_SIZE_LIMIT)
			return too_large(name, error);
		if (write(copy, bytes, got) != got)
			break;
	}
	return !got || fail(error, "cannot read %s: %m", escape(name));
}

static uint8_t *unpack(gzFile file, const char *name, size_t *size,
		       char **error)
{
	uint8_t *data = NULL;
	int got, status;

	*size = 0;
	do {
		data = xreallocarray(data, *size + CHUNK_SIZE, 1);
		got = gzread(file, data + *size, CHUNK_SIZE);
		*size += got > 0 ? got : 0;
	} while (got == CHUNK_SIZE && *size <= FOREIGN_SIZE_LIMIT);

	gzerror(file, &status);
	if (status == Z_OK && *size <= FOREIGN_SIZE_LIMIT)
		return data;
	free(data);
	if (status == Z_OK)
		return too_large(name, error);
	return fail(error, "cannot read %s: its gzip data is %s", escape(name),
		    status == Z_BUF_ERROR ? "cut short" : "damaged");
}

uint8_t *foreign_load(int fd, const char *name, const uint8_t *start,
		      size_t *size, char **error)
{
	uint8_t *data = NULL;
	gzFile file;
	int copy;

	*error = foreign_refuse_perf_data(start, *size, name);
	if (*error)
		return NULL;

	copy = memfd_create("profile", MFD_CLOEXEC);
	if (copy < 0 || write(copy, start, *size) != (ssize_t)*size)
		die_errno("cannot hold %s", escape(name));
	if (!copy_rest(copy, fd, name, *size, error)) {
		close(copy);
		return NULL;
	}
	lseek(copy, 0, SEEK_SET);
	file = gzdopen(copy, "r");
	if (!file)
		die("out of memory");
	data = unpack(file, name, size, error);
	gzclose(file);
	return data;
}
