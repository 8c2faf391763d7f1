// SPDX-License-Identifier: GPL-2.0
/* opctl flame */
#include <stdio.h>

#include "opctl/choose.h"
#include "opctl/commands.h"
#include "opctl/flame/svg.h"
#include "opctl/heading.h"
#include "opctl/input.h"
#include "opctl/output.h"
#include "opctl/terminal.h"

static const char help[] =
	"Usage: opctl flame [OPTION]...\n"
	"Draw the recorded stacks as a flame graph: one SVG file, for any browser.\n"
	"Drag over the strip at its top to see the graph of that stretch of time.\n"
	"\n"
	"  -o, --output FILE    write to FILE\n"
	"      --title TEXT     the heading; by default, what was recorded\n"
	"      --focus SYMBOL   only the stacks that pass through this function\n"
	"      --merge-tasks    do not split the graph by task name\n"
	"      --min-percent P  leave out narrower frames (default 0.01)\n" INPUT_HELP
	"\n"
	"Examples:\n"
	"  opctl record -g ./prog && opctl flame -o prog.svg\n"
	"  opctl flame --comm nginx --focus tcp_sendmsg > send.svg\n";

enum {
	OPTION_FOCUS = 256,
	OPTION_MERGE_TASKS,
	OPTION_MIN_PERCENT,
	OPTION_TITLE,
};

static const struct option long_options[] = {
	INPUT_OPTIONS,
	{ "focus", required_argument, NULL, OPTION_FOCUS },
	{ "help", no_argument, NULL, 'h' },
	{ "merge-tasks", no_argument, NULL, OPTION_MERGE_TASKS },
	{ "min-percent", required_argument, NULL, OPTION_MIN_PERCENT },
	{ "output", required_argument, NULL, 'o' },
	{ "title", required_argument, NULL, OPTION_TITLE },
	{},
};

struct options {
	struct input input;
	const char *output, *focus, *title;
	enum calltree_shape shape;
	double min_percent;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	int option;

	while ((option = getopt_long(argc, argv, INPUT_LETTERS "ho:",
				     long_options, NULL)) != -1) {
		switch (option) {
		case 'o':
			options->output = optarg;
			break;
		case OPTION_FOCUS:
			options->focus = optarg;
			break;
		case OPTION_MERGE_TASKS:
			options->shape = TREE_STACKS;
			break;
		case OPTION_MIN_PERCENT:
			options->min_percent = parse_option_real(
				"--min-percent", optarg, 0, 100);
			break;
		case OPTION_TITLE:
			options->title = optarg;
			break;
		default:
			input_other_option(&options->input, option, help);
		}
	}
	input_refuse_operand(argv[optind]);
}

static void make_graph(const struct profile *profile,
		       const struct options *options)
{
	uint32_t event = input_event(&options->input, profile);
	struct calltree tree = {
		.shape = options->shape,
		.leaves = xcalloc(profile->nr_samples, sizeof(*tree.leaves)),
	};
	const struct filter *filter = &options->input.filter;
	struct activity activity;
	const struct flame flame = {
		.tree = &tree,
		.event = &profile->events[event],
		.activity = &activity,
		.title = options->title				    ?:
				 profile_info(profile, INFO_TARGET) ?:
				 "Flame graph",
		.min_percent = options->min_percent,
		.lost = profile_lost(profile),
	};
	bool *focus = NULL;

	if (options->focus)
		focus = choose_symbol(profile, options->focus);
	progress_begin("Merging stacks");
	calltree_add(&tree, 0, profile, event, focus);
	calltree_sort(&tree);
	activity_init(&activity, profile, &tree,
		      filter->has_time ? &filter->time : NULL,
		      options->min_percent);
	progress_end();

	if (!tree.nodes->total[0])
		die("there are no samples to draw");
	if (!profile_has_stacks(profile))
		warnx("the recording has no stacks, so the graph is flat; record with -g");
	heading_warn_left_out(profile);
	output_redirect_document(options->output, "an SVG file");
	flame_print(&flame);
	activity_free(&activity);
	free(tree.leaves);
	calltree_free(&tree);
	free(focus);
}

int cmd_flame(int argc, char **argv)
{
	struct options options = {
		.input.omit = OMIT_CONTEXT & ~(OMIT_COMM | OMIT_STATE),
		.input.timed = true,
		.shape = TREE_STACKS_BY_TASK,
		.min_percent = FLAME_DEFAULT_MIN_PERCENT,
	};
	struct profile profile = {};

	parse_options(&options, argc, argv);
	options.input.sought[0] = options.focus;
	input_load(&options.input, &profile);
	make_graph(&profile, &options);
	profile_free(&profile);
	return EXIT_SUCCESS;
}
