// SPDX-License-Identifier: GPL-2.0
/* opctl record */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/pprof/recording.h"
#include "opctl/child.h"
#include "opctl/commands.h"
#include "opctl/heading.h"
#include "opctl/output.h"
#include "opctl/record/options.h"
#include "opctl/record/run.h"
#include "opctl/record/signals.h"
#include "opctl/unnamed.h"

enum {
	OPTION_COMMAND_LINES = 256,
};

static const char help[] =
	"Usage: opctl record [OPTION]... COMMAND [ARGUMENT]...\n"
	"       opctl record [OPTION]... TARGET... [COMMAND [ARGUMENT]...]\n"
	"Sample a command with its descendants, some tasks, or the machine.  With a\n"
	"target, from -a to -C, a command only sets how long; else press Ctrl-C.\n\n"
	"  -a, --all                  the whole machine\n" SAMPLING_HELP
	"  -b, --branch-any           keep the last branches before each sample\n"
	"  -T, --timestamp            keep each sample's own time\n"
	"      --command-lines        keep processes' arguments, which may be secret\n"
	"  -o, --output FILE          write FILE or -, not nmiprof.pb.gz\n"
	"  -q, --quiet                print only warnings and errors\n"
	"  -h, --help                 print this\n\n"
	"Examples:\n"
	"  opctl record -g ./prog && opctl report\n"
	"  opctl record -a -F 5000 sleep 10\n"
	"  opctl record -g -G /system.slice/nginx.service sleep 10\n"
	"  opctl record --wall -p 1234 sleep 10\n"
	"  opctl record -e instructions/1000000 -e branch-misses -p 1234\n"
	"  opctl record -g -e page-faults ./prog\n"
	"  opctl record -b -e cycles:u ./prog && opctl report --sort branch\n"
	"  ssh board opctl record -a -o - sleep 10 | opctl report -i -\n";

static void say_how_to_stop(const struct profile *profile)
{
	warnx("sampling on the %s source; press Ctrl-C to stop",
	      profile_info(profile, INFO_SOURCE));
}

static void summarize(const struct profile *profile, const char *path)
{
	warnx("%" PRIu64 " samples from the %s source are in %s",
	      profile_samples(profile), profile_info(profile, INFO_SOURCE),
	      strcmp(path, "-") != 0 ? escape(path) : "the standard output");
	heading_warn_left_out(profile);
	heading_warn_waited(profile);
	for (uint32_t i = 0; i < profile->nr_events; i++)
		if (!profile->events[i].samples &&
		    !event_is_branches(&profile->events[i]))
			heading_warn_few(profile, i, 0);
}

static void parse_options(struct run_options *options, bool *quiet, int argc,
			  char **argv)
{
	static const struct option long_options[] = {
		SAMPLING_OPTIONS,
		{ "all", no_argument, NULL, 'a' },
		{ "all-cpus", no_argument, NULL, 'a' },
		{ "branch-any", no_argument, NULL, 'b' },
		{ "timestamp", no_argument, NULL, 'T' },
		{ "command-lines", no_argument, NULL, OPTION_COMMAND_LINES },
		{ "output", required_argument, NULL, 'o' },
		{ "quiet", no_argument, NULL, 'q' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct sampling sampling = {};
	int c;

	while ((c = getopt_long(argc, argv, "+" SAMPLING_LETTERS "abTo:qh",
				long_options, NULL)) != -1) {
		if (c == 'a') {
			options->all = true;
		} else if (c == 'b') {
			sampling.session.branches = true;
		} else if (c == 'T') {
			sampling.session.timestamps = true;
		} else if (c == OPTION_COMMAND_LINES) {
			sampling.session.command_lines = true;
		} else if (c == 'o') {
			options->path = optarg;
		} else if (c == 'q') {
			*quiet = true;
		} else if (c == 'h') {
			fputs(help, stdout);
			exit(EXIT_SUCCESS);
		} else if (!sampling_option(&sampling, c, optarg, argv)) {
			usage_error(NULL);
		}
	}
	sampling_finish(&sampling);
	options->session = sampling.session;
	if (optind < argc)
		options->argv = &argv[optind];
}

int cmd_record(int argc, char **argv)
{
	struct run_options options = { .open_output = output_open_recording,
				       .path = RECORDING_DEFAULT_PATH };
	const struct targets *targets = &options.session.targets;
	struct profile profile = {};
	bool quiet = false, failed;
	int status;

	signals_hold();
	parse_options(&options, &quiet, argc, argv);
	if (options.all && targets_list_tasks(targets))
		usage_error("give -a or -%c, not both",
			    targets->processes.nr ? 'p' : 't');
	if (!options.all && !targets_are_given(targets) && !options.argv)
		usage_error("say what to record: a command, -p PID or -a");
	if (options.session.idle && !options.session.wall)
		usage_error("--idle goes with --wall");
	if (!options.argv && !quiet && isatty(STDERR_FILENO))
		options.started = say_how_to_stop;
	targets_warn_of_children(targets);

	status = child_exit_status(record_run(&options, &profile, &failed));
	if (!quiet && !failed)
		summarize(&profile, options.path);
	heading_warn_losses(&profile);
	unnamed_warn(&profile);
	profile_free(&profile);
	return failed && !status ? EXIT_FAILURE : status;
}
