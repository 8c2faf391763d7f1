// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <sys/param.h>

#include "lib/analysis/calltree.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/amount.h"
#include "opctl/report/cells.h"
#include "opctl/report/tree.h"
#include "opctl/terminal.h"

#define BRANCH_WIDTH 3

struct printer {
	const struct report *report;
	const struct event *event;
	struct calltree tree;
	int image_width;
	/* Samples that may belong under a node, but lost their outer frames. */
	uint64_t cut;
	size_t nr_printed, nr_small, nr_past_limit;
	char margin[BRANCH_WIDTH * (CALLTREE_MAX_DEPTH + 1) + 1];
};

/* The cells that tell a context's branch from the others'.  NULL if none do. */
static char *name_group(const struct report *report, uint32_t context)
{
	const struct row row = { .context = context };
	char buffer[CELL_SIZE], *name = NULL;

	for (int column = 0; column < COLUMN_IMAGE; column++) {
		char *longer;

		if (!(report->columns & 1U << column))
			continue;
		longer = xasprintf("%s%s%s", name ?: "", name ? " " : "",
				   cell(report, &row, column, buffer));
		free(name);
		name = longer;
	}
	return name;
}

/* The threads of a process may have many names, which must not split it. */
static void name_groups(const struct report *report, char **groups)
{
	const struct profile *profile = report->profile;
	struct report named = *report;

	if (!(report->query.by & (BY_COMM | BY_TID)))
		named.columns &= ~SHOW(COMM);
	for (uint32_t i = 0; i < profile->nr_contexts; i++)
		groups[i] = name_group(&named, i);
}

static void grow_tree(const struct report *report, struct calltree *tree)
{
	const struct profile *profile = report->profile;
	char **groups = xcalloc(profile->nr_contexts, sizeof(*groups));

	name_groups(report, groups);
	*tree = (struct calltree){
		.shape = report->tree == TREE_UP ? TREE_CALLERS : TREE_STACKS,
		.groups = groups,
		.start = report->query.subject,
	};
	progress_begin("Merging stacks");
	calltree_add(tree, 0, profile, report->query.event,
		     report->query.focus);
	progress_end();
	for (uint32_t i = 0; i < profile->nr_contexts; i++)
		free(groups[i]);
	free(groups);
	tree->groups = NULL;
	calltree_sort_by_size(tree);
}

static double share_of(const struct printer *printer, uint64_t samples)
{
	return percent_of(samples, printer->tree.nodes->total[0]);
}

static bool is_shown(const struct printer *printer, uint32_t id)
{
	return id && share_of(printer, printer->tree.nodes[id].total[0]) >=
			     printer->report->percent_limit;
}

static void print_figures(const struct printer *printer,
			  const struct call_node *node, bool at_least)
{
	double share = share_of(printer, node->total[0]);

	printf("%9" PRIu64 " %s%8s%s", node->total[0],
	       colour(colour_of_share(share)), share_text(share, at_least).text,
	       colour(COLOUR_PLAIN));
	if (printer->report->tree == TREE_DOWN)
		printf(" %7.2f%%", share_of(printer, node->self[0]));
	if (event_is_timed_wall(printer->event))
		printf(" %8s",
		       amount_of_samples(printer->event, node->total[0]).text);
}

static void print_node(struct printer *printer, const struct call_node *node,
		       const char *branch, bool under_cut)
{
	const struct report *report = printer->report;
	bool at_least = node->kind != FRAME_GROUP && !under_cut &&
			is_undercount(node->total[0], printer->cut,
				      printer->tree.nodes->total[0]);

	if (report->limit && printer->nr_printed == report->limit) {
		printer->nr_past_limit++;
		return;
	}
	printer->nr_printed++;
	if (report->tsv) {
		printf("%" PRIu64 "\t%.2f\t%u\t%s\t%s\n", node->total[0],
		       share_of(printer, node->total[0]), node->depth,
		       escape(*node->image ? node->image : "-"),
		       escape(node->name));
		return;
	}
	print_figures(printer, node, at_least);
	printf("  %-*s  %s%s%s\n", printer->image_width, escape(node->image),
	       printer->margin, branch, escape(node->name));
}

/* An only child stands straight under its parent, so that chains stay narrow. */
static void print_children(struct printer *printer, uint32_t parent,
			   bool under_cut)
{
	const struct call_node *nodes = printer->tree.nodes;
	char *end = strchr(printer->margin, '\0');
	uint32_t id = nodes[parent].first_child;
	bool forks = is_shown(printer, nodes[id].next_sibling);

	for (; is_shown(printer, id); id = nodes[id].next_sibling) {
		bool last = !is_shown(printer, nodes[id].next_sibling);

		print_node(printer, &nodes[id],
			   !forks ? "" :
			   last	  ? "`- " :
				    "|- ",
			   under_cut);
		if (forks)
			memcpy(end, last ? "   " : "|  ", BRANCH_WIDTH + 1);
		print_children(printer, id,
			       under_cut || call_node_is_cut(&nodes[id]));
		*end = '\0';
	}
	for (; id; id = nodes[id].next_sibling)
		printer->nr_small++;
}

static void measure(struct printer *printer)
{
	const struct calltree *tree = &printer->tree;

	printer->image_width = strlen("IMAGE");
	for (uint32_t id = 1; id < tree->nr_nodes; id++) {
		const struct call_node *node = &tree->nodes[id];
		int width =
			is_shown(printer, id) ? strlen(escape(node->image)) : 0;

		if (width <= WIDEST_COLUMN)
			printer->image_width = MAX(printer->image_width, width);
		if (call_node_is_cut(node) &&
		    printer->report->tree == TREE_DOWN)
			printer->cut += node->total[0];
	}
}

static void print_head(struct printer *printer)
{
	bool down = printer->report->tree == TREE_DOWN;

	printf("\n%9s %8s%s%s  %-*s  %s\n", "SAMPLES", "PERCENT",
	       down ? "     SELF" : "",
	       event_is_timed_wall(printer->event) ? "     WALL" : "",
	       printer->image_width, "IMAGE",
	       down ? "SYMBOL, above its callees" :
		      "SYMBOL, above its callers");
	print_figures(printer, printer->tree.nodes, false);
	printf("  %*s  all\n", printer->image_width, "");
}

static void print_foot(const struct printer *printer)
{
	if (printer->nr_past_limit)
		printf("\n%zu more rows; --limit 0 shows all.\n",
		       printer->nr_past_limit);
	if (printer->nr_small)
		printf("\n%zu branch%s under %g%%; --percent-limit 0 shows all.\n",
		       printer->nr_small,
		       printer->nr_small == 1 ? " is" : "es are",
		       printer->report->percent_limit);
	if (printer->cut)
		printf("\nThe stacks under " CUT_NAME
		       " lack their outer frames, and may belong under any other branch.\n");
}

void tree_print(const struct report *report)
{
	struct printer printer = {
		.report = report,
		.event = &report->profile->events[report->query.event],
	};

	grow_tree(report, &printer.tree);
	measure(&printer);
	if (!report->tsv)
		print_head(&printer);
	print_children(&printer, 0, false);
	if (!report->tsv)
		print_foot(&printer);
	calltree_free(&printer.tree);
}
