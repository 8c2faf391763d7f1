// SPDX-License-Identifier: GPL-2.0
/* opctl merge: sums recordings into one. */
#include <stdio.h>

#include "opctl/commands.h"
#include "opctl/input.h"
#include "opctl/output.h"
#include "opctl/terminal.h"

static const char help[] =
	"Usage: opctl merge [OPTION]... RECORDING...\n"
	"Sum recordings into one, which is whole even if they were torn.\n\n"
	"  -o, --output FILE    write to FILE, not to standard output\n" NAMING_HELP
	"  -h, --help           show this help\n\n"
	"Examples:\n"
	"  opctl merge -o all.pb.gz run1.pb.gz run2.pb.gz\n"
	"  opctl merge torn.pb.gz >whole.pb.gz\n";

int cmd_merge(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		NAMING_OPTIONS,
		{}
	};
	struct profile profile = {};
	struct input input = {};
	const char *output = NULL;
	int c;

	while ((c = getopt_long(argc, argv, "o:h" NAMING_LETTERS, options,
				NULL)) != -1) {
		if (c == 'h') {
			fputs(help, stdout);
			return EXIT_SUCCESS;
		}
		if (c == 'o')
			output = optarg;
		else if (!input_option(&input, c, optarg))
			usage_error(NULL);
	}
	if (optind == argc)
		usage_error("name the recordings to sum");

	/* All is read first, so the output may be one of the inputs. */
	progress_begin("Reading the recordings");
	while (optind < argc)
		recording_load(&profile, argv[optind++],
			       &(struct recording_filter){ .timed = true });
	progress_end();
	input_name(&input.paths, &profile);
	output_recording(output, &profile);
	profile_free(&profile);
	return EXIT_SUCCESS;
}
