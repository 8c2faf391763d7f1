// SPDX-License-Identifier: GPL-2.0
/*
 * unwind-capture [-n] [-d DEPTH] CAPTURE: prints the count, the end and the frames
 * of each stack, from the root.  As in a recorder, tables come some time after
 * they were asked for, and the profile is flushed meanwhile.  With -n none come.
 */
#include <inttypes.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/symbols/symbolizer.h"
#include "lib/unwind/unwinder.h"

static struct profile profile;
static struct unwinder *unwinder;
static struct symbolizer *symbolizer;
static uint32_t *requests;
static size_t nr_requests, nr_answered;

static void request_tables(uint32_t mapping, uint32_t pid __maybe_unused,
			   void *arg __maybe_unused)
{
	*ARRAY_APPEND(requests, nr_requests) = mapping;
}

static bool answer_one(void)
{
	struct image *image;
	char *error = NULL;
	uint32_t mapping;

	if (nr_answered == nr_requests)
		return false;
	mapping = requests[nr_answered++];
	image = image_find(&profile.mappings[mapping], NULL,
			   &(struct image_paths){}, &error);
	unwinder_give_tables(unwinder, mapping,
			     image ? unwind_tables_of(image) : NULL);
	image_close(image);
	free(error);
	return true;
}

static void flush(void)
{
	static const char *const ends[NR_STACK_ENDS] = {
		"unknown",	 "whole",	"no-rule",	  "no-tables",
		"bad-rule",	 "too-large",	"too-deep",	  "no-room",
		"not-in-memory", "no-mappings", "no-user-frames",
	};

	symbolizer_run(symbolizer);
	for (uint32_t i = 0; i < profile.nr_samples; i++) {
		const struct sample *sample = &profile.samples[i];

		printf("%" PRIu64 " %s ", sample->count,
		       ends[profile.contexts[sample->context].stack_end]);
		for (int j = sample->depth; j--;) {
			uint32_t id = profile_frames(&profile, sample)[j];
			char buffer[LOCATION_NAME_SIZE];

			if (profile.locations[id].function == PROFILE_NONE)
				printf("%s+", mapping_name(location_mapping(
						      &profile, id)));
			printf("%s%c", location_name(&profile, id, buffer),
			       j ? ';' : '\n');
		}
	}
	if (profile.holds)
		profile_forget_samples(&profile);
	else
		profile_forget_locations(&profile);
}

int main(int argc, char **argv)
{
	struct unwinder_options options = { .request_tables = request_tables };
	struct stream_options decoding = {};
	struct stream *stream;
	bool answers = true;
	size_t size;
	FILE *in;
	int c;

	while ((c = getopt(argc, argv, "nd:")) != -1) {
		if (c == 'd')
			options.max_depth = parse_option_number(
				"-d", optarg, 1, PROFILE_MAX_DEPTH);
		answers &= c != 'n';
	}
	in = optind < argc ? fopen(argv[optind], "re") : NULL;
	if (!in)
		die("usage: unwind-capture [-n] [-d DEPTH] CAPTURE");
	symbolizer = symbolizer_new(&profile, &(struct symbolizer_options){});
	unwinder = unwinder_new(&profile, &options, &decoding);
	stream = stream_new(&profile, &decoding);
	do {
		void *space = stream_space(stream, &size);

		size = fread(space, 1, size, in);
		if (!stream_decode(stream, size))
			die("%s", stream_error(stream));
		flush();
	} while ((answers && answer_one()) || size);
	unwinder_finish(unwinder);
	flush();
	return 0;
}
