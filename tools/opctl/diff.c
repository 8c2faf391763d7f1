// SPDX-License-Identifier: GPL-2.0
/* opctl diff */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "lib/analysis/walks.h"
#include "lib/base/escape.h"
#include "opctl/amount.h"
#include "opctl/commands.h"
#include "opctl/cuts.h"
#include "opctl/flame/svg.h"
#include "opctl/heading.h"
#include "opctl/input.h"
#include "opctl/output.h"
#include "opctl/terminal.h"

#define MAX_IMAGE_WIDTH 24

static const char help[] =
	"Usage: opctl diff [OPTION]... BEFORE AFTER\n"
	"       opctl diff [OPTION]... --time START,END --time START,END [RECORDING]\n"
	"Show which functions grew or shrank between two recordings, or two stretches of\n"
	"one, in time or events.  '*' marks a change that is beyond sampling noise.\n"
	"\n"
	"      --inclusive      count each function with its callees\n"
	"      --flame          draw a differential flame graph, as SVG\n"
	"      --tsv            CHANGE BEFORE AFTER NOISE VERDICT IMAGE SYMBOL, for scripts\n"
	"  -o, --output FILE    write to FILE\n" SELECT_HELP INLINE_HELP
		NAMING_HELP "\n"
	"Examples:\n"
	"  opctl record -o old.pb.gz ./old && opctl record -o new.pb.gz ./new\n"
	"  opctl diff old.pb.gz new.pb.gz\n"
	"  opctl diff --time 0,5 --time 7.5,8\n"
	"  opctl diff --flame -o diff.svg old.pb.gz new.pb.gz\n";

enum {
	OPTION_FLAME = 256,
	OPTION_INCLUSIVE,
	OPTION_TSV,
};

static const struct option long_options[] = {
	SELECT_OPTIONS,
	INLINE_OPTIONS,
	NAMING_OPTIONS,
	{ "flame", no_argument, NULL, OPTION_FLAME },
	{ "help", no_argument, NULL, 'h' },
	{ "inclusive", no_argument, NULL, OPTION_INCLUSIVE },
	{ "output", required_argument, NULL, 'o' },
	{ "tsv", no_argument, NULL, OPTION_TSV },
	{},
};

struct options {
	struct input input;
	const char *output, *paths[2];
	struct stretch stretches[2];
	unsigned int nr_stretches;
	bool flame, inclusive, tsv;
};

struct comparison {
	struct profile profiles[2];
	const struct event *events[2];
	char *names[2];
	double seconds[2]; /* of each side, if two stretches are compared */
	struct diff_scale scale;
	struct calltree tree;
};

struct diff_row {
	const struct call_node *node;
	struct change change;
};

static void take_paths(struct options *options, int count, char **paths)
{
	if (count != 2 && (count > 2 || options->nr_stretches != 2))
		usage_error("name two recordings, or give --time twice");
	options->paths[BEFORE] = count ? paths[0] : RECORDING_DEFAULT_PATH;
	options->paths[AFTER] = count == 2 ? paths[1] : options->paths[BEFORE];
	if (!strcmp(options->paths[BEFORE], "-") &&
	    !strcmp(options->paths[AFTER], "-"))
		usage_error("standard input cannot be read twice; name a file");
}

static void parse_options(struct options *options, int argc, char **argv)
{
	int option;

	while ((option = getopt_long(argc, argv,
				     SELECT_LETTERS NAMING_LETTERS "ho:",
				     long_options, NULL)) != -1) {
		switch (option) {
		case 'o':
			options->output = optarg;
			break;
		case OPTION_FLAME:
			options->flame = true;
			break;
		case OPTION_INCLUSIVE:
			options->inclusive = true;
			break;
		case OPTION_TSV:
			options->tsv = true;
			break;
		case OPTION_TIME:
			if (options->nr_stretches == 2)
				usage_error("give --time at most twice");
			input_option(&options->input, option, optarg);
			options->stretches[options->nr_stretches++] =
				options->input.filter.time;
			break;
		default:
			input_other_option(&options->input, option, help);
		}
	}
	take_paths(options, argc - optind, argv + optind);
	if (options->flame && options->tsv)
		usage_error("choose one of --flame and --tsv");
}

/* Unless -e says otherwise, the first event of BEFORE that AFTER has too. */
static void choose_events(struct comparison *diff, const struct input *input)
{
	const struct profile *before = &diff->profiles[BEFORE];
	const struct profile *after = &diff->profiles[AFTER];

	diff->events[BEFORE] = &before->events[input_event(input, before)];
	diff->events[AFTER] = &after->events[input_event(input, after)];
	for (uint32_t i = 0; !input->event && i < before->nr_events; i++) {
		uint32_t twin =
			profile_find_event(after, before->events[i].name);

		if (twin == PROFILE_NONE)
			continue;
		diff->events[BEFORE] = &before->events[i];
		diff->events[AFTER] = &after->events[twin];
		return;
	}
}

static void load_side(struct comparison *diff, const struct options *options,
		      struct input input, int side)
{
	struct profile *profile = &diff->profiles[side];
	struct stretch stretch;

	input.path = options->paths[side];
	if (options->nr_stretches == 2)
		input.filter.time = options->stretches[side];
	input_load(&input, profile);
	if (profile_lost(profile) &&
	    (!side || input.path != options->paths[BEFORE]))
		warnx("%s lost %" PRIu64 " samples, which its figures lack",
		      escape(input.path), profile_lost(profile));
	if (options->nr_stretches < 2) {
		diff->names[side] = xstrdup(basename(input.path));
		return;
	}
	stretch = filter_stretch(&input.filter, profile);
	diff->seconds[side] = (stretch.end_ns - stretch.start_ns) / 1e9;
	diff->names[side] = xasprintf("%s at %g-%g s", basename(input.path),
				      stretch.start_ns / 1e9,
				      stretch.end_ns / 1e9);
}

/* A short stretch is compared with as much of a long one, on average. */
static void scale_stretches(struct comparison *diff)
{
	double before = diff->seconds[BEFORE], after = diff->seconds[AFTER];

	if (!before || !after || before == after)
		return;
	diff->scale.period[BEFORE] *= after / before;
	warnx("the figures for before are scaled from its %g s to the %g s of after",
	      before, after);
}

static void load_both(struct comparison *diff, const struct options *options)
{
	struct input input = options->input;
	char *error;

	input.omit = OMIT_CONTEXT;
	if (options->flame) {
		diff->tree.shape = TREE_STACKS;
	} else if (options->inclusive) {
		diff->tree.shape = TREE_FLAT_INCLUSIVE;
	} else {
		diff->tree.shape = TREE_FLAT_SELF;
		input.omit |= OMIT_CALLERS;
	}
	diff->tree.merge_clones = true;

	for (int side = BEFORE; side <= AFTER; side++)
		load_side(diff, options, input, side);
	heading_warn_left_out(&diff->profiles[AFTER]);
	choose_events(diff, &input);
	error = diff_scale_init(&diff->scale, diff->events[BEFORE],
				diff->events[AFTER]);
	if (error)
		die("%s", error);
	scale_stretches(diff);

	for (int side = BEFORE; side <= AFTER; side++) {
		struct profile *profile = &diff->profiles[side];
		uint32_t event = diff->events[side] - profile->events;

		calltree_add(&diff->tree, side, profile, event, NULL);
		if (input.omit & OMIT_CALLERS)
			continue;
		mark_short_walks(profile);
		cuts_warn(profile, event, diff->names[side]);
	}
	if (diff->tree.nr_nodes == 1)
		die("neither recording has samples to compare");
	diff_scale_fit(&diff->scale, &diff->tree);
}

static int compare_rows(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;

	return COMPARE(fabs(b->change.delta), fabs(a->change.delta)) ?:
		       strcmp(a->node->name, b->node->name);
}

static void print_tsv_row(const struct diff_row *row)
{
	const struct change *change = &row->change;
	const char *verdict = change->delta > 0 ? "grew" : "shrank";

	printf("%.0f\t%.0f\t%.0f\t%.0f\t%s\t%s\t%s\n", change->delta,
	       change->value[BEFORE], change->value[AFTER], change->noise,
	       change->significant ? verdict : "noise",
	       escape(row->node->image), escape(row->node->name));
}

static void print_row(const struct diff_row *row, const struct event *event,
		      int image_width)
{
	const struct change *change = &row->change;
	enum colour tint = change->delta > 0 ? COLOUR_RED : COLOUR_GREEN;

	printf("%s%c %9s ", colour(change->significant ? tint : COLOUR_PLAIN),
	       change->significant ? '*' : ' ',
	       amount_of(event, change->delta, true).text);
	if (change->value[BEFORE] && change->value[AFTER])
		printf("%+8.1f%%", 100 * change->delta / change->value[BEFORE]);
	else if (change->significant)
		printf("%9s", change->value[AFTER] ? "new" : "gone");
	else
		printf("%9s", "");
	printf("%s %9s %9s %9s  %-*s  %s\n", colour(COLOUR_PLAIN),
	       amount_of(event, change->noise, false).text,
	       amount_of(event, change->value[BEFORE], false).text,
	       amount_of(event, change->value[AFTER], false).text, image_width,
	       escape(row->node->image), escape(row->node->name));
}

static void print_table(const struct comparison *diff,
			const struct diff_row *rows, size_t nr_rows)
{
	const struct event *event = diff->events[AFTER];
	const struct call_node total = { .name = "(total)", .image = "" };
	const uint64_t *samples = diff->tree.nodes->total;
	const struct diff_row sum = { &total,
				      diff_change(&diff->scale, samples) };
	size_t width = strlen("Image");

	for (size_t i = 0; i < nr_rows; i++)
		width = MAX(width, strlen(rows[i].node->image));
	width = MIN(width, MAX_IMAGE_WIDTH);

	printf("%s%s: %" PRIu64 " samples before, %" PRIu64
	       " after; * is beyond sampling noise\n\n",
	       escape(event->name), event->period ? "" : ", in samples",
	       samples[BEFORE], samples[AFTER]);
	printf("%s%11s %9s %9s %9s %9s  %-*s  %s%s\n", colour(COLOUR_BOLD),
	       "Change", "", "Noise", "Before", "After", (int)width, "Image",
	       "Symbol", colour(COLOUR_PLAIN));
	print_row(&sum, event, width);
	for (size_t i = 0; i < nr_rows; i++)
		print_row(&rows[i], event, width);
}

static void print_rows(const struct comparison *diff, bool tsv)
{
	size_t nr_rows = diff->tree.nr_nodes - 1;
	struct diff_row *rows = xcalloc(nr_rows, sizeof(*rows));

	for (size_t i = 0; i < nr_rows; i++) {
		rows[i].node = &diff->tree.nodes[i + 1];
		rows[i].change = diff_change(&diff->scale, rows[i].node->total);
	}
	qsort(rows, nr_rows, sizeof(*rows), compare_rows);

	if (tsv)
		for (size_t i = 0; i < nr_rows; i++)
			print_tsv_row(&rows[i]);
	else
		print_table(diff, rows, nr_rows);
	free(rows);
}

static void print_flame(struct comparison *diff, const struct options *options)
{
	char *title = xasprintf("From %s to %s", diff->names[BEFORE],
				diff->names[AFTER]);
	bool one_file = options->paths[BEFORE] == options->paths[AFTER];
	const struct flame flame = {
		.tree = &diff->tree,
		.event = diff->events[AFTER],
		.diff = &diff->scale,
		.title = title,
		.min_percent = FLAME_DEFAULT_MIN_PERCENT,
		.lost = profile_lost(&diff->profiles[BEFORE]) +
			(one_file ? 0 : profile_lost(&diff->profiles[AFTER])),
	};

	calltree_sort(&diff->tree);
	flame_print(&flame);
	free(title);
}

int cmd_diff(int argc, char **argv)
{
	struct comparison diff = {};
	struct options options = {};

	parse_options(&options, argc, argv);
	load_both(&diff, &options);
	if (options.flame) {
		output_redirect_document(options.output, "an SVG file");
		print_flame(&diff, &options);
	} else {
		output_redirect(options.output);
		print_rows(&diff, options.tsv);
	}

	calltree_free(&diff.tree);
	for (int side = BEFORE; side <= AFTER; side++) {
		profile_free(&diff.profiles[side]);
		free(diff.names[side]);
	}
	return EXIT_SUCCESS;
}
