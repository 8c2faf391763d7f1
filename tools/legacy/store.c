// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "legacy/legacy.h"
#include "legacy/store.h"
#include "lib/base/create.h"
#include "lib/base/file.h"

char *store_path(const char *directory, const char *session)
{
	return xasprintf("%s/samples/%s", directory, session);
}

int store_add(const char *path)
{
	int fd = -1;

	make_directories(path);
	for (unsigned int number = 1; fd < 0; number++) {
		char *name = xasprintf("%s/%u.pb.gz", path, number);

		fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (fd < 0 && errno != EEXIST)
			die_errno("cannot write %s", escape(name));
		free(name);
	}
	return fd;
}

static int is_recording(const struct dirent *entry)
{
	return !fnmatch("*.pb.gz", entry->d_name, FNM_PERIOD);
}

static struct strtab list_recordings(const char *path)
{
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_recording, versionsort);
	struct strtab list = {};

	if (count < 0 && errno != ENOENT)
		die_errno("cannot read %s", escape(path));
	for (int i = 0; i < count; i++) {
		char *name = xasprintf("%s/%s", path, entries[i]->d_name);

		strtab_add(&list, name);
		free(name);
		free(entries[i]);
	}
	free(entries);
	return list;
}

/* One that a crash left without its header must not hide all the others. */
static void load_one(const char *path, struct profile *profile,
		     const struct recording_filter *filter)
{
	int fd = open_regular(AT_FDCWD, path, 0);
	struct stat status;
	char *error;

	if (fd < 0 || fstat(fd, &status))
		die_errno("cannot read %s", escape(path));
	if (status.st_size &&
	    !recording_read(profile, fd, path, filter, &error)) {
		warnx("%s", error);
		free(error);
	}
	close(fd);
}

void store_load(const char *path, struct profile *profile,
		const struct recording_filter *filter)
{
	struct stat status;
	struct strtab list;

	if (!stat(path, &status) && !S_ISDIR(status.st_mode)) {
		recording_load(profile, path, filter);
		return;
	}
	list = list_recordings(path);
	for (uint32_t i = 0; i < list.nr_strings; i++)
		load_one(list.strings[i], profile, filter);
	strtab_free(&list);
}

bool store_is_empty(const char *path)
{
	struct strtab list = list_recordings(path);
	bool empty = !list.nr_strings;

	strtab_free(&list);
	return empty;
}

void store_remove(const char *path)
{
	struct strtab list = list_recordings(path);

	for (uint32_t i = 0; i < list.nr_strings; i++)
		if (remove_file(list.strings[i]))
			die_errno("cannot delete %s", escape(list.strings[i]));
	strtab_free(&list);
	remove_directory(path);
}
