// SPDX-License-Identifier: GPL-2.0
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
	if (!is_stdout(path) && !freopen(path, "w", stdout))
		die_errno("cannot write %s", escape(path));
}

void output_redirect_document(const char *path, const char *what)
{
	output_redirect(path);
	if (isatty(fileno(stdout)))
		die("will not write %s to a terminal; name a file with -o",
		    what);
}

/* So that a crash cannot lose the file's name while its data is synced. */
static void sync_directory_of(const char *path)
{
	const char *slash = strrchr(path, '/');
	char *name = slash ? xstrndup(path, slash - path + 1) : xstrdup(".");
	int directory = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	free(name);
	if (directory < 0)
		return;
	fsync(directory);
	close(directory);
}

static int create_recording(const char *path)
{
	int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC;
	struct stat status;
	int fd;

	/* An empty file is no recording, and must not displace a real .old. */
	if (!lstat(path, &status) && S_ISREG(status.st_mode) &&
	    status.st_size) {
		char *old = xasprintf("%s.old", path);

		if (rename(path, old))
			die_errno("cannot keep %s as %s", escape(path),
				  escape(old));
		free(old);
		flags |= O_EXCL;
	}
	fd = open(path, flags, 0600);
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
