// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"

#define MAX_LINKS 40

struct walk {
	const char *path; /* for messages */
	unsigned int links;
	bool make;
	/* Refuse even our own link as the file, where others can write. */
	bool strict;
};

struct input {
	dev_t device;
	ino_t inode;
};

static struct input *inputs;
static size_t nr_inputs;

bool is_foreign(const struct stat *status)
{
	return status->st_uid && status->st_uid != geteuid();
}

void protect_input(int fd)
{
	struct stat status;

	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		*ARRAY_APPEND(inputs, nr_inputs) =
			(struct input){ status.st_dev, status.st_ino };
}

/* Passes @result and errno through. */
static int closing(int fd, int result)
{
	int error = errno;

	if (fd >= 0)
		close(fd);
	errno = error;
	return result;
}

static bool is_shared(int directory)
{
	struct stat status;

	return fstat(directory, &status) || is_foreign(&status) ||
	       status.st_mode & 0022;
}

/* A link in /proc, such as fd/1, has no target that could be spelt. */
static bool is_in_proc(int fd)
{
	struct statfs status;

	return !fstatfs(fd, &status) && status.f_type == PROC_SUPER_MAGIC;
}

/* Is the O_PATH descriptor @fd a link that may be followed?  Or else dies. */
static bool is_link(const struct walk *walk, int fd, const char *name)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || !S_ISLNK(status.st_mode))
		return false;
	if (is_foreign(&status))
		die("will not write %s through %s, another user's symbolic link; give the real path",
		    escape(walk->path), escape(name));
	return true;
}

/* Takes @fd over.  To be freed; NULL with errno set on an error. */
static char *read_link(struct walk *walk, int fd)
{
	char target[PATH_MAX];
	int length = closing(fd, readlinkat(fd, "", target, sizeof(target)));

	if (++walk->links > MAX_LINKS) {
		errno = ELOOP;
		return NULL;
	}
	return length < 0 ? NULL : xstrndup(target, length);
}

static int walk_to(struct walk *walk, int from, const char *path,
		   size_t length);

static int step_into(struct walk *walk, int from, const char *name)
{
	const int flags = O_PATH | O_CLOEXEC;
	/* O_DIRECTORY sets an automount off. */
	int fd = openat(from, name, flags | O_NOFOLLOW | O_DIRECTORY);
	char *target;

	if (fd < 0 && errno == ENOENT && walk->make &&
	    (!mkdirat(from, name, 0755) || errno == EEXIST))
		fd = openat(from, name, flags | O_NOFOLLOW | O_DIRECTORY);
	if (fd >= 0 || errno != ENOTDIR)
		return fd;

	fd = openat(from, name, flags | O_NOFOLLOW);
	if (!is_link(walk, fd, name)) {
		errno = ENOTDIR;
		return closing(fd, -1);
	}
	if (is_in_proc(fd))
		return closing(fd, openat(from, name, flags | O_DIRECTORY));
	target = read_link(walk, fd);
	fd = target ? walk_to(walk, from, target, strlen(target)) : -1;
	free(target);
	return fd;
}

static int walk_to(struct walk *walk, int from, const char *path, size_t length)
{
	char *copy = xstrndup(path, length), *rest = copy;
	int fd = openat(from, *path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);

	while (fd >= 0 && rest) {
		const char *name = strsep(&rest, "/");

		if (*name)
			fd = closing(fd, step_into(walk, fd, name));
	}
	free(copy);
	return fd;
}

static int walk_to_parent(struct walk *walk, int from, const char *path,
			  const char **name)
{
	const char *slash = strrchr(path, '/');

	*name = slash ? slash + 1 : path;
	return walk_to(walk, from, path, *name - path);
}

int open_directory(const char *path, bool make)
{
	struct walk walk = { .path = path, .make = make };

	return walk_to(&walk, AT_FDCWD, path, strlen(path));
}

int open_parent(const char *path, const char **name)
{
	struct walk walk = { .path = path };

	return walk_to_parent(&walk, AT_FDCWD, path, name);
}

static void refuse_planted_fifo(const struct walk *walk, int directory, int fd)
{
	struct stat status, parent;

	if (fd >= 0 && !fstat(fd, &status) && S_ISFIFO(status.st_mode) &&
	    is_foreign(&status) && !fstat(directory, &parent) &&
	    parent.st_mode & 0002)
		die("will not write to %s, another user's FIFO in a directory that others can write",
		    escape(walk->path));
}

static int open_last(struct walk *walk, int directory, const char *name,
		     int flags, mode_t mode)
{
	int fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char *target;

	if (!is_link(walk, fd, name) || flags & O_EXCL) {
		refuse_planted_fifo(walk, directory, fd);
		fd = closing(fd,
			     openat(directory, name, flags | O_NOFOLLOW, mode));
		refuse_planted_fifo(walk, directory, fd);
		return fd;
	}
	if (is_in_proc(fd))
		return closing(fd, openat(directory, name, flags, mode));
	if (walk->strict && walk->links == 0 && is_shared(directory))
		die("will not write through %s, a symbolic link in a directory that others can write",
		    escape(walk->path));
	target = read_link(walk, fd);
	fd = target ? walk_to_parent(walk, directory, target, &name) : -1;
	if (fd >= 0)
		fd = closing(fd, open_last(walk, fd, name, flags, mode));
	free(target);
	return fd;
}

/* The file is emptied only once it is known not to be an input. */
static int create(struct walk *walk, int directory, const char *name, int flags,
		  mode_t mode)
{
	int fd = open_last(walk, directory, *name ? name : ".",
			   (flags & ~O_TRUNC) | O_WRONLY | O_CREAT | O_NOCTTY |
				   O_CLOEXEC,
			   mode);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode))
		return fd;
	for (size_t i = 0; i < nr_inputs; i++)
		if (inputs[i].device == status.st_dev &&
		    inputs[i].inode == status.st_ino)
			die("will not write over %s, which is being read; name another file",
			    escape(walk->path));
	if (flags & O_TRUNC && status.st_size && ftruncate(fd, 0))
		return closing(fd, -1);
	return fd;
}

int create_file_at(int directory, const char *name, const char *path, int flags,
		   mode_t mode)
{
	struct walk walk = { .path = path, .strict = true };

	return directory < 0 ? -1 : create(&walk, directory, name, flags, mode);
}

int create_file(const char *path, int flags, mode_t mode)
{
	const char *name;
	int directory = open_parent(path, &name);

	return closing(directory,
		       create_file_at(directory, name, path, flags, mode));
}

int create_output(const char *path)
{
	struct walk walk = { .path = path };
	const char *name;
	int fd = open_parent(path, &name);

	if (fd >= 0)
		fd = closing(fd, create(&walk, fd, name, O_TRUNC, 0666));
	if (fd < 0)
		die_errno("cannot write %s", escape(path));
	return fd;
}

FILE *create_text(const char *path)
{
	FILE *file = fdopen(create_output(path), "w");

	if (!file)
		die_errno("cannot write %s", escape(path));
	return file;
}

static int remove_entry(const char *path, int flags)
{
	const char *name;
	int directory = open_parent(path, &name);

	return closing(directory,
		       directory < 0 ? -1 : unlinkat(directory, name, flags));
}

int remove_file(const char *path)
{
	return remove_entry(path, 0);
}

int remove_directory(const char *path)
{
	return remove_entry(path, AT_REMOVEDIR);
}

void sync_directory(int directory)
{
	int fd = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		closing(fd, fsync(fd));
}
