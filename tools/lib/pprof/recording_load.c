// SPDX-License-Identifier: GPL-2.0
/* Reads a recording, or any other pprof file. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/pprof/recording_members.h"

/* By way of the file's format, so that filters and sums have one home. */
bool recording_add(struct profile *profile, struct profile *part,
		   const char *name, const struct recording_filter *filter,
		   char **error)
{
	int fd = memfd_create("recording", MFD_CLOEXEC);
	struct gzip_reader *members = gzip_reader_open(fd);
	enum read_result result;

	if (fd < 0 || recording_write(fd, part) || lseek(fd, 0, SEEK_SET))
		die_errno("cannot hold %s", escape(name));
	result = recording_read_members(profile, members, name, filter, error);
	gzip_reader_close(members);
	close(fd);
	return result == READ_DONE;
}

bool recording_read_unpacked(struct profile *profile, const void *data,
			     size_t size, const char *name,
			     const struct recording_filter *filter,
			     char **error)
{
	struct profile part = {};
	enum read_result result = foreign_read(&part, data, size, name, error);
	bool ok = result == READ_DONE &&
		  recording_add(profile, &part, name, filter, error);
	struct gzip_reader *members;

	profile_free(&part);
	if (result != READ_OTHER_KIND)
		return ok;

	members = gzip_reader_of_member(data, size);
	result = recording_read_members(profile, members, name, filter, error);
	gzip_reader_close(members);
	if (result == READ_OTHER_KIND)
		fail(error, "%s is malformed: bad header", escape(name));
	return result == READ_DONE;
}

bool recording_read(struct profile *profile, int fd, const char *name,
		    const struct recording_filter *filter, char **error)
{
	struct gzip_reader *members = gzip_reader_open(fd);
	enum read_result result =
		recording_read_members(profile, members, name, filter, error);
	size_t size = members->input_size;
	uint8_t *data = NULL;
	bool ok;

	protect_input(fd);
	if (result == READ_OTHER_KIND)
		data = foreign_load(fd, name, members->input, &size, error);
	gzip_reader_close(members);
	if (!data)
		return result == READ_DONE;
	ok = recording_read_unpacked(profile, data, size, name, filter, error);
	free(data);
	return ok;
}

void recording_load(struct profile *profile, const char *path,
		    const struct recording_filter *filter)
{
	bool piped = !strcmp(path, "-");
	int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	char *error;

	if (fd < 0 && errno == ENOENT && !strcmp(path, RECORDING_DEFAULT_PATH))
		die("there is no %s here: run 'opctl record' first, or name a file with -i",
		    path);
	if (fd < 0)
		die_errno("cannot open %s", escape(path));
	if (isatty(fd))
		die("will not read a recording from a terminal");
	if (!recording_read(profile, fd, piped ? "standard input" : path,
			    filter, &error))
		die("%s", error);
	if (!piped)
		close(fd);
}
