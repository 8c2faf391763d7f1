// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/pprof/recording.h"
#include "opctl/output.h"

static bool is_stdout(const char *path)
{
	return !path || !strcmp(path, "-");
}

void output_redirect(const char *path)
{
	int fd;

	if (is_stdout(path))
		return;
	fd = create_output(path);
	if (fd == STDOUT_FILENO)
		return;
	if (fflush(stdout) || dup2(fd, STDOUT_FILENO) < 0)
		die_errno("cannot write %s", escape(path));
	close(fd);
}

void output_redirect_document(const char *path, const char *what)
{
	output_redirect(path);
	if (isatty(fileno(stdout)))
		die("will not write %s to a terminal; name a file with -o",
		    what);
}

/* Returns the flag to open @path with, once an earlier file is out of the way. */
static int make_way(int directory, const char *name, const char *path)
{
	struct stat status;
	char *old;

	if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW))
		return O_EXCL;
	if (!S_ISREG(status.st_mode))
		return O_TRUNC;
	/* An empty file is no recording, and must not displace a real .old. */
	if (!status.st_size) {
		if (!is_foreign(&status))
			return O_TRUNC;
		if (unlinkat(directory, name, 0))
			die_errno("cannot replace %s", escape(path));
		return O_EXCL;
	}
	old = xasprintf("%s.old", name);
	if (renameat(directory, name, directory, old))
		die_errno("cannot keep %s as %s.old", escape(path),
			  escape(path));
	free(old);
	return O_EXCL;
}

static int create_recording(const char *path)
{
	const char *name;
	int directory = open_parent(path, &name), fd = -1;

	if (directory >= 0)
		fd = create_file_at(directory, name, path,
				    make_way(directory, name, path), 0600);
	if (fd < 0)
		die_errno("cannot write %s", escape(path));
	sync_directory(directory);
	close(directory);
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
