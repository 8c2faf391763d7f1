// SPDX-License-Identifier: GPL-2.0
/* The options of opannotate, and of op_to_source before it. */
#include <string.h>

#include "legacy/annotated.h"
#include "legacy/layout.h"
#include "legacy/of2003.h"

enum {
	OPTION_INCLUDE_FILE = 256,
	OPTION_EXCLUDE_FILE,
	OPTION_OBJDUMP,
	OPTION_SEARCH_DIRS,
	OPTION_OUTPUT_DIR,
	OPTION_THRESHOLD,
	OPTION_UNTIL,
};

struct request {
	struct selection selection;
	struct annotated annotated;
	size_t nr_objdump_options;
	bool assembly;
};

static void add_objdump_options(struct request *request, char *words)
{
	while (words) {
		const char *word = strsep(&words, " ,");

		if (*word)
			*ARRAY_APPEND(request->annotated.objdump_options,
				      request->nr_objdump_options) = word;
	}
}

/* False if @option is not one that both commands have. */
static bool take_option(struct request *request, int option)
{
	struct annotated *annotated = &request->annotated;

	switch (option) {
	case 'a':
		request->assembly = true;
		return true;
	case 's':
		annotated->source = true;
		return true;
	case OPTION_INCLUDE_FILE:
		list_add(&annotated->files, optarg);
		return true;
	case OPTION_EXCLUDE_FILE:
		list_add(&annotated->excluded_files, optarg);
		return true;
	case OPTION_OBJDUMP:
		add_objdump_options(request, optarg);
		return true;
	case OPTION_SEARCH_DIRS:
		annotated->sources.directories = optarg;
		return true;
	case OPTION_OUTPUT_DIR:
		annotated->output_dir = optarg;
		return true;
	case OPTION_THRESHOLD:
		annotated->threshold = parse_percent("the threshold", optarg);
		return true;
	case OPTION_UNTIL:
		annotated->until = parse_percent("the sum", optarg);
		return true;
	default:
		return false;
	}
}

/* To be freed. */
static char *join(char **words)
{
	char *line = xstrdup(*words);

	while (*++words) {
		char *longer = xasprintf("%s %s", line, *words);

		free(line);
		line = longer;
	}
	return line;
}

static int run(struct request *request)
{
	struct annotated *annotated = &request->annotated;

	if (request->assembly &&
	    (annotated->output_dir || annotated->files.nr_strings ||
	     annotated->excluded_files.nr_strings))
		usage_error(
			"an output directory and lists of files are for source alone, not for --assembly");
	if (!request->assembly && request->nr_objdump_options)
		usage_error("--objdump-params is for --assembly");
	ARRAY_APPEND(annotated->objdump_options, request->nr_objdump_options);
	request->selection.merge |= MERGE_LIB;
	annotated->sources.sysroot = request->selection.paths.sysroot;
	annotated->tree = report_tree_load(&request->selection);
	print_notes(annotated->tree);
	if (request->assembly)
		annotated_print_assembly(annotated);
	else
		annotated_print_sources(annotated);
	return EXIT_SUCCESS;
}

static const char opannotate_help[] =
	"Usage: opannotate --source|--assembly [OPTION]... [SPECIFICATION]...\n"
	"Show samples by line or by instruction.  See also 'opctl annotate'.\n\n"
	"  -s, --source                 show source files\n"
	"  -a, --assembly               show instructions; with -s, and their lines\n"
	"  -o, --output-dir DIR         write each source file under DIR\n"
	"  -t, --threshold PERCENT      hide the files or symbols under this share\n"
	"  -d, --search-dirs DIR,...    look for source files here\n"
	"      --include-file LIST      only these source files\n"
	"      --exclude-file LIST      not these source files\n"
	"      --objdump-params WORDS   more options for objdump\n\n"
	"-i, -e, -x, -m, -D, -p, -R, --session-dir and the specification are as\n"
	"for opreport.\n";

int cmd_opannotate(int argc, char **argv)
{
	static const struct option options[] = {
		{ "source", no_argument, NULL, 's' },
		{ "assembly", no_argument, NULL, 'a' },
		{ "output-dir", required_argument, NULL, 'o' },
		{ "threshold", required_argument, NULL, 't' },
		{ "search-dirs", required_argument, NULL, 'd' },
		{ "base-dirs", required_argument, NULL, 'b' },
		{ "include-file", required_argument, NULL,
		  OPTION_INCLUDE_FILE },
		{ "exclude-file", required_argument, NULL,
		  OPTION_EXCLUDE_FILE },
		{ "objdump-params", required_argument, NULL, OPTION_OBJDUMP },
		SELECTION_OPTIONS,
		{},
	};
	static struct request request;
	int c;

	request.annotated.command_line = join(argv);
	while ((c = legacy_getopt(argc, argv, ":sao:t:d:b:" SELECTION_LETTERS,
				  options, opannotate_help)) != -1) {
		if (c == 'o')
			take_option(&request, OPTION_OUTPUT_DIR);
		else if (c == 't')
			take_option(&request, OPTION_THRESHOLD);
		else if (c == 'd')
			take_option(&request, OPTION_SEARCH_DIRS);
		else if (c == 'b')
			warnx("--base-dirs is not needed: every tail of a path is tried in --search-dirs");
		else if (!take_option(&request, c))
			selection_option(&request.selection, c, optarg);
	}
	if (!request.assembly && !request.annotated.source)
		usage_error("give --source, --assembly or both");
	while (optind < argc)
		selection_add(&request.selection, argv[optind++]);
	return run(&request);
}

static const char op_to_source_help[] =
	"Usage: op_to_source [OPTION]... [-i] IMAGE\n"
	"Show samples by line, as OProfile 0.5 did.  See also 'opctl annotate'.\n\n"
	"  -a, --assembly               show instructions\n"
	"  -s, --source-with-assembly   show instructions, and their lines\n"
	"  -f, --samples-file FILE      from op_merge or op_import\n"
	"      --source-dir DIR         look for source files here\n"
	"      --output-dir DIR         write each source file under DIR\n"
	"      --output LIST            only these source files\n"
	"      --no-output LIST         not these source files\n"
	"  -w, --with-more-than-samples PERCENT   hide what is under this share\n"
	"  -m, --until-more-than-samples PERCENT  stop at this much of all samples\n"
	"  -o, --objdump-params WORDS   more options for objdump\n"
	"  -y, --include-symbol LIST    only these symbols\n" HELP_2003;

int cmd_op_to_source(int argc, char **argv)
{
	static const struct option options[] = {
		{ "assembly", no_argument, NULL, 'a' },
		{ "source-with-assembly", no_argument, NULL, 's' },
		{ "image-file", required_argument, NULL, 'i' },
		{ "samples-file", required_argument, NULL, 'f' },
		{ "source-dir", required_argument, NULL, OPTION_SEARCH_DIRS },
		{ "output-dir", required_argument, NULL, OPTION_OUTPUT_DIR },
		{ "output", required_argument, NULL, OPTION_INCLUDE_FILE },
		{ "no-output", required_argument, NULL, OPTION_EXCLUDE_FILE },
		{ "with-more-than-samples", required_argument, NULL, 'w' },
		{ "until-more-than-samples", required_argument, NULL, 'm' },
		{ "objdump-params", required_argument, NULL, 'o' },
		{ "include-symbol", required_argument, NULL, 'y' },
		OPTIONS_2003,
		{},
	};
	static struct request request = { .selection = SELECTION_2003,
					  .annotated.of_2003 = true };
	struct selection *selection = &request.selection;
	int c;

	request.annotated.command_line = join(argv);
	while ((c = legacy_getopt(argc, argv, ":asi:f:w:m:o:y:c:de:", options,
				  op_to_source_help)) != -1) {
		if (c == 'i')
			select_image_2003(selection, optarg);
		else if (c == 'w')
			take_option(&request, OPTION_THRESHOLD);
		else if (c == 'm')
			take_option(&request, OPTION_UNTIL);
		else if (c == 'o')
			take_option(&request, OPTION_OBJDUMP);
		else if (!take_option(&request, c))
			option_2003(selection, c == 'y' ? 'i' : c, optarg);
	}
	while (optind < argc)
		select_image_2003(selection, argv[optind++]);
	if (!selection->tags[TAG_LIB_IMAGE].nr_strings)
		usage_error("name an image");
	request.assembly |= request.annotated.source;
	return run(&request);
}
