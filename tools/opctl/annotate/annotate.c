// SPDX-License-Identifier: GPL-2.0
/* opctl annotate: chooses the functions and the layout. */
#include <stdio.h>
#include <sys/stat.h>

#include "lib/analysis/inlines.h"
#include "lib/base/escape.h"
#include "opctl/annotate/listing.h"
#include "opctl/choose.h"
#include "opctl/commands.h"
#include "opctl/input.h"
#include "opctl/output.h"
#include "opctl/terminal.h"

static const char help[] =
	"Usage: opctl annotate [OPTION]... SYMBOL\n"
	"Show a function's samples by line and by instruction.  '>' marks the hottest.\n"
	"\n"
	"  -s, --source         source lines alone\n"
	"  -a, --assembly       instructions alone; the default is both, mixed\n"
	"  -d, --source-dir DIR,...\n"
	"                       look for source files here first\n"
	"  -o, --output FILE    write to FILE\n" INPUT_HELP "\n"
	"Examples:\n"
	"  opctl record ./prog && opctl annotate main\n"
	"  opctl annotate --source --vmlinux vmlinux -d ~/linux tcp_sendmsg\n";

static const struct option long_options[] = {
	INPUT_OPTIONS,
	{ "assembly", no_argument, NULL, 'a' },
	{ "help", no_argument, NULL, 'h' },
	{ "output", required_argument, NULL, 'o' },
	{ "source", no_argument, NULL, 's' },
	{ "source-dir", required_argument, NULL, 'd' },
	{},
};

struct options {
	struct input input;
	const char *output, *symbol, *source_dirs;
	bool source, assembly;
};

struct listings {
	struct listing *listings;
	size_t count;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	int option;

	while ((option = getopt_long(argc, argv, INPUT_LETTERS "ad:ho:s",
				     long_options, NULL)) != -1) {
		switch (option) {
		case 'a':
			options->assembly = true;
			break;
		case 'd':
			options->source_dirs = optarg;
			break;
		case 'o':
			options->output = optarg;
			break;
		case 's':
			options->source = true;
			break;
		default:
			input_other_option(&options->input, option, help);
		}
	}
	if (argc - optind != 1)
		usage_error("name one function");
	options->symbol = argv[optind];
	if (!options->source && !options->assembly)
		options->source = options->assembly = true;
}

/* Adds the function, unless it has no samples of its own. */
static void add_function(struct listings *all, const struct listing *common,
			 uint32_t function)
{
	struct listing listing = *common;

	listing.function = &listing.profile->functions[function];
	annotation_init(&listing.sums, listing.profile, function);
	listing.lead = listing.first_event;
	while (listing.lead < listing.end_event &&
	       !listing.sums.samples[listing.lead])
		listing.lead++;

	if (listing.lead < listing.end_event)
		*ARRAY_APPEND(all->listings, all->count) = listing;
	else
		annotation_free(&listing.sums);
}

static int compare_listings(const void *left, const void *right)
{
	const struct listing *a = left, *b = right;

	return COMPARE(a->lead, b->lead) ?:
					   COMPARE(b->sums.samples[b->lead],
						   a->sums.samples[a->lead]);
}

/* Static functions and overloads may share a name.  The hottest comes first. */
static void find_functions(struct listings *all, const struct listing *common,
			   const char *symbol, const bool *locations)
{
	const struct profile *profile = common->profile;
	bool *added = xcalloc(profile->nr_functions, sizeof(*added));
	bool named = false;

	for (uint32_t i = 0; i < profile->nr_locations; i++) {
		uint32_t function = profile->locations[i].function;

		if (!locations[i] || function == PROFILE_NONE ||
		    added[function])
			continue;
		add_function(all, common, function);
		named = added[function] = true;
	}
	free(added);
	if (!named)
		die("%s is in no known function; 'opctl report' says how to name it",
		    escape(symbol));
	if (!all->count)
		die("%s has no samples of its own; 'opctl report --focus' shows those of its callees",
		    escape(symbol));
	qsort(all->listings, all->count, sizeof(*common), compare_listings);
}

/* Says why it cannot, or else sets the listing's code and sums its lines. */
static bool prepare(struct listing *listing, const struct options *options)
{
	const char *name = listing->function->name;
	struct binary *binary = listing->binary;
	char *error = NULL;
	bool ready;

	progress_begin("Reading the code");
	if (options->assembly &&
	    binary_disassemble(binary, listing->sums.offsets->offset,
			       &listing->code, &error))
		annotation_align(&listing->sums, &listing->code);
	annotation_sum_lines(&listing->sums, binary_lines(binary));
	progress_end();

	ready = listing->code.nr_instructions ||
		(options->source && listing->sums.nr_lines);
	if (error)
		warnx("%s: %s", escape(name), error);
	else if (!binary->image && options->source)
		warnx("%s: no lines: %s", escape(name), binary->error);
	else if (options->source && !listing->sums.nr_lines)
		warnx("%s has no line numbers for %s: %s",
		      escape(binary_path(binary)), escape(name),
		      binary_lines_advice(binary));
	else if (binary->lines_problem)
		warnx("%s: %s", escape(binary_path(binary)),
		      binary->lines_problem);
	free(error);
	return ready;
}

static bool is_first_use_of_file(const struct annotation *sums, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (sums->lines[i].place.file == sums->lines[index].place.file)
			return false;
	return true;
}

/* True if any source was found.  Nothing ties it to the build but its date. */
static bool check_sources(const struct listing *listing)
{
	const struct elf_file *code = &listing->binary->image->code;
	const char *missing = NULL;
	struct stat built = {};
	bool found = false;

	fstat(code->fd, &built);
	for (size_t i = 0; i < listing->sums.nr_lines; i++) {
		const char *name = listing->sums.lines[i].place.file;
		const struct source_file *file;

		if (!is_first_use_of_file(&listing->sums, i))
			continue;
		file = sources_get(listing->sources, name);
		if (!file->path)
			missing = missing ?: name;
		else if (file->mtime > built.st_mtime)
			warnx("%s is newer than %s, so its lines may have moved",
			      escape(file->path), escape(code->path));
		found = found || file->path;
	}
	if (missing)
		warnx("cannot find %s; --source-dir says where to look",
		      escape(missing));
	return found;
}

static void print_listing(const struct listing *listing,
			  const struct options *options)
{
	bool source = options->source && listing->binary->image &&
		      check_sources(listing);

	listing_print_heading(listing);
	if (listing->code.nr_instructions)
		listing_print_code(listing, source);
	else
		listing_print_source(listing);
}

static int annotate(const struct profile *profile, const bool *locations,
		    const struct options *options)
{
	const struct input *input = &options->input;
	struct binaries binaries = { .profile = profile,
				     .paths = &input->paths };
	struct sources sources = {
		.directories = options->source_dirs,
		.sysroot = input->paths.sysroot,
	};
	struct listing common = { .profile = profile, .sources = &sources };
	struct listings all = {};
	size_t printed = 0;

	common.first_event = input_event(input, profile);
	common.end_event = input->event ? common.first_event + 1 :
					  profile->nr_events;
	common.taken = profile_find_event(profile, EVENT_TAKEN);
	common.mispredicted = profile_find_event(profile, EVENT_MISPREDICTED);
	find_functions(&all, &common, options->symbol, locations);

	for (size_t i = 0; i < all.count; i++) {
		struct listing *listing = &all.listings[i];

		listing->binary =
			binaries_get(&binaries, listing->function->mapping);
		sources.build_id =
			profile->mappings[listing->function->mapping].build_id;
		if (prepare(listing, options)) {
			if (printed++)
				putchar('\n');
			else
				output_redirect(options->output);
			print_listing(listing, options);
		}
		disassembly_free(&listing->code);
		annotation_free(&listing->sums);
	}
	free(all.listings);
	sources_free(&sources);
	binaries_free(&binaries);
	return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_annotate(int argc, char **argv)
{
	struct options options = { .input.omit = OMIT_CONTEXT };
	struct profile profile = {};
	bool *locations;
	int status;

	parse_options(&options, argc, argv);
	options.input.sought[0] = options.symbol;
	input_load(&options.input, &profile);
	locations = choose_symbol(&profile, options.symbol);
	if (profile.nr_inlined && inlines_fold(&profile, locations))
		warnx("these are the samples of %s alone, in each function that holds its code",
		      escape(options.symbol));
	status = annotate(&profile, locations, &options);
	free(locations);
	profile_free(&profile);
	return status;
}
