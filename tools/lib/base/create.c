// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"

/* To be freed. */
static char *directory_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? xstrndup(path, slash - path + 1) : xstrdup(".");
}

bool is_foreign(const struct stat *status)
{
	return status->st_uid && status->st_uid != geteuid();
}

void refuse_foreign_links(const char *path)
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

int create_file(const char *path, int flags, mode_t mode)
{
	char *directory = directory_of(path);
	struct stat status;
	int fd;

	refuse_foreign_links(path);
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

FILE *create_text(const char *path)
{
	FILE *file;

	refuse_foreign_links(path);
	file = fopen(path, "we");
	if (!file)
		die_errno("cannot write %s", escape(path));
	return file;
}

void sync_directory_of(const char *path)
{
	char *name = directory_of(path);
	int directory = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	free(name);
	if (directory < 0)
		return;
	fsync(directory);
	close(directory);
}
