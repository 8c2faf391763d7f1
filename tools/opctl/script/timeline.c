// SPDX-License-Identifier: GPL-2.0
/*
 * Some viewers weigh a sample by the gap to its thread's next one.  So samples
 * of one thread that are known only to lie in the same span take turns in it,
 * at equal gaps.
 */
#include <math.h>
#include <sys/param.h>

#include "lib/base/util.h"
#include "opctl/script/timeline.h"

/* Some of the counts of one sample. */
struct series {
	const struct sample *sample;
	uint32_t tid;
	struct spread left;
};

static void add_series(struct timeline *timeline, struct series series,
		       const struct stretch *bounds)
{
	struct spread *left = &series.left;
	uint64_t end = left->time_ns + left->span_ns;

	if (!left->count)
		return;
	if (left->time_ns < bounds->end_ns) {
		left->time_ns = MAX(left->time_ns, bounds->start_ns);
		left->span_ns = MIN(end, bounds->end_ns) - left->time_ns;
	}
	*ARRAY_APPEND(timeline->heap, timeline->nr_series) = series;
}

/* A long wait shares its first and last quarter with the thread's other samples. */
static void add_wait(struct timeline *timeline, struct series series,
		     const struct stretch *bounds)
{
	const struct spread wait = series.left;
	uint64_t first = wait.time_ns / TIME_QUANTUM_NS * TIME_QUANTUM_NS;
	uint64_t last = (wait.time_ns + wait.span_ns - 1) / TIME_QUANTUM_NS *
			TIME_QUANTUM_NS;
	const uint64_t cuts[] = { first, first + TIME_QUANTUM_NS,
				  MAX(last, first + TIME_QUANTUM_NS),
				  last + TIME_QUANTUM_NS };
	uint32_t serial = timeline->nr_series;

	for (size_t i = 0; i + 1 < ARRAY_SIZE(cuts); i++) {
		const struct stretch part = { cuts[i], cuts[i + 1] };

		series.left = (struct spread){
			.time_ns = part.start_ns,
			.span_ns = part.end_ns - part.start_ns,
			.count = spread_within(&wait, &part, serial).count,
		};
		add_series(timeline, series, bounds);
	}
}

static void add_sample(struct timeline *timeline, const struct profile *profile,
		       const struct sample *sample,
		       const struct stretch *bounds)
{
	const struct context *context = &profile->contexts[sample->context];
	uint64_t period = profile->events[sample->event].period;
	struct series series = {
		.sample = sample,
		.tid = context->tid,
		.left = { context->time_ns, context->span_ns, sample->count },
	};
	struct spread *left = &series.left;

	if (context->time_ns == TIME_UNKNOWN) {
		timeline->undated += sample->count;
		return;
	}
	timeline->samples += sample->count;
	if (context->state > STATE_RUNNING && left->span_ns &&
	    timeline->resolution_ns) {
		add_wait(timeline, series, bounds);
		return;
	}
	/* Several periods of the wall clock at one time are those up to it. */
	if (context->state && !left->span_ns && left->count > 1) {
		left->span_ns =
			MIN((double)period * left->count, left->time_ns);
		left->time_ns -= MIN(left->span_ns, left->time_ns);
	}
	add_series(timeline, series, bounds);
}

/* The profile's own figure overlooks waits, which may be all that was read. */
static uint64_t find_resolution(const struct profile *profile)
{
	for (uint32_t i = 0;
	     !profile->resolution_ns && i < profile->nr_contexts; i++)
		if (profile->contexts[i].span_ns == TIME_QUANTUM_NS &&
		    profile->contexts[i].time_ns % TIME_QUANTUM_NS == 0)
			return TIME_QUANTUM_NS;
	return profile->resolution_ns;
}

static int compare_spans(const struct series *a, const struct series *b)
{
	if (a->left.time_ns != b->left.time_ns)
		return COMPARE(a->left.time_ns, b->left.time_ns);
	return COMPARE(a->tid, b->tid) ?:
		       COMPARE(a->left.span_ns, b->left.span_ns);
}

static int compare_series(const void *left, const void *right)
{
	const struct series *a = left, *b = right;

	return compare_spans(a, b) ?: COMPARE(a->sample, b->sample);
}

/* Takes @count samples off the front of @spread, with their part of its span. */
static struct spread take(struct spread *spread, uint64_t count)
{
	uint64_t span_ns =
		llround((double)spread->span_ns * count / spread->count);
	struct spread part = { spread->time_ns, MIN(span_ns, spread->span_ns),
			       count };

	spread->time_ns += part.span_ns;
	spread->span_ns -= part.span_ns;
	spread->count -= count;
	return part;
}

static void take_turns(struct series *series, size_t count)
{
	for (size_t first = 0, end; first < count; first = end) {
		struct spread shared = series[first].left;

		for (end = first + 1;
		     end < count &&
		     !compare_spans(&series[first], &series[end]);
		     end++)
			shared.count += series[end].left.count;
		for (size_t i = first; i < end; i++)
			series[i].left = take(&shared, series[i].left.count);
	}
}

static void sift_down(struct timeline *timeline, size_t at)
{
	struct series *heap = timeline->heap, moved = heap[at];

	for (size_t child; (child = 2 * at + 1) < timeline->nr_series;
	     at = child) {
		if (child + 1 < timeline->nr_series &&
		    compare_series(&heap[child + 1], &heap[child]) < 0)
			child++;
		if (compare_series(&moved, &heap[child]) <= 0)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

void timeline_init(struct timeline *timeline, const struct profile *profile,
		   uint32_t event, const struct stretch *stretch)
{
	struct stretch bounds = { .end_ns = profile->tally[TALLY_DURATION_NS] };

	if (stretch) {
		bounds.start_ns = stretch->start_ns;
		bounds.end_ns =
			MIN(bounds.end_ns ?: UINT64_MAX, stretch->end_ns);
	}
	*timeline =
		(struct timeline){ .resolution_ns = find_resolution(profile) };
	for (uint32_t i = 0; i < profile->nr_samples; i++)
		if (profile->samples[i].event == event)
			add_sample(timeline, profile, &profile->samples[i],
				   &bounds);
	if (!timeline->nr_series)
		return;

	qsort(timeline->heap, timeline->nr_series, sizeof(struct series),
	      compare_series);
	take_turns(timeline->heap, timeline->nr_series);
	for (size_t i = timeline->nr_series / 2; i--;)
		sift_down(timeline, i);
}

const struct sample *timeline_next(struct timeline *timeline, uint64_t *time_ns)
{
	struct series *first = timeline->heap;
	const struct sample *sample;

	if (!timeline->nr_series)
		return NULL;
	sample = first->sample;
	*time_ns = take(&first->left, 1).time_ns;
	if (!first->left.count)
		*first = timeline->heap[--timeline->nr_series];
	sift_down(timeline, 0);
	return sample;
}

void timeline_free(struct timeline *timeline)
{
	free(timeline->heap);
}
