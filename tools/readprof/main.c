// SPDX-License-Identifier: GPL-2.0
/* readprof: the kernel's histogram, summed by function. */
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/file.h"
#include "lib/base/util.h"
#include "readprof/readprof.h"
#include "uapi/version.h"

static const char help[] =
	"Usage: readprof [OPTION]...\n"
	"Show where the kernel spends its time: samples, function, samples a byte.\n"
	"\n"
	"  -m, --mapfile FILE  System.map, kallsyms or nm output (default: the\n"
	"                      running kernel's System.map, else /proc/kallsyms)\n"
	"  -p, --profile FILE  a saved /proc/profile, or a file from --save\n"
	"  -S, --sort          hottest first, with percentages\n"
	"  -v, --verbose       add addresses\n"
	"  -a, --all           list functions that have no samples too\n"
	"  -b, --histbin       list the bins that have samples, by function\n"
	"  -s, --counters      list every bin after its function\n"
	"  -i, --info          print only the size of a bin\n"
	"  -n, --no-auto       take the profile to be in this machine's byte order\n"
	"  -r, --reset         zero the running kernel's histogram, and start it\n"
	"  -M, --multiplier N  zero it, and multiply the sampling rate by N\n"
	"      --save FILE     save all that is needed to report on another machine\n"
	"      --legacy-bins   print what readprofile does, one-bin slip included\n"
	"  -h, --help          print this text\n"
	"  -V, --version       print the version\n"
	"\n"
	"Examples:\n"
	"  readprof -r; ./load; readprof -S | head\n"
	"  readprof --save run.gz    and, on any machine:    readprof -S -p run.gz\n";

enum {
	OPTION_SAVE = UCHAR_MAX + 1,
	OPTION_LEGACY
};

static const struct option long_options[] = {
	{ "all", no_argument, NULL, 'a' },
	{ "counters", no_argument, NULL, 's' },
	{ "help", no_argument, NULL, 'h' },
	{ "histbin", no_argument, NULL, 'b' },
	{ "info", no_argument, NULL, 'i' },
	{ "legacy-bins", no_argument, NULL, OPTION_LEGACY },
	{ "mapfile", required_argument, NULL, 'm' },
	{ "multiplier", required_argument, NULL, 'M' },
	{ "no-auto", no_argument, NULL, 'n' },
	{ "profile", required_argument, NULL, 'p' },
	{ "reset", no_argument, NULL, 'r' },
	{ "save", required_argument, NULL, OPTION_SAVE },
	{ "sort", no_argument, NULL, 'S' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, 'V' },
	{}
};

static void take_option(struct options *options, int option)
{
	switch (option) {
	case 'a':
		options->all = true;
		break;
	case 'b':
		options->histbin = true;
		break;
	case 'i':
		options->info = true;
		break;
	case 'm':
		options->map_path = optarg;
		break;
	case 'M':
		options->multiplier =
			(int)parse_option_number("-M", optarg, 1, INT_MAX);
		options->reset = true;
		break;
	case 'n':
		options->order = BINS_ORDER_NATIVE;
		break;
	case 'p':
		options->profile_path = optarg;
		break;
	case 'r':
		options->reset = true;
		break;
	case 's':
		options->counters = true;
		break;
	case 'S':
		options->sort = true;
		break;
	case 'v':
		options->verbose = true;
		break;
	case OPTION_LEGACY:
		options->legacy = true;
		break;
	case OPTION_SAVE:
		options->save_path = optarg;
		break;
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	case 'V':
		puts("readprof (nmiprof) " NMIPROF_VERSION);
		exit(EXIT_SUCCESS);
	default:
		die("see 'readprof --help'");
	}
}

static void parse_options(struct options *options, int argc, char **argv)
{
	int option;

	while ((option = getopt_long(argc, argv, "abhim:M:np:rsSvV",
				     long_options, NULL)) != -1)
		take_option(options, option);

	if (optind < argc && !options->legacy)
		die("unexpected '%s': name a profile with -p and a map with -m",
		    escape(argv[optind]));
	if (options->save_path && (options->reset || options->info))
		die("--save cannot be used with -r, -M or -i");
}

static void load_profile(struct input *input, const char *path,
			 enum bins_order order)
{
	char *data, *error;
	size_t size;

	data = read_file(path, &size, &error);
	if (!data)
		die("%s", error);
	if (snapshot_detect(data)) {
		snapshot_parse(input, data, size, path);
		free(data);
		return;
	}

	input->bins = bins_parse(data, size, path, order, &error);
	if (!input->bins)
		die("%s", error);
	input->bins->whole = live_is_profile(path);
	if (input->bins->swapped)
		warnx("%s has the other byte order; -n would read it as it is",
		      escape(path));
}

static void load_map(struct input *input, const char *profile_path,
		     const struct options *options)
{
	const char *path = options->map_path;
	char *error;

	if (path) {
		kmap_free(input->map);
		input->map = kmap_load(path, &error);
		if (!input->map)
			die("%s", error);
	} else if (!input->map) {
		input->map = live_find_map(input->bins);
		return;
	}

	/* readprofile takes any map that does not run past the profile. */
	if (options->legacy && !options->save_path)
		return;
	error = bins_check_map(input->bins, input->map);
	if (error)
		die("%s: %s", escape(path ?: profile_path), error);
	if (live_is_profile(profile_path))
		live_check_map(input->map, path);
}

static void report(struct input *input, const struct options *options)
{
	struct table table = {};

	if (options->legacy)
		rows_sum_legacy(&table, input, options);
	else
		rows_sum(&table, input, options);
	if (options->sort)
		rows_sort(&table);
	print_table(&table, input, options);

	/* Advice comes last, where it does not scroll away. */
	fflush(stdout);
	if (!options->legacy)
		advise(&table, input);
	free(table.rows);
}

int main(int argc, char **argv)
{
	struct options options = {};
	struct input input = {};
	const char *path;

	parse_options(&options, argc, argv);
	if (options.reset) {
		live_reset(&options);
		return EXIT_SUCCESS;
	}

	path = options.profile_path ?: live_profile_path(&options);
	load_profile(&input, path, options.order);
	if (options.info) {
		printf("Sampling_step: %u\n", input.bins->step);
	} else {
		live_read_module(&input, path);
		load_map(&input, path, &options);
		if (options.save_path)
			snapshot_save(&input, options.save_path);
		else
			report(&input, &options);
	}

	bins_free(input.bins);
	kmap_free(input.map);
	free(input.status);
	free(input.top);
	if (fflush(stdout) || ferror(stdout))
		die_errno("standard output");
	return EXIT_SUCCESS;
}
