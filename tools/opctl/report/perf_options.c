// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "lib/base/escape.h"
#include "opctl/commands.h"
#include "opctl/report/perf_options.h"

const char *perf_sort_key(const char *name)
{
	static const struct {
		const char *theirs, *ours;
	} keys[] = {
		{ "sym", "symbol" },	   { "dso", "image" },
		{ "srcline", "line" },	   { "addr", "address" },
		{ "tgid", "pid" },	   { "symbol_from", "branch" },
		{ "symbol_to", "branch" }, { "dso_from", "branch" },
		{ "dso_to", "branch" },	   { "mispredict", "branch" },
		{ "overhead", "" },	   { "overhead_children", "" },
		{ "sample", "" },	   { "period", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(keys[i].theirs, name))
			return keys[i].ours;
	return name;
}

static bool is_usual_graph(const char *word)
{
	static const char *const words[] = { "graph", "fractal", "function",
					     "percent", "count" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(word, words[i]))
			return true;
	return false;
}

static void take_graph_words(struct perf_options *perf, struct report *report,
			     char *words)
{
	bool has_threshold = false;

	while (words) {
		const char *word = strsep(&words, ",");
		bool is_number = isdigit(*word & 0xff) || *word == '.';

		if (is_number && !has_threshold)
			report->percent_limit =
				parse_option_real("-g", word, 0, 100);
		else if (!strcmp(word, "none"))
			perf->graph = false;
		else if (!strcmp(word, "caller"))
			perf->order = TREE_DOWN;
		else if (!strcmp(word, "callee"))
			perf->order = TREE_UP;
		else if (!strcmp(word, "folded") || !strcmp(word, "flat"))
			usage_error(
				"for a line for each stack, use 'opctl export --format folded'");
		else if (!is_usual_graph(word))
			usage_error(
				"-g takes graph or none, one threshold, and caller or callee, not '%s'",
				escape(word));
		has_threshold |= is_number;
	}
}

bool perf_option(struct perf_options *perf, struct report *report, int option,
		 char **argv)
{
	switch (option) {
	case 'g':
		perf->graph = true;
		if (!optarg && argv[optind] && *argv[optind] != '-')
			optarg = argv[optind++];
		take_graph_words(perf, report, optarg);
		break;
	case 'G':
		perf->graph = true;
		perf->order = TREE_DOWN;
		break;
	case PERF_CHILDREN:
	case PERF_NO_CHILDREN:
		perf->children = option == PERF_CHILDREN;
		perf->no_children = !perf->children;
		break;
	case PERF_HEADER_ONLY:
		report->heading_only = true;
		break;
	case 'T':
		perf->threads = true;
		break;
	case 'd':
		report->only_images = optarg;
		break;
	case 'S':
		report->only_symbols = optarg;
		break;
	case 'U':
		report->only_named = true;
		break;
	case 'c':
		return input_option(&report->input, OPTION_COMM, optarg);
	case 'C':
		return input_option(&report->input, OPTION_CPU, optarg);
	case 'k':
		return input_option(&report->input, OPTION_VMLINUX, optarg);
	default:
		return option == PERF_USUAL || option == 'f' || option == 'I';
	}
	return true;
}

void perf_options_apply(const struct perf_options *perf, struct report *report)
{
	if (perf->children && report->query.view == VIEW_SELF)
		report->query.view = VIEW_INCLUSIVE;
	if (perf->graph && !report->tree)
		report->tree = perf->order		 ?:
				       perf->no_children ? TREE_UP :
							   TREE_DOWN;
}
