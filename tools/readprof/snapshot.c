// SPDX-License-Identifier: GPL-2.0
/* The file that --save writes.  readprof(1) gives the format. */
#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "readprof/readprof.h"

#define MAGIC "readprof-snapshot "
#define FORMAT_VERSION 1

bool snapshot_detect(const char *data)
{
	return !strncmp(data, MAGIC, strlen(MAGIC));
}

/* Parses the line "NAME NUMBER" and steps over it.  The caller frees NAME. */
static char *parse_heading(const char **at, const char *limit, uint64_t *number)
{
	const char *newline = memchr(*at, '\n', limit - *at);
	char *name, *space;

	if (!newline)
		return NULL;
	name = xstrndup(*at, newline - *at);
	space = strchr(name, ' ');
	if (!space || !parse_u64(space + 1, 10, number)) {
		free(name);
		return NULL;
	}
	*space = '\0';
	*at = newline + 1;
	return name;
}

static void parse_section(struct input *input, const char *name,
			  const char *data, size_t size, const char *path)
{
	char *copy = xmalloc(size + 1), *error = NULL;
	uint32_t *words = (uint32_t *)copy;

	memcpy(copy, data, size);
	copy[size] = '\0';

	if (!strcmp(name, "profile") && !input->bins) {
		for (size_t i = 0; i < size / sizeof(*words); i++)
			words[i] = le32toh(words[i]);
		input->bins =
			bins_parse(copy, size, path, BINS_ORDER_NATIVE, &error);
	} else if (!strcmp(name, "map") && !input->map) {
		input->map = kmap_parse(copy, size, path, &error);
	} else if (!strcmp(name, "status") && !input->status) {
		input->status = copy;
	} else if (!strcmp(name, "top") && !input->top) {
		input->top = copy;
	} else {
		free(copy);
	}
	if (error)
		die("%s", error);
}

void snapshot_parse(struct input *input, const char *data, size_t size,
		    const char *path)
{
	const char *at = data, *limit = data + size;
	uint64_t number;
	char *name = parse_heading(&at, limit, &number);

	if (!name || number != FORMAT_VERSION)
		die("%s: this readprof reads only version %d of the saved format",
		    escape(path), FORMAT_VERSION);

	for (;;) {
		free(name);
		name = parse_heading(&at, limit, &number);
		if (!name || number > (size_t)(limit - at))
			die("%s: the saved profile is cut short or damaged",
			    escape(path));
		if (!strcmp(name, "end"))
			break;
		parse_section(input, name, at, number, path);
		at += number;
	}
	free(name);

	if (!input->bins || !input->map)
		die("%s: the saved profile lacks its histogram or its map",
		    escape(path));
	input->bins->whole = true;
}

static void write_section(gzFile out, const char *name, const void *data,
			  size_t size)
{
	gzprintf(out, "%s %zu\n", name, size);
	gzfwrite(data, 1, size, out);
}

static void write_profile(gzFile out, const struct bins *bins)
{
	uint32_t *words = xcalloc(bins->nr_bins + 1, sizeof(*words));

	words[0] = htole32(bins->step);
	for (size_t i = 0; i < bins->nr_bins; i++)
		words[i + 1] = htole32(bins->counts[i]);
	write_section(out, "profile", words,
		      (bins->nr_bins + 1) * sizeof(*words));
	free(words);
}

static void write_map(gzFile out, const struct kmap *map)
{
	size_t size, end = kmap_first_above(map, map->etext);
	char *text;
	FILE *lines = xopen_memstream(&text, &size);

	for (size_t i = kmap_first_above(map, map->stext - 1); i < end; i++)
		fprintf(lines, "%016" PRIx64 " %c %s\n",
			map->symbols[i].address, map->symbols[i].type,
			map->symbols[i].name);
	xclose_memstream(lines);
	write_section(out, "map", text, size);
	free(text);
}

static int open_output(const char *path)
{
	/* Private, because the map gives away where KASLR put the kernel. */
	if (strcmp(path, "-") != 0)
		return create_file(path, O_TRUNC, 0600);
	if (isatty(STDOUT_FILENO))
		die("--save - would write binary data to a terminal");
	return dup(STDOUT_FILENO);
}

void snapshot_save(const struct input *input, const char *path)
{
	gzFile out = gzdopen(open_output(path), "w");
	int status;

	if (!out)
		die_errno("%s", escape(path));

	gzprintf(out, MAGIC "%d\n", FORMAT_VERSION);
	if (input->status)
		write_section(out, "status", input->status,
			      strlen(input->status));
	if (input->top)
		write_section(out, "top", input->top, strlen(input->top));
	write_map(out, input->map);
	write_profile(out, input->bins);
	write_section(out, "end", "", 0);

	gzerror(out, &status);
	if (status != Z_OK || gzclose(out) != Z_OK)
		die_errno("%s", escape(path));
}
