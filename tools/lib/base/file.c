// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/escape.h"
#include "lib/base/file.h"
#include "lib/base/util.h"

#define MIN_CAPACITY (64 << 10)

static const char too_large[] = "larger than the limit of 512 MiB";

/* Faulting in a histogram's worth of small pages costs more than reading it. */
static void prefer_huge_pages(char *data, size_t size)
{
	size_t into_page = (uintptr_t)data % getpagesize();

	madvise(data - into_page, size + into_page, MADV_HUGEPAGE);
}

/* Returns NULL, or why the file could not be read to its end. */
static const char *read_to_end(gzFile file, size_t expected, char **data,
			       size_t *size)
{
	/* A byte to spare, so that the end of the file shows as a short read. */
	size_t capacity = MAX(expected + 1, MIN_CAPACITY);
	int status, got;

	if (expected > FILE_SIZE_LIMIT)
		return too_large;
	for (;;) {
		*data = xreallocarray(*data, capacity, 1);
		prefer_huge_pages(*data, capacity);
		got = gzread(file, *data + *size, capacity - *size);
		if (got < 0)
			break;
		*size += got;
		if (*size < capacity)
			break;
		if (*size > FILE_SIZE_LIMIT)
			return too_large;
		capacity = MIN(2 * capacity, FILE_SIZE_LIMIT + 1);
	}

	gzerror(file, &status);
	if (status == Z_ERRNO)
		return strerror(errno);
	if (status == Z_BUF_ERROR)
		return "the gzip data is cut short";
	return status == Z_OK ? NULL : "the gzip data is damaged";
}

char *read_file(const char *path, size_t *size, char **error)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
				     dup(STDIN_FILENO);
	const char *problem;
	char *data = NULL;
	struct stat info;
	gzFile file;

	if (fd < 0)
		return fail(error, "%s: %s", escape(path), strerror(errno));
	file = gzdopen(fd, "r");
	if (!file || fstat(fd, &info))
		die_errno("%s", escape(path));

	*size = 0;
	problem = read_to_end(file, MIN(info.st_size, FILE_SIZE_LIMIT + 1),
			      &data, size);
	gzclose(file);
	if (problem) {
		free(data);
		return fail(error, "%s: %s", escape(path), problem);
	}
	data[*size] = '\0';
	return data;
}

/* Reading one of the kernel's own files, such as /proc/kmsg, can use it up. */
static bool holds_stored_bytes(int fd)
{
	struct statfs filesystem;
	struct stat status;

	if (fstat(fd, &status) || fstatfs(fd, &filesystem))
		return false;
	errno = EINVAL;
	return S_ISREG(status.st_mode) &&
	       filesystem.f_type != PROC_SUPER_MAGIC &&
	       filesystem.f_type != SYSFS_MAGIC &&
	       filesystem.f_type != DEBUGFS_MAGIC &&
	       filesystem.f_type != TRACEFS_MAGIC;
}

int open_regular(int directory, const char *path, int flags)
{
	int place = openat(directory, path, flags | O_PATH | O_CLOEXEC);
	int fd = -1, error;
	char link[32];

	if (place < 0)
		return -1;
	/* By the path again, it could be a device by now.  A lease would block. */
	snprintf(link, sizeof(link), "/proc/self/fd/%d", place);
	if (holds_stored_bytes(place))
		fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	error = errno;
	close(place);
	errno = error;
	return fd;
}

char *skip_byte_order_mark(char *text)
{
	static const char mark[] = "\xef\xbb\xbf";

	return strncmp(text, mark, strlen(mark)) ? text : text + strlen(mark);
}
