// SPDX-License-Identifier: GPL-2.0
/* opreport: its options.  The views are in opreport_views.c. */
#include <string.h>

#include "legacy/legacy.h"
#include "legacy/opreport.h"
#include "opctl/output.h"

enum {
	OPTION_DEBUGINFO = 256
};

static const char help[] =
	"Usage: opreport [OPTION]... [SPECIFICATION]...\n"
	"       opreport -l [OPTION]... { SPECIFICATION... } { SPECIFICATION... }\n"
	"Show the samples of operf or opcontrol.  See also 'opctl report'.\n\n"
	"  -l, --symbols                a row for each symbol, not for each image\n"
	"  -d, --details                and under it, one for each address\n"
	"  -c, --callgraph              each symbol with its callers and callees\n"
	"  -g, --debug-info             show source files and lines\n"
	"  -w, --show-address           show addresses\n"
	"  -a, --accumulated            show running sums\n"
	"  -f, --long-filenames         show whole paths\n"
	"  -n, --no-header              show no heading\n"
	"  -%, --global-percent         make every share one of all samples\n"
	"  -t, --threshold PERCENT      hide the rows under this share\n"
	"  -s, --sort KEY,...           sample, image, app-name, symbol, debug, vma\n"
	"  -r, --reverse-sort           turn the order round\n"
	"  -i, --include-symbols LIST   only these symbols\n"
	"  -e, --exclude-symbols LIST   not these symbols\n"
	"  -x, --exclude-dependent      leave out a program's libraries and kernel\n"
	"  -m, --merge WHAT,...         sum over cpu, lib, tid, tgid, unitmask, all\n"
	"  -D, --demangle HOW           none, normal or smart\n"
	"  -p, --image-path DIR,...     look for modules and programs here\n"
	"  -R, --root DIR               look for them under this root\n"
	"  -o, --output-file FILE       write to FILE\n"
	"      --session-dir DIR        not ./oprofile_data or /var/lib/oprofile\n\n"
	"A specification is an image, or TAG:VALUE,... with a tag of session,\n"
	"session-exclude, archive, image, image-exclude, lib-image, event, count,\n"
	"unit-mask, cpu, tid or tgid.\n";

static const struct option options[] = {
	{ "symbols", no_argument, NULL, 'l' },
	{ "details", no_argument, NULL, 'd' },
	{ "callgraph", no_argument, NULL, 'c' },
	{ "debug-info", no_argument, NULL, 'g' },
	{ "debuginfo", no_argument, NULL, OPTION_DEBUGINFO },
	{ "show-address", no_argument, NULL, 'w' },
	{ "accumulated", no_argument, NULL, 'a' },
	{ "long-filenames", no_argument, NULL, 'f' },
	{ "no-header", no_argument, NULL, 'n' },
	{ "global-percent", no_argument, NULL, '%' },
	{ "threshold", required_argument, NULL, 't' },
	{ "sort", required_argument, NULL, 's' },
	{ "reverse-sort", no_argument, NULL, 'r' },
	{ "output-file", required_argument, NULL, 'o' },
	{ "xml", no_argument, NULL, 'X' },
	SELECTION_OPTIONS,
	{},
};

struct request {
	struct opreport *report;
	/* The second is the earlier side of a differential profile. */
	struct selection sides[2];
	const char *output;
	bool symbols, debug_info, differential;
	char needs_symbols; /* the last option that does */
};

static void add_order(struct opreport *report, const char *name)
{
	static const char *const names[NR_ORDERS] = {
		"sample", "image", "app-name", "symbol", "debug", "vma",
	};

	for (enum order order = 0; order < NR_ORDERS; order++) {
		if (strcmp(name, names[order]) != 0)
			continue;
		if (report->nr_orders < NR_ORDERS)
			report->orders[report->nr_orders++] = order;
		return;
	}
	usage_error("cannot sort by '%s'", escape(name));
}

static void take_option(struct request *request, int option)
{
	struct opreport *report = request->report;

	if (option < 128 && strchr("gawie", option))
		request->needs_symbols = option;
	switch (option) {
	case 'd':
		report->layout.details = true;
		request->symbols = true;
		layout_add_fields(&report->layout, "v");
		break;
	case 'c':
		request->sides[0].stacks = true;
		request->symbols = true;
		break;
	case 'l':
		request->symbols = true;
		break;
	case 'g':
		request->debug_info = true;
		break;
	case 'w':
		layout_add_fields(&report->layout, "v");
		break;
	case 'a':
		layout_add_fields(&report->layout, "SP");
		break;
	case 'f':
		report->long_names = true;
		break;
	case 'n':
		report->no_header = true;
		break;
	case '%':
		report->layout.global_percent = true;
		break;
	case 't':
		report->threshold = parse_percent("the threshold", optarg);
		break;
	case 's':
		for (char *rest = optarg; rest;)
			add_order(report, strsep(&rest, ","));
		break;
	case 'r':
		report->reverse = true;
		break;
	case 'o':
		request->output = optarg;
		break;
	case 'X':
		die("--xml is not supported; 'opctl report --tsv' prints for scripts");
	case OPTION_DEBUGINFO:
		usage_error(
			"Unknown option \"--debuginfo\"; it is spelt --debug-info");
	default:
		selection_option(&request->sides[0], option, optarg);
		selection_option(&request->sides[1], option, optarg);
	}
}

/* What is outside the braces belongs to both sides. */
static void take_specification(struct request *request, char **words)
{
	int groups = 0;
	bool inside = false;

	for (; *words; words++) {
		if (!strcmp(*words, inside ? "}" : "{")) {
			groups += !inside;
			inside = !inside;
			continue;
		}
		if (strchr("{}", **words) && strlen(*words) == 1)
			usage_error("a brace is out of place");
		if (!inside || groups == 2)
			selection_add(&request->sides[0], *words);
		if (!inside || groups == 1)
			selection_add(&request->sides[1], *words);
	}
	if (inside || (groups && groups != 2))
		usage_error("a differential profile is written { A } { B }");
	request->differential = groups;
}

static void check(const struct request *request)
{
	const struct layout *layout = &request->report->layout;
	bool stacks = request->sides[0].stacks;

	if (request->needs_symbols && !request->symbols)
		usage_error("-%c means nothing without --symbols",
			    request->needs_symbols);
	if (stacks && (layout->details || strchr(layout->fields, 'S')))
		usage_error(
			"--callgraph does not go with --details or --accumulated");
	if (request->differential &&
	    (!request->symbols || stacks || layout->details))
		usage_error(
			"a differential profile needs --symbols, without --callgraph or --details");
}

int cmd_opreport(int argc, char **argv)
{
	static struct opreport report = { .layout.fields = "spn" };
	static struct request request = { .report = &report };
	struct report_tree *tree, *before = NULL;
	int c;

	while ((c = legacy_getopt(argc, argv,
				  ":ldcgwafn%t:s:ro:X" SELECTION_LETTERS,
				  options, help)) != -1)
		take_option(&request, c);
	take_specification(&request, argv + optind);
	check(&request);
	if (request.debug_info)
		layout_add_fields(&report.layout,
				  report.long_names ? "l" : "L");

	if (request.differential)
		before = report_tree_load(&request.sides[1]);
	tree = report_tree_load(&request.sides[0]);
	report.layout.tree = tree;
	print_notes(tree);
	if (request.sides[0].stacks && !profile_has_stacks(&tree->profile))
		warnx("no call stacks were recorded; use --callgraph when profiling");

	output_redirect(request.output);
	if (!report.no_header)
		print_heading(tree, false, "");
	if (before)
		opreport_difference(&report, before);
	else if (request.sides[0].stacks)
		opreport_call_graph(&report);
	else if (request.symbols)
		opreport_symbols(&report);
	else
		opreport_images(&report);
	return EXIT_SUCCESS;
}
