// SPDX-License-Identifier: GPL-2.0
/* opctl export: plain pprof, folded stacks and gmon.out. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/analysis/calltree.h"
#include "lib/analysis/gmon.h"
#include "lib/analysis/pprof_export.h"
#include "lib/base/escape.h"
#include "opctl/commands.h"
#include "opctl/heading.h"
#include "opctl/input.h"
#include "opctl/output.h"
#include "opctl/terminal.h"

static const char help[] =
	"Usage: opctl export --format pprof|folded|gmon [OPTION]...\n"
	"Write a recording for other tools.\n"
	"\n"
	"  -f, --format FORMAT  pprof: one profile, with lines, for any viewer\n"
	"                       folded: a line 'task;caller;function SAMPLES' a stack\n"
	"                       gmon: gprof's gmon.out, for one program or library\n"
	"  -o, --output FILE    write to FILE\n"
	"      --merge-tasks    folded: leave the task's name out\n"
	"      --mark-kernel    folded: end the names of kernel functions in _[k]\n"
	"      --image NAME     gmon, pprof: this image, not the hottest program\n" INPUT_HELP
	"\n"
	"Examples:\n"
	"  opctl export --format pprof -o cpu.pb.gz && go tool pprof cpu.pb.gz\n"
	"  opctl export --format folded | grep malloc\n"
	"  opctl export --format gmon -o gmon.out && gprof ./prog gmon.out\n";

enum {
	OPTION_IMAGE = 256,
	OPTION_MARK_KERNEL,
	OPTION_MERGE_TASKS,
};

static const struct option long_options[] = {
	INPUT_OPTIONS,
	{ "format", required_argument, NULL, 'f' },
	{ "help", no_argument, NULL, 'h' },
	{ "image", required_argument, NULL, OPTION_IMAGE },
	{ "mark-kernel", no_argument, NULL, OPTION_MARK_KERNEL },
	{ "merge-tasks", no_argument, NULL, OPTION_MERGE_TASKS },
	{ "output", required_argument, NULL, 'o' },
	{},
};

struct options {
	struct input input;
	const char *output, *image;
	bool gmon, pprof, mark_kernel, merge_tasks;
};

static void check_format(struct options *options, const char *format)
{
	bool folded;

	if (!format)
		usage_error("choose --format pprof, folded or gmon");
	options->gmon = !strcmp(format, "gmon");
	options->pprof = !strcmp(format, "pprof");
	folded = !options->gmon && !options->pprof;
	if (folded && strcmp(format, "folded") != 0)
		usage_error("the formats are pprof, folded and gmon, not '%s'",
			    escape(format));
	if (!folded && (options->mark_kernel || options->merge_tasks))
		usage_error(
			"--mark-kernel and --merge-tasks are for --format folded");
	if (options->gmon && options->input.inlines)
		usage_error("gmon.out has no place for inlined functions");
	/* That format has them in any case, within its locations. */
	if (options->pprof)
		options->input.inlines = false;
	if (folded && options->image)
		usage_error("--image is for --format gmon and pprof");
}

static void parse_options(struct options *options, int argc, char **argv)
{
	const char *format = NULL;
	int option;

	while ((option = getopt_long(argc, argv, INPUT_LETTERS "f:ho:",
				     long_options, NULL)) != -1) {
		switch (option) {
		case 'f':
			format = optarg;
			break;
		case 'o':
			options->output = optarg;
			break;
		case OPTION_IMAGE:
			options->image = optarg;
			break;
		case OPTION_MARK_KERNEL:
			options->mark_kernel = true;
			break;
		case OPTION_MERGE_TASKS:
			options->merge_tasks = true;
			break;
		default:
			input_other_option(&options->input, option, help);
		}
	}
	input_refuse_operand(argv[optind]);
	check_format(options, format);
}

static void print_folded(const struct calltree *tree, bool mark_kernel)
{
	/* The escaped names from the root up, with a task below the stack. */
	char *path[CALLTREE_MAX_DEPTH + 1] = {};

	for (uint32_t id = 0; (id = calltree_next(tree, id));) {
		const struct call_node *node = &tree->nodes[id];
		bool mark = mark_kernel && node->kind == FRAME_KERNEL;
		char *name = escape_dup(node->name, ";");

		free(path[node->depth]);
		path[node->depth] = xasprintf("%s%s", name, mark ? "_[k]" : "");
		free(name);
		if (!node->self[0])
			continue;
		for (uint32_t depth = 1; depth <= node->depth; depth++) {
			fputs(path[depth], stdout);
			putchar(depth < node->depth ? ';' : ' ');
		}
		printf("%" PRIu64 "\n", node->self[0]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(path); i++)
		free(path[i]);
}

static void export_folded(const struct profile *profile, uint32_t event,
			  const struct options *options)
{
	struct calltree tree = {
		.shape = options->merge_tasks ? TREE_STACKS :
						TREE_STACKS_BY_TASK,
	};

	progress_begin("Merging stacks");
	calltree_add(&tree, 0, profile, event, NULL);
	calltree_sort(&tree);
	progress_end();

	output_redirect(options->output);
	print_folded(&tree, options->mark_kernel);
	calltree_free(&tree);
}

/* Unless one is named, a program goes before a library, however hot. */
static uint32_t choose_image(const struct profile *profile, uint32_t event,
			     const char *name)
{
	struct tally_of_image {
		uint64_t samples;
		bool program;
	} *images = xcalloc(profile->nr_mappings, sizeof(*images));
	uint32_t best = PROFILE_NONE;

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		uint32_t leaf = profile_frames(profile, sample)[0];
		uint32_t id = profile->locations[leaf].mapping;

		if (sample->event == event)
			images[id].samples += sample->count;
		if (profile->contexts[sample->context].exe ==
		    profile->mappings[id].path)
			images[id].program = true;
	}

	for (uint32_t id = 0; id < profile->nr_mappings; id++) {
		const struct mapping *mapping = &profile->mappings[id];
		bool wanted = mapping->kind == MAPPING_FILE;

		if (name)
			wanted = !strcmp(mapping->path, name) ||
				 !strcmp(mapping_name(mapping), name);
		if (wanted && images[id].samples &&
		    (best == PROFILE_NONE ||
		     (COMPARE(images[id].program, images[best].program) ?:
			      COMPARE(images[id].samples,
				      images[best].samples)) > 0))
			best = id;
	}
	free(images);
	return best;
}

static void export_gmon(const struct profile *profile, uint32_t event,
			const struct options *options)
{
	uint32_t mapping = choose_image(profile, event, options->image);
	struct binaries binaries = {
		.profile = profile,
		.paths = &options->input.paths,
	};
	char *bytes, *error;
	size_t size;
	FILE *memory;

	if (mapping == PROFILE_NONE)
		die("no samples are in %s; 'opctl report --sort image' lists the images for --image",
		    escape(options->image ?: "a program or library"));

	/* An earlier file must survive a failure. */
	memory = xopen_memstream(&bytes, &size);
	error = gmon_write(memory, &binaries, mapping, event);
	if (error)
		die("%s", error);
	xclose_memstream(memory);

	output_redirect_document(options->output, "a gmon.out file");
	fwrite(bytes, 1, size, stdout);
	if (!options->image)
		warnx("these are the samples in %s",
		      escape(profile->mappings[mapping].path));
	free(bytes);
	binaries_free(&binaries);
}

static void export_pprof(const struct profile *profile, uint32_t event,
			 const struct options *options)
{
	struct binaries binaries = {
		.profile = profile,
		.paths = &options->input.paths,
	};
	struct pprof_export export = {
		.profile = profile,
		.event = event,
		.count = profile->nr_samples,
		.binaries = &binaries,
		.program = choose_image(profile, event, options->image),
	};
	struct pprof_bytes bytes;

	if (options->image && export.program == PROFILE_NONE)
		die("no samples are in %s; 'opctl report --sort image' lists the images for --image",
		    escape(options->image));
	progress_begin("Reading lines");
	bytes = pprof_export(&export);
	progress_end();

	output_redirect_document(options->output, "a pprof file");
	fwrite(bytes.data, 1, bytes.size, stdout);
	free(bytes.data);
	binaries_free(&binaries);
}

int cmd_export(int argc, char **argv)
{
	struct options options = { .input.omit = OMIT_PID | OMIT_TID |
						 OMIT_CPU | OMIT_STACK_END };
	struct profile profile = {};
	uint32_t event;

	parse_options(&options, argc, argv);
	input_load(&options.input, &profile);
	event = input_event(&options.input, &profile);
	heading_warn_left_out(&profile);
	if (options.gmon)
		export_gmon(&profile, event, &options);
	else if (options.pprof)
		export_pprof(&profile, event, &options);
	else
		export_folded(&profile, event, &options);
	profile_free(&profile);
	return EXIT_SUCCESS;
}
