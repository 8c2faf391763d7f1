// SPDX-License-Identifier: GPL-2.0
/*
 * Each frame is a nested <svg>, placed in percent.  The browser then clips the
 * names and fits the graph to the window, and it reads well without the script.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/amount.h"
#include "opctl/flame/assets.h"
#include "opctl/flame/strip.h"
#include "opctl/flame/svg.h"

/* In pixels. */
#define WIDTH 1200
#define HEADING_HEIGHT 84
#define FOOTER_HEIGHT 8
#define ROW_HEIGHT 18
#define NARROWEST_NAMED 24 /* as in flame.js */
#define KEY_LEFT 10

#define NR_SHADES 4
#define MAIN_STATE_PERCENT 75 /* as in strip.js */

struct key {
	const char *style, *label;
};

static const struct key plain_keys[] = {
	{ "user1", "user" },
	{ "kernel1", "kernel" },
	{ "group", "task" },
	{},
};

static const struct key state_keys[] = {
	{ "running", "running" },
	{ "runnable", "runnable" },
	{ "blocked", "blocked" },
	{ "mixed", "mixed" },
	{},
};

static const struct key diff_keys[] = {
	{ "grew2", "grew" },
	{ "shrank2", "shrank" },
	{ "noise", "within noise" },
	{},
};

static bool has_strip(const struct flame *flame)
{
	return flame->activity && flame->activity->nr_bars;
}

static bool has_states(const struct flame *flame)
{
	return flame->activity && flame->activity->has_states;
}

static unsigned int header_height(const struct flame *flame)
{
	return HEADING_HEIGHT + (has_strip(flame) ? STRIP_HEIGHT : 0);
}

/* Text for an element or an attribute. */
static void put_xml(const char *text)
{
	for (text = escape(text); *text; text++) {
		if (*text == '<' || *text == '>' || *text == '&' ||
		    *text == '"')
			printf("&#%d;", *text);
		else
			putchar(*text);
	}
}

/* In a diff both sides count, so that code which came or went is seen. */
static double weight_of(const struct flame *flame, const struct call_node *node)
{
	struct change change;

	if (!flame->diff)
		return node->total[0];
	change = diff_change(flame->diff, node->total);
	return change.value[BEFORE] + change.value[AFTER];
}

static double share_of(const struct flame *flame, const struct call_node *node)
{
	return 100 * weight_of(flame, node) /
	       weight_of(flame, flame->tree->nodes);
}

static bool is_wide(const struct flame *flame, const struct call_node *node)
{
	return share_of(flame, node) >= flame->min_percent;
}

/* One that is not wide is hidden until a stretch is chosen. */
static bool is_drawn(const struct flame *flame, uint32_t id)
{
	return flame->activity ? flame->activity->drawn[id] :
				 is_wide(flame, &flame->tree->nodes[id]);
}

static const uint64_t *states_of(const struct flame *flame,
				 const struct call_node *node)
{
	return flame->activity->totals[node - flame->tree->nodes].samples;
}

/* A box that was split by state would seem to say which callee had which. */
static enum thread_state main_state(const struct flame *flame,
				    const struct call_node *node)
{
	const uint64_t *samples = states_of(flame, node);

	for (int state = STATE_RUNNING; state < NR_THREAD_STATES; state++)
		if (percent_of(samples[state], node->total[0]) >=
		    MAIN_STATE_PERCENT)
			return state;
	return STATE_UNKNOWN;
}

static void put_diff_style(const struct change *change)
{
	double size = fabs(change->delta) /
		      fmax(change->value[BEFORE], change->value[AFTER]);

	if (change->significant)
		printf("%s%d", change->delta > 0 ? "grew" : "shrank",
		       1 + (size >= 0.15) + (size >= 0.5));
	else
		fputs("noise", stdout);
}

static void put_style(const struct flame *flame, const struct call_node *node)
{
	/* A function keeps its shade from one graph to the next. */
	unsigned int shade =
		hash_finish(hash_string(0, node->name)) % NR_SHADES;

	if (flame->diff) {
		struct change change = diff_change(flame->diff, node->total);

		put_diff_style(&change);
	} else if (has_states(flame)) {
		fputs(state_style(main_state(flame, node)), stdout);
	} else if (node->kind == FRAME_GROUP) {
		fputs("group", stdout);
	} else {
		printf("%s%u", node->kind == FRAME_KERNEL ? "kernel" : "user",
		       shade);
	}
	if (node->kind == FRAME_KERNEL)
		fputs(" kernel", stdout);
}

static void put_change(const struct flame *flame, const struct call_node *node)
{
	struct change change = diff_change(flame->diff, node->total);
	const struct event *event = flame->event;

	printf("%s before, %s after: %s, %s the noise of %s",
	       amount_of(event, change.value[BEFORE], false).text,
	       amount_of(event, change.value[AFTER], false).text,
	       amount_of(event, change.delta, true).text,
	       change.significant ? "beyond" : "within",
	       amount_of(event, change.noise, false).text);
}

static void put_samples(const struct flame *flame, const struct call_node *node)
{
	const struct event *event = flame->event;

	printf("%" PRIu64 " samples", node->total[0]);
	if (event->period)
		printf(" (%s)",
		       amount_of(event, (double)node->total[0] * event->period,
				 false)
			       .text);
}

static void put_state_shares(const struct flame *flame,
			     const struct call_node *node)
{
	const uint64_t *samples = states_of(flame, node);
	char separator = ';';

	for (int state = STATE_RUNNING; state < NR_THREAD_STATES; state++) {
		if (!samples[state])
			continue;
		printf("%c %.1f%% %s", separator,
		       percent_of(samples[state], node->total[0]),
		       state_names[state]);
		separator = ',';
	}
}

static void put_tooltip(const struct flame *flame, const struct call_node *node)
{
	fputs("<title>", stdout);
	put_xml(node->name);
	if (*node->image && node->image != node->name) {
		fputs(" in ", stdout);
		put_xml(node->image);
	}
	fputs(": ", stdout);
	if (flame->diff) {
		put_change(flame, node);
	} else {
		put_samples(flame, node);
		printf(", %.2f%%", share_of(flame, node));
		if (node->self[0] && node->self[0] < node->total[0])
			printf(", %" PRIu64 " in itself", node->self[0]);
		if (has_states(flame))
			put_state_shares(flame, node);
	}
	fputs("</title>", stdout);
}

static void put_frame(const struct flame *flame, const struct call_node *node,
		      double left, uint32_t top_depth)
{
	double width = share_of(flame, node);

	fputs("<svg class=\"frame ", stdout);
	put_style(flame, node);
	if (width * WIDTH / 100 < NARROWEST_NAMED)
		fputs(" narrow", stdout);
	if (!is_wide(flame, node))
		fputs(" outside", stdout);
	printf("\" x=\"%.6f%%\" width=\"%.6f%%\" y=\"%u\" height=\"%d\"", left,
	       width,
	       header_height(flame) + (top_depth - node->depth) * ROW_HEIGHT,
	       ROW_HEIGHT);
	if (has_strip(flame))
		strip_print_cells(flame->activity, node - flame->tree->nodes);
	putchar('>');
	put_tooltip(flame, node);
	fputs("<rect width=\"100%\" height=\"100%\"/><text x=\"4\" y=\"13\">",
	      stdout);
	put_xml(node->name);
	fputs("</text></svg>\n", stdout);
}

static void put_frames(const struct flame *flame, uint32_t top_depth)
{
	const struct calltree *tree = flame->tree;
	/* Where the next child of each node starts. */
	double *cursors = xcalloc(tree->nr_nodes, sizeof(*cursors));

	puts("<g id=\"frames\">");
	put_frame(flame, tree->nodes, 0, top_depth);
	for (uint32_t id = 0; (id = calltree_next(tree, id));) {
		const struct call_node *node = &tree->nodes[id];

		cursors[id] = cursors[node->parent];
		cursors[node->parent] += share_of(flame, node);
		if (is_drawn(flame, id))
			put_frame(flame, node, cursors[id], top_depth);
	}
	puts("</g>");
	free(cursors);
}

static void put_summary(const struct flame *flame, uint32_t nr_hidden)
{
	printf("<text id=\"summary\" x=\"%d\" y=\"46\">", KEY_LEFT);
	put_xml(flame->event->name);
	fputs(": ", stdout);
	if (flame->diff) {
		put_change(flame, flame->tree->nodes);
		fputs(". Width is before plus after; kernel code is in italics.",
		      stdout);
	} else {
		fputs("<tspan id=\"samples\">", stdout);
		put_samples(flame, flame->tree->nodes);
		fputs("</tspan>.", stdout);
	}
	if (has_states(flame))
		fputs(" Kernel code is in italics.", stdout);
	if (flame->lost)
		printf(" %" PRIu64 " samples were lost.", flame->lost);
	if (nr_hidden)
		printf(" Frames under %g%% are left out: %u.",
		       flame->min_percent, nr_hidden);
	puts("</text>");
}

/* These hang from the right edge, wherever that is. */
static void put_controls(const struct flame *flame)
{
	const struct key *key = has_states(flame) ? state_keys : plain_keys;
	int x = -560;

	if (flame->diff)
		key = diff_keys;
	puts("<svg x=\"100%\" overflow=\"visible\">");
	for (; key->style; key++, x += 84)
		printf("<g class=\"%s\"><rect x=\"%d\" y=\"13\" width=\"12\" height=\"12\"/></g><text x=\"%d\" y=\"23\">%s</text>\n",
		       key->style, x, x + 17, key->label);
	puts("<foreignObject id=\"controls\" x=\"-230\" y=\"4\" width=\"225\" height=\"30\">"
	     "<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" type=\"search\" placeholder=\"Search (press /)\" aria-label=\"Search\"/>"
	     "</foreignObject>\n"
	     "<text id=\"matched\" x=\"-10\" y=\"46\" text-anchor=\"end\"/>\n"
	     "</svg>");
}

/* It comes after the frames, since it covers them as the page scrolls. */
static void put_header(const struct flame *flame, uint32_t nr_hidden)
{
	printf("<g id=\"header\"><rect width=\"100%%\" height=\"%u\"/>\n"
	       "<text id=\"heading\" x=\"%d\" y=\"24\">",
	       header_height(flame), KEY_LEFT);
	put_xml(flame->title);
	puts("</text>");
	put_summary(flame, nr_hidden);
	put_controls(flame);
	printf("<text id=\"details\" x=\"%d\" y=\"68\"/>\n", KEY_LEFT);
	if (has_strip(flame))
		strip_print(flame->activity, flame->event, HEADING_HEIGHT - 4);
	puts("</g>");
}

void flame_print(const struct flame *flame)
{
	const struct calltree *tree = flame->tree;
	uint32_t top_depth = 0, nr_hidden = 0;

	for (uint32_t id = 1; id < tree->nr_nodes; id++) {
		if (is_drawn(flame, id))
			top_depth = MAX(top_depth, tree->nodes[id].depth);
		nr_hidden += !is_wide(flame, &tree->nodes[id]);
	}

	printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	       "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\">\n"
	       "<style><![CDATA[\n%s]]></style>\n"
	       "<rect id=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
	       WIDTH,
	       header_height(flame) + (top_depth + 1) * ROW_HEIGHT +
		       FOOTER_HEIGHT,
	       flame_style);
	put_frames(flame, top_depth);
	put_header(flame, nr_hidden);
	printf("<script><![CDATA[\n%s%s]]></script>\n</svg>\n", flame_script,
	       has_strip(flame) ? strip_script : "");
}
