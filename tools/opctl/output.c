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
	if (is_stdout(path))
		return;
	refuse_foreign_links(path);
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

	refuse_foreign_links(path);
	fd = create_file(path, make_way(path), 0600);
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
