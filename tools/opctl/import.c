// SPDX-License-Identifier: GPL-2.0
/* opctl import: a recording from what cat could save, or another tool wrote. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/analysis/bins.h"
#include "lib/base/escape.h"
#include "lib/stream/stream.h"
#include "lib/symbols/symbolizer.h"
#include "lib/unwind/unwinder.h"
#include "opctl/commands.h"
#include "opctl/convert/convert.h"
#include "opctl/heading.h"
#include "opctl/input.h"
#include "opctl/output.h"
#include "uapi/stream.h"

#define MAGIC_SIZE (sizeof(NP_STREAM_MAGIC) - 1)
/* A bin for each byte of 64 MiB of text. */
#define MAX_HISTOGRAM_SIZE ((256U << 20) + 4)
/* Enough to tell what kind of file it is. */
#define START_SIZE 256
#define CHUNK_SIZE (1U << 20)

static const char help[] =
	"Usage: opctl import [OPTION]... FILE...\n"
	"Make a recording from the text of perf script, folded stacks, any pprof\n"
	"file, or a copy of /dev/oprofile/stream or /proc/profile.\n"
	"A FILE may be gzipped, or - for standard input.  Several are summed.\n\n"
	"  -o, --output FILE    write FILE or -, not nmiprof.pb.gz\n" NAMING_HELP
	"  -h, --help           print this\n\n"
	"Examples:\n"
	"  perf script -F +pid | opctl import - && opctl report\n"
	"  opctl import --sysroot ~/board/rootfs capture && opctl report\n"
	"  opctl import -m System.map profile.saved\n";

struct import {
	struct profile profile;
	const struct image_paths *paths;
	struct kmap *map;
	struct unwinder *unwinder;
	gzFile file;
	const char *plain_name, *name; /* the second is escaped */
	char start[START_SIZE];
	size_t start_size;
};

/* 0 at the end, which for a gzipped file may be where it was cut. */
static size_t read_input(const struct import *import, void *to, size_t size)
{
	int got = gzread(import->file, to, size), code;
	const char *why = gzerror(import->file, &code);

	if (got < 0 && code == Z_ERRNO)
		die_errno("cannot read %s", import->name);
	if (got < 0)
		die("cannot read %s: %s", import->name, strrchr(why, ':') + 2);
	return got;
}

static void read_tables(uint32_t mapping, uint32_t pid __maybe_unused,
			void *arg)
{
	struct import *import = arg;
	char *error = NULL;
	struct image *image = image_find(&import->profile.mappings[mapping],
					 NULL, import->paths, &error);

	/* Callers cannot be found later, as names can. */
	if (!image)
		warnx("stacks will be cut: %s", error);
	unwinder_give_tables(import->unwinder, mapping,
			     image ? unwind_tables_of(image) : NULL);
	image_close(image);
	free(error);
}

static struct stream *start_decoding(struct import *import)
{
	const struct unwinder_options unwinding = {
		.request_tables = read_tables,
		.arg = import,
	};
	struct stream_options decoding = {
		.stext = import->map ? import->map->stext : 0,
		.etext = import->map ? import->map->etext : 0,
	};

	import->unwinder =
		unwinder_new(&import->profile, &unwinding, &decoding);
	return stream_new(&import->profile, &decoding);
}

static void import_stream(struct import *import)
{
	struct stream *stream = start_decoding(import);
	size_t size = MAGIC_SIZE, room;
	const char *why;

	memcpy(stream_space(stream, &room), import->start, size);
	while (size && stream_decode(stream, size)) {
		void *space = stream_space(stream, &room);

		size = read_input(import, space, room);
	}

	why = stream_error(stream);
	if (!stream_has_started(stream) || !import->profile.nr_events)
		die("cannot import %s: %s", import->name,
		    why ?: "it ends before sampling began; write 1 to enable while cat runs");
	if (why)
		warnx("%s is damaged at byte %" PRIu64
		      " (%s); what comes before is imported",
		      import->name, stream_position(stream), why);
	else if (!stream_has_stopped(stream))
		warnx("%s ends at byte %" PRIu64
		      ", before sampling stopped; all up to there is imported",
		      import->name, stream_position(stream));
	unwinder_free(import->unwinder);
	stream_free(stream);
}

static char *read_all(const struct import *import, size_t *whole_size)
{
	size_t size = import->start_size, got;
	char *data = xmalloc(START_SIZE);

	memcpy(data, import->start, size);
	do {
		if (size > MAX_HISTOGRAM_SIZE)
			die("%s is no stream or text, and is too large for a /proc/profile or a pprof file",
			    import->name);
		data = xreallocarray(data, size + CHUNK_SIZE, 1);
		got = read_input(import, data + size, CHUNK_SIZE);
		size += got;
	} while (got);
	*whole_size = size;
	return data;
}

/* The file says nothing of what was sampled, or how often. */
static uint32_t histogram_event(struct profile *profile)
{
	static const struct event event = { .name = "profile" };
	uint32_t found = profile_find_event(profile, event.name);

	if (found != PROFILE_NONE)
		return found;
	if (profile->nr_events == PROFILE_MAX_EVENTS)
		die("the files have over %d events", PROFILE_MAX_EVENTS);
	return profile_add_event(profile, &event);
}

static void import_histogram(struct import *import, struct bins *bins)
{
	static const struct mapping outside = { MAPPING_KERNEL_ANON,
						.path = "[outside the text]" };
	struct mapping text = { MAPPING_KERNEL, .path = "[kernel]" };
	struct profile *profile = &import->profile;
	uint32_t event, context, kernel;
	char *error;

	if (!import->map && !import->paths->vmlinux)
		die("%s is a /proc/profile; name its kernel with -m or --vmlinux",
		    import->name);
	error = import->map ? bins_check_map(bins, import->map) : NULL;
	if (error)
		die("%s", error);

	text.base = import->map ? import->map->stext : 0;
	kernel = profile_add_mapping(profile, &text);
	event = histogram_event(profile);
	context = profile_add_context(profile, &CONTEXT_UNKNOWN);
	profile_set_info(profile, INFO_TARGET, "the kernel's histogram");
	for (size_t i = 0; i < bins->nr_bins; i++) {
		uint32_t location;

		if (!bins->counts[i])
			continue;
		if (i < bins->nr_bins - 1)
			location = profile_add_location(
				profile, kernel, (uint64_t)i * bins->step);
		else
			location = profile_add_location(
				profile, profile_add_mapping(profile, &outside),
				0);
		profile_add_sample(profile, event, context, &location, 1,
				   bins->counts[i]);
	}
	bins_free(bins);
}

static void import_binary(struct import *import)
{
	size_t size;
	char *data = read_all(import, &size), *error;
	struct bins *bins;

	if (convert_add_pprof(&import->profile, data, size,
			      import->plain_name)) {
		free(data);
		return;
	}
	bins = bins_parse(data, size, import->name, BINS_ORDER_DETECT, &error);
	if (!bins)
		die("%s; nor is it a copy of /dev/oprofile/stream, a pprof file or text",
		    error);
	import_histogram(import, bins);
}

static void import_other(struct import *import)
{
	struct convert_source source = { import->plain_name, import->start,
					 .file = import->file };

	import->start_size += read_input(import,
					 import->start + import->start_size,
					 START_SIZE - import->start_size);
	source.size = import->start_size;
	convert_refuse_perf_data(source.start, source.size, source.name);
	if (convert_is_text(source.start, source.size, source.name))
		convert_add_text(&import->profile, source);
	else
		import_binary(import);
}

static void import_file(struct import *import, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	char *name = escape_dup(is_stdin ? "standard input" : path, "");
	int fd = is_stdin ? dup(STDIN_FILENO) :
			    open(path, O_RDONLY | O_CLOEXEC);

	import->plain_name = is_stdin ? "standard input" : path;
	import->name = name;
	import->file = fd < 0 ? NULL : gzdopen(fd, "rb");
	if (!import->file)
		die_errno("cannot read %s", name);
	import->start_size = read_input(import, import->start, MAGIC_SIZE);
	if (!import->start_size)
		die("%s is empty", name);
	if (import->start_size == MAGIC_SIZE &&
	    !memcmp(import->start, NP_STREAM_MAGIC, MAGIC_SIZE))
		import_stream(import);
	else
		import_other(import);
	gzclose(import->file);
	free(name);
}

int cmd_import(int argc, char **argv)
{
	static const struct option options[] = {
		NAMING_OPTIONS,
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	const char *output = RECORDING_DEFAULT_PATH;
	struct input input = {};
	struct import import = { .paths = &input.paths };
	struct symbolizer *symbolizer;
	char *error;
	int c;

	while ((c = getopt_long(argc, argv, NAMING_LETTERS "o:h", options,
				NULL)) != -1) {
		if (c == 'o') {
			output = optarg;
		} else if (c == 'h') {
			fputs(help, stdout);
			return EXIT_SUCCESS;
		} else if (!input_option(&input, c, optarg)) {
			usage_error(NULL);
		}
	}
	if (optind == argc)
		usage_error("name a file to import");

	symbolizer =
		symbolizer_new(&import.profile, &(struct symbolizer_options){
							.paths = input.paths });
	if (input.paths.system_map) {
		import.map = kmap_load(input.paths.system_map, &error);
		if (!import.map)
			die("%s", error);
	}
	for (int i = optind; i < argc; i++)
		import_file(&import, argv[i]);
	symbolizer_run(symbolizer);
	output_recording(output, &import.profile);
	heading_warn_losses(&import.profile);

	symbolizer_free(symbolizer);
	if (import.map)
		kmap_free(import.map);
	profile_free(&import.profile);
	return EXIT_SUCCESS;
}
