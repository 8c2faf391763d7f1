// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/escape.h"
#include "lib/recording.h"
#include "lib/util.h"
#include "opctl/output.h"

static bool is_stdout(const char *path)
{
	return !path || !strcmp(path, "-");
}

void output_redirect(const char *path)
{
	if (is_stdout(path))
		return;
	output_refuse_foreign_links(path);
	if (!freopen(path, "w", stdout))
		die_errno("cannot write %s", escape(path));
}

void output_redirect_document(const char *path, const char *what)
{
	output_redirect(path);
	if (isatty(fileno(stdout)))
		die("will not write %s to a terminal; name a file with -o",
		    what);
}

/* To be freed. */
static char *directory_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? xstrndup(path, slash - path + 1) : xstrdup(".");
}

static bool is_foreign(const struct stat *status)
{
	return status->st_uid && status->st_uid != geteuid();
}

void output_refuse_foreign_links(const char *path)
{
	char *prefix = xasprintf("%s/", path);
	struct stat status;

	for (char *end = strchr(prefix + 1, '/'); end;
	     end = strchr(end + 1, '/')) {
		*end = '\0';
		if (!lstat(prefix, &status) && S_ISLNK(status.st_mode) &&
		    is_foreign(&status))
			die("will not write through %s, another user's symbolic link; give the real path",
			    escape(prefix));
		*end = '/';
	}
	free(prefix);
}

int output_create(const char *path, int flags, mode_t mode)
{
	char *directory = directory_of(path);
	struct stat status;
	int fd;

	output_refuse_foreign_links(path);
	if (stat(directory, &status) || is_foreign(&status) ||
	    status.st_mode & 0022)
		flags |= O_NOFOLLOW;
	free(directory);
	fd = open(path, flags | O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC,
		  mode);
	if (fd < 0 && errno == ELOOP && flags & O_NOFOLLOW)
		die("will not write through %s, a symbolic link in a directory that others can write",
		    escape(path));
	return fd;
}

/* So that a crash cannot lose the file's name while its data is synced. */
static void sync_directory_of(const char *path)
{
	char *name = directory_of(path);
	int directory = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	free(name);
	if (directory < 0)
		return;
	fsync(directory);
	close(directory);
}

/* Returns the flag to open @path with, once an earlier file is out of the way. */
static int make_way(const char *path)
{
	struct stat status;
	char *old;

	if (lstat(path, &status))
		return O_EXCL;
	if (!S_ISREG(status.st_mode))
		return O_TRUNC;
	/* An empty file is no recording, and must not displace a real .old. */
	if (!status.st_size) {
		if (!is_foreign(&status))
			return O_TRUNC;
		if (unlink(path))
			die_errno("cannot replace %s", escape(path));
		return O_EXCL;
	}
	old = xasprintf("%s.old", path);
	if (rename(path, old))
		die_errno("cannot keep %s as %s", escape(path), escape(old));
	free(old);
	return O_EXCL;
}

static int create_recording(const char *path)
{
	int fd;

	output_refuse_foreign_links(path);
	fd = output_create(path, make_way(path), 0600);
	if (fd < 0)
		die_errno("cannot write %s", escape(path));
	sync_directory_of(path);
	return fd;
}

int output_open_recording(const char *path)
{
	int fd = is_stdout(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) :
				   create_recording(path);

	if (fd < 0)
		die_errno("cannot write to standard output");
	if (isatty(fd))
		die("will not write a recording to a terminal; name a file with -o");
	return fd;
}

void output_recording(const char *path, struct profile *profile)
{
	int fd = output_open_recording(path);

	if (recording_write(fd, profile) || close(fd))
		die_errno("cannot write %s", is_stdout(path) ?
						     "to standard output" :
						     escape(path));
}
