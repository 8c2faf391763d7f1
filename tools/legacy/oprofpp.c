// SPDX-License-Identifier: GPL-2.0
/* oprofpp and op_time, the reports of OProfile 0.5.  The hottest row is last. */
#include <inttypes.h>
#include <string.h>

#include "legacy/layout.h"
#include "legacy/of2003.h"
#include "lib/analysis/gmon.h"
#include "opctl/output.h"

/* clang-format off */
#define TABLE_OPTIONS OPTION_LIST(					\
	OPTIONS_2003,							\
	{ "sort", required_argument, NULL, 'C' },			\
	{ "reverse", no_argument, NULL, 'r' },				\
	{ "show-shared-libs", no_argument, NULL, 'k' },			\
	{ "output-linenr-info", no_argument, NULL, 'o' },		\
	{ "output-format", required_argument, NULL, 't' },		\
	{ "path", required_argument, NULL, 'p' },			\
	{ "recursive-path", required_argument, NULL, 'P' })
#define TABLE_LETTERS "c:de:C:rkot:p:P:"
#define TABLE_HELP							\
	HELP_2003							\
	"  -C, --sort N                 sort by this event\n"		\
	"  -r, --reverse                put the hottest first\n"	\
	"  -k, --show-shared-libs       show a program's libraries too\n" \
	"  -o, --output-linenr-info     show source files and lines\n"	\
	"  -p, -P, --path DIR,...       look for images here\n"		\
	"  -t, --output-format LETTERS  v address, s samples, S their sum, p share,\n" \
	"                               P its sum, n symbol, l L line, i I image,\n" \
	"                               e E program, h titles, d details, q Q details\n" \
	"                               as shares of all\n"
/* clang-format on */

struct request {
	struct selection selection;
	struct layout layout;
	const char *format;
	const char *sort_counter;
	size_t sort_column;
	bool reverse, libraries;
};

static void take_option(struct request *request, int option)
{
	switch (option) {
	case 'C':
		request->sort_counter = optarg;
		break;
	case 'r':
		request->reverse = true;
		break;
	case 'k':
		request->libraries = true;
		break;
	case 'o':
		layout_add_fields(&request->layout, "l");
		break;
	case 't':
		if (optarg[strspn(optarg, "vsSpPnlLiIeEhdqQ")])
			usage_error("'%s' is not an output format",
				    escape(optarg));
		request->format = optarg;
		break;
	default:
		option_2003(&request->selection, option == 'P' ? 'p' : option,
			    optarg);
	}
}

static struct report_tree *load(struct request *request)
{
	struct layout *layout = &request->layout;
	uint64_t counter = 0;

	if (request->sort_counter) {
		counter = parse_option_number("-C", request->sort_counter, 0,
					      PROFILE_MAX_EVENTS - 1);
		request->selection.counters |= 1ULL << counter;
	}
	layout->of_2003 = true;
	layout->tree = report_tree_load(&request->selection);
	for (size_t i = 0; i < layout->tree->nr_columns; i++)
		if (layout->tree->columns[i].event == counter)
			request->sort_column = i;

	layout_add_fields(layout, request->format);
	layout->details |= !!strchr(request->format, 'd');
	layout->global_percent = strpbrk(request->format, "qQ");
	if (strchr(request->format, 'q'))
		layout_add_fields(layout, "p");
	if (strchr(request->format, 'Q'))
		layout_add_fields(layout, "P");
	print_notes(layout->tree);
	return layout->tree;
}

static int compare_ascending(const void *left, const void *right, void *arg)
{
	const struct node *a = *(struct node *const *)left;
	const struct node *b = *(struct node *const *)right;
	const struct request *request = arg;
	size_t column = request->sort_column;
	int result = COMPARE(a->counts[column], b->counts[column]);

	if (!result)
		result = COMPARE(a->offset, b->offset);
	if (!result)
		result = strcmp(a->name, b->name);
	return request->reverse ? -result : result;
}

static void sort(struct request *request, struct nodes *nodes)
{
	qsort_r(nodes->at, nodes->nr, sizeof(*nodes->at), compare_ascending,
		request);
}

static void print_symbols(struct request *request)
{
	struct layout *layout = &request->layout;
	const struct nodes *symbols = &layout->tree->symbols;

	layout_begin(layout, symbols);
	if (strchr(request->format, 'h'))
		layout_print_titles(layout);
	for (size_t i = 0; i < symbols->nr; i++) {
		struct layout_row row = { .symbol = symbols->at[i] };

		layout_print(layout, &row);
	}
}

static void write_gmon(const struct request *request, const char *path)
{
	struct report_tree *tree = request->layout.tree;
	char *error;

	output_redirect(path);
	error = gmon_write(stdout, &tree->binaries,
			   tree->symbols.at[0]->mapping,
			   tree->columns[request->sort_column].event);
	if (error)
		die("%s", error);
}

static const char oprofpp_help[] =
	"Usage: oprofpp -l|-L|-s SYMBOL|-g FILE [OPTION]... [-i] IMAGE\n"
	"Show one image's samples, as OProfile 0.5 did.  See also 'opctl report'.\n\n"
	"  -l, --list-symbols           every symbol, the hottest last\n"
	"  -L, --list-all-symbols-details  each sampled address\n"
	"  -s, --list-symbol SYMBOL     each sampled address of one symbol\n"
	"  -g, --dump-gprof-file FILE   write a file for gprof\n"
	"  -i, --image-file IMAGE       the program, library or vmlinux\n"
	"  -f, --samples-file FILE      from op_merge or op_import\n" TABLE_HELP;

/* Without -k, the image's own samples from every program that used it. */
static void select_image(struct request *request, const char *image)
{
	struct selection *selection = &request->selection;

	if (!image && !selection->tags[TAG_LIB_IMAGE].nr_strings)
		usage_error("name an image");
	if (request->libraries)
		layout_add_fields(&request->layout, "i");
	else
		selection->merge |= MERGE_LIB;
	if (image)
		selection_add_image(
			selection,
			request->libraries ? TAG_IMAGE : TAG_LIB_IMAGE, image);
}

int cmd_oprofpp(int argc, char **argv)
{
	static const struct option options[] = {
		{ "list-symbols", no_argument, NULL, 'l' },
		{ "list-all-symbols-details", no_argument, NULL, 'L' },
		{ "list-symbol", required_argument, NULL, 's' },
		{ "dump-gprof-file", required_argument, NULL, 'g' },
		{ "image-file", required_argument, NULL, 'i' },
		{ "samples-file", required_argument, NULL, 'f' },
		TABLE_OPTIONS,
		{},
	};
	static struct request request = { .selection = SELECTION_2003,
					  .format = "hvspn" };
	const char *image = NULL, *argument = NULL;
	int c, mode = 0, nr_modes = 0;
	struct report_tree *tree;

	while ((c = legacy_getopt(argc, argv, ":lLs:g:i:f:" TABLE_LETTERS,
				  options, oprofpp_help)) != -1) {
		if (c == 'l' || c == 'L' || c == 's' || c == 'g') {
			mode = c;
			argument = optarg;
			nr_modes++;
		} else if (c == 'i') {
			image = optarg;
		} else {
			take_option(&request, c);
		}
	}
	if (nr_modes != 1)
		usage_error("give just one of -l, -L, -s and -g");
	for (; optind < argc; optind++) {
		if (*basename(argv[optind]) == '}')
			select_sample_file(&request.selection, argv[optind]);
		else if (image)
			usage_error("name just one image");
		else
			image = argv[optind];
	}
	if (mode == 'g' && request.libraries)
		usage_error("a file for gprof holds one image; leave out -k");
	select_image(&request, image);
	if (mode == 's')
		strtab_add(&request.selection.symbols, argument);
	request.selection.stacks = mode == 'g';
	request.layout.details = mode != 'l';

	tree = load(&request);
	if (mode == 'g') {
		write_gmon(&request, argument);
		return EXIT_SUCCESS;
	}
	if (mode == 'l') {
		report_tree_add_cold_symbols(tree);
		sort(&request, &tree->symbols);
	} else {
		nodes_sort(&tree->symbols, compare_node_offsets);
	}
	print_heading(tree, true, "");
	print_symbols(&request);
	return EXIT_SUCCESS;
}

static const char op_time_help[] =
	"Usage: op_time [OPTION]... [IMAGE]...\n"
	"Show all samples, as OProfile 0.5 did.  See also 'opctl report'.\n\n"
	"  -l, --show-symbols           a row for each symbol, not for each image\n"
	"  -n, --show-image-name        with -l, show each symbol's image\n" TABLE_HELP;

static void print_image(const struct node *image,
			const struct node *application)
{
	const struct node *root = image->tree->root;

	fputs(application ? "  " : "", stdout);
	for (size_t i = 0; i < image->tree->nr_columns; i++)
		printf("%-9" PRIu64 " %7.4f %7.4f ", image->counts[i],
		       percent_of(image->counts[i], root->counts[i]),
		       percent_of(image->counts[i],
				  application ? application->counts[i] : 0));
	puts(escape(image->name));
}

static void print_images(struct request *request, struct nodes *applications)
{
	sort(request, applications);
	for (size_t a = 0; a < applications->nr; a++) {
		struct nodes *images = &applications->at[a]->children;

		print_image(applications->at[a], NULL);
		sort(request, images);
		for (size_t i = 0; request->libraries && i < images->nr; i++)
			print_image(images->at[i], applications->at[a]);
	}
}

int cmd_op_time(int argc, char **argv)
{
	static const struct option options[] = {
		{ "show-symbols", no_argument, NULL, 'l' },
		{ "show-image-name", no_argument, NULL, 'n' },
		TABLE_OPTIONS,
		{},
	};
	static struct request request = { .selection = SELECTION_2003,
					  .format = "hvspni" };
	bool symbols = false;
	struct report_tree *tree;
	int c;

	while ((c = legacy_getopt(argc, argv, ":ln" TABLE_LETTERS, options,
				  op_time_help)) != -1) {
		if (c == 'l')
			symbols = true;
		else if (c == 'n')
			layout_add_fields(&request.layout, "i");
		else
			take_option(&request, c);
	}
	if (symbols && request.libraries)
		usage_error("-k does not go with -l");
	while (optind < argc)
		selection_add_image(&request.selection, TAG_IMAGE,
				    argv[optind++]);
	if (symbols && !strpbrk(request.format, "eE"))
		request.selection.merge |= MERGE_LIB;

	tree = load(&request);
	if (symbols) {
		sort(&request, &tree->symbols);
		print_symbols(&request);
	} else {
		print_images(&request, &tree->root->children);
	}
	return EXIT_SUCCESS;
}
