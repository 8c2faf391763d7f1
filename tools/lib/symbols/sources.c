// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/util.h"
#include "lib/symbols/debuginfod.h"
#include "lib/symbols/sources.h"

static void split_lines(struct source_file *file, size_t size)
{
	char *line = skip_byte_order_mark(file->text),
	     *limit = file->text + size;

	while (line < limit) {
		char *end = memchr(line, '\n', limit - line) ?: limit;

		*end = '\0';
		if (end > line && end[-1] == '\r')
			end[-1] = '\0';
		*ARRAY_APPEND(file->lines, file->nr_lines) = line;
		line = end + 1;
	}
}

/* Takes @path over.  A binary may name anything, such as a device or a pipe. */
static bool try_path(struct source_file *file, char *path)
{
	char *error = NULL;
	struct stat info;
	size_t size = 0;

	if (!stat(path, &info) && S_ISREG(info.st_mode) && info.st_size)
		file->text = read_file(path, &size, &error);
	if (!file->text) {
		free(error);
		free(path);
		return false;
	}
	file->path = path;
	file->mtime = info.st_mtime;
	split_lines(file, size);
	return true;
}

static bool try_directories(struct source_file *file, const char *directories,
			    const char *name)
{
	while (directories && *directories) {
		int length = strcspn(directories, ",");

		for (const char *tail = name; tail; tail = strchr(tail, '/')) {
			tail += *tail == '/';
			if (try_path(file, xasprintf("%.*s/%s", length,
						     directories, tail)))
				return true;
		}
		directories += length + (directories[length] == ',');
	}
	return false;
}

static void try_server(struct source_file *file, const char *build_id,
		       const char *name)
{
	char *path = fetch_file(FETCH_SOURCE, build_id, name);

	if (path && try_path(file, path))
		file->mtime = 0;
}

const struct source_file *sources_get(struct sources *sources, const char *name)
{
	size_t count = sources->names.nr_strings;
	uint32_t id = strtab_add(&sources->names, name);
	const char *root = *name == '/' ? "" : "./";
	struct source_file *file;

	if (id < count)
		return sources->files[id];

	file = xcalloc(1, sizeof(*file));
	*ARRAY_APPEND(sources->files, count) = file;
	if (!try_directories(file, sources->directories, name) &&
	    !(sources->sysroot &&
	      try_path(file, xasprintf("%s/%s", sources->sysroot, name))))
		try_path(file, xasprintf("%s%s", root, name));
	if (!file->path && sources->build_id)
		try_server(file, sources->build_id, name);
	return file;
}

void sources_free(struct sources *sources)
{
	for (uint32_t i = 0; i < sources->names.nr_strings; i++) {
		free(sources->files[i]->path);
		free(sources->files[i]->lines);
		free(sources->files[i]->text);
		free(sources->files[i]);
	}
	free(sources->files);
	sources->files = NULL;
	strtab_free(&sources->names);
}
