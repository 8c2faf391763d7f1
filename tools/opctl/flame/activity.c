// SPDX-License-Identifier: GPL-2.0
/*
 * The graph's file must not grow with the length of the recording.  So time is
 * cut into a bounded number of bars, and into fewer if they take too many cells.
 */
#include <sys/param.h>

#include "lib/base/util.h"
#include "opctl/flame/activity.h"

#define MOST_BARS 240
#define MOST_CELLS 200000 /* of about three bytes each */
#define FEWEST_BARS_TO_MERGE 50

/* Exact times are not cut finer than this, on average. */
#define SAMPLES_IN_A_BAR 8

/* A frame too narrow for the whole is drawn if it is so much wider in a bar. */
#define WIDER_IN_A_BAR 500

uint64_t round_time_up(uint64_t ns)
{
	for (uint64_t unit = 1000000;; unit *= 10) {
		uint64_t two = 2 * unit;

		/* Bars must not cut the quarters that samples are dated by. */
		if (two < TIME_QUANTUM_NS && 5 * unit > TIME_QUANTUM_NS)
			two = TIME_QUANTUM_NS;
		if (ns <= unit)
			return unit;
		if (ns <= two)
			return two;
		if (ns <= 5 * unit)
			return 5 * unit;
	}
}

/* Empty if no sample's time is known. */
static struct stretch find_extent(const struct profile *profile,
				  const struct calltree *tree,
				  const struct stretch *stretch)
{
	struct stretch extent = {};

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct context *context =
			&profile->contexts[profile->samples[i].context];
		uint64_t end = context->time_ns + MAX(context->span_ns, 1);

		if (tree->leaves[i] && context->time_ns != TIME_UNKNOWN)
			extent.end_ns = MAX(extent.end_ns, end);
	}
	if (!extent.end_ns)
		return extent;

	/* That nothing happened towards the end is worth seeing. */
	extent.end_ns =
		MAX(extent.end_ns,
		    MIN(profile->tally[TALLY_DURATION_NS], TIME_LIMIT_NS));
	if (stretch) {
		extent.start_ns = stretch->start_ns;
		extent.end_ns = MIN(extent.end_ns, stretch->end_ns);
	}
	return extent;
}

static uint64_t finest_step(const struct profile *profile,
			    const struct calltree *tree, uint64_t length_ns)
{
	/* The first release's seconds run a little over. */
	uint64_t known_ns = profile->resolution_ns / 10 * 9;

	if (!known_ns)
		known_ns = length_ns /
			   MAX(tree->nodes->total[0] / SAMPLES_IN_A_BAR, 1);
	return round_time_up(MAX(known_ns, howmany(length_ns, MOST_BARS)));
}

static void add_cell(struct activity *activity, struct index *index,
		     struct cell new)
{
	uint32_t hash = hash_finish(
		hash_word(hash_word(0, new.node), new.bar << 8 | new.state));

	if (!new.count)
		return;
	activity->bars[new.bar].samples[new.state] += new.count;
	index_for_each(index, hash, slot) {
		struct cell *cell = &activity->cells[slot->id];

		if (cell->node == new.node && cell->bar == new.bar &&
		    cell->state == new.state) {
			cell->count += new.count;
			return;
		}
	}
	index_add(index, hash, activity->nr_cells);
	*ARRAY_APPEND(activity->cells, activity->nr_cells) = new;
}

static void spread_over_bars(struct activity *activity, struct index *index,
			     struct cell cell, const struct context *context,
			     uint32_t serial)
{
	const struct spread spread = { context->time_ns, context->span_ns,
				       cell.count };
	uint64_t left = spread.count;

	cell.bar = (spread.time_ns - activity->start_ns) / activity->step_ns;
	for (; left && cell.bar < activity->nr_bars; cell.bar++) {
		uint64_t start =
			activity->start_ns + cell.bar * activity->step_ns;
		const struct stretch bar = { start, start + activity->step_ns };

		cell.count = spread_within(&spread, &bar, serial).count;
		left -= cell.count;
		add_cell(activity, index, cell);
	}
}

static void fill_cells(struct activity *activity, const struct profile *profile,
		       const struct calltree *tree)
{
	struct index index = {};

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		const struct context *context =
			&profile->contexts[sample->context];
		const struct cell cell = {
			.count = sample->count,
			.node = tree->leaves[i],
			.bar = activity->nr_bars,
			.state = context->state,
		};

		if (!cell.node)
			continue;
		if (activity->nr_bars && context->time_ns != TIME_UNKNOWN)
			spread_over_bars(activity, &index, cell, context, i);
		else
			add_cell(activity, &index, cell);
	}
	index_free(&index);
}

/* A node comes after its parent. */
static void sum_totals(struct activity *activity, const struct calltree *tree)
{
	struct by_state *totals = activity->totals;

	for (uint32_t i = 0; i < activity->nr_cells; i++) {
		const struct cell *cell = &activity->cells[i];

		totals[cell->node].samples[cell->state] += cell->count;
	}
	for (uint32_t id = tree->nr_nodes - 1; id; id--)
		for (int state = 0; state < NR_THREAD_STATES; state++)
			totals[tree->nodes[id].parent].samples[state] +=
				totals[id].samples[state];
	activity->has_states = totals->samples[STATE_UNKNOWN] <
			       tree->nodes->total[0];
}

static int compare_bars(const void *left, const void *right)
{
	const struct cell *a = left, *b = right;

	return COMPARE(a->bar, b->bar);
}

/* Else the frames of a short spike would be missing from a long recording. */
static void draw_bursts(struct activity *activity, const struct calltree *tree,
			double min_percent)
{
	struct {
		uint64_t samples;
		unsigned int bar;
	} *sums = xcalloc(tree->nr_nodes, sizeof(*sums));
	bool *drawn = activity->drawn;

	qsort(activity->cells, activity->nr_cells, sizeof(struct cell),
	      compare_bars);
	for (uint32_t i = 0; i < activity->nr_cells; i++) {
		const struct cell *cell = &activity->cells[i];
		uint64_t in_bar = in_all_states(&activity->bars[cell->bar]);

		if (cell->bar == activity->nr_bars)
			break;
		for (uint32_t id = cell->node; !drawn[id];
		     id = tree->nodes[id].parent) {
			if (sums[id].bar != cell->bar)
				sums[id].samples = 0;
			sums[id].bar = cell->bar;
			sums[id].samples += cell->count;
			drawn[id] = percent_of(sums[id].samples, in_bar) >=
				    WIDER_IN_A_BAR * min_percent;
		}
	}
	free(sums);
}

static int compare_cells(const void *left, const void *right)
{
	const struct cell *a = left, *b = right;

	if (a->node != b->node)
		return COMPARE(a->node, b->node);
	if (a->in_callee != b->in_callee)
		return COMPARE(a->in_callee, b->in_callee);
	return COMPARE(a->state, b->state) ?: COMPARE(a->bar, b->bar);
}

/* Moves the samples of frames that are left out to their nearest drawn caller. */
static void fold_cells(struct activity *activity, const struct calltree *tree)
{
	struct cell *cells = activity->cells;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < activity->nr_cells; i++) {
		while (!activity->drawn[cells[i].node]) {
			cells[i].node = tree->nodes[cells[i].node].parent;
			cells[i].in_callee = true;
		}
	}
	qsort(cells, activity->nr_cells, sizeof(*cells), compare_cells);
	for (uint32_t i = 0; i < activity->nr_cells; i++) {
		if (kept && !compare_cells(&cells[kept - 1], &cells[i])) {
			cells[kept - 1].count += cells[i].count;
		} else {
			activity->first_cells[cells[i].node + 1]++;
			cells[kept++] = cells[i];
		}
	}
	activity->nr_cells = kept;
	for (uint32_t id = 0; id < tree->nr_nodes; id++)
		activity->first_cells[id + 1] += activity->first_cells[id];
}

static struct activity empty_bars(const struct calltree *tree,
				  const struct stretch *extent,
				  uint64_t step_ns)
{
	uint64_t start_ns = extent->start_ns / step_ns * step_ns;
	unsigned int nr_bars = howmany(extent->end_ns - start_ns, step_ns);

	return (struct activity){
		.start_ns = start_ns,
		.step_ns = step_ns,
		.nr_bars = nr_bars > 1 ? nr_bars : 0,
		.bars = xcalloc(nr_bars + 1, sizeof(struct by_state)),
		.totals = xcalloc(tree->nr_nodes, sizeof(struct by_state)),
		.drawn = xcalloc(tree->nr_nodes, sizeof(bool)),
		.first_cells = xcalloc(tree->nr_nodes + 1, sizeof(uint32_t)),
	};
}

void activity_init(struct activity *activity, const struct profile *profile,
		   const struct calltree *tree, const struct stretch *stretch,
		   double min_percent)
{
	struct stretch extent = find_extent(profile, tree, stretch);
	uint64_t step_ns =
		finest_step(profile, tree, extent.end_ns - extent.start_ns);

	for (;; step_ns = round_time_up(step_ns + 1)) {
		*activity = empty_bars(tree, &extent, step_ns);
		fill_cells(activity, profile, tree);
		sum_totals(activity, tree);
		for (uint32_t id = 0; id < tree->nr_nodes; id++)
			activity->drawn[id] =
				!id || percent_of(tree->nodes[id].total[0],
						  tree->nodes->total[0]) >=
					       min_percent;
		draw_bursts(activity, tree, min_percent);
		fold_cells(activity, tree);
		if (activity->nr_cells <= MOST_CELLS ||
		    activity->nr_bars < FEWEST_BARS_TO_MERGE)
			return;
		activity_free(activity);
	}
}

void activity_free(struct activity *activity)
{
	free(activity->bars);
	free(activity->totals);
	free(activity->drawn);
	free(activity->cells);
	free(activity->first_cells);
}
