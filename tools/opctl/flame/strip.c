// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "lib/base/util.h"
#include "opctl/flame/strip.h"

#define BARS_HEIGHT 48
#define MOST_TICKS 10

static uint64_t find_peak(const struct activity *activity)
{
	uint64_t peak = 0;

	for (unsigned int bar = 0; bar < activity->nr_bars; bar++)
		peak = MAX(peak, in_all_states(&activity->bars[bar]));
	return peak;
}

/* The outline of the states up to @top, in bars across and percent down. */
static void put_area(const struct activity *activity, enum thread_state top,
		     uint64_t peak)
{
	printf("<path class=\"%s\" d=\"M0 100",
	       activity->has_states ? state_style(top) : "busy");
	for (unsigned int bar = 0; bar < activity->nr_bars; bar++) {
		uint64_t samples = 0;

		for (unsigned int state = 0; state <= top; state++)
			samples += activity->bars[bar].samples[state];
		printf("V%.4gh1", 100 - percent_of(samples, peak));
	}
	puts("V100z\"/>");
}

static void put_ticks(const struct activity *activity)
{
	uint64_t length = activity->nr_bars * activity->step_ns;
	uint64_t gap = round_time_up(
		MAX(howmany(length, MOST_TICKS), activity->step_ns));

	for (uint64_t at = roundup(activity->start_ns, gap);
	     at < activity->start_ns + length; at += gap) {
		double x = percent_of(at - activity->start_ns, length);

		printf("<rect class=\"tick\" x=\"%.4f%%\" y=\"%d\" width=\"1\" height=\"14\"/>"
		       "<text x=\"%.4f%%\" dx=\"4\" y=\"%d\">%.10g s</text>\n",
		       x, BARS_HEIGHT, x, BARS_HEIGHT + 13, at / 1e9);
	}
}

void strip_print(const struct activity *activity, const struct event *event,
		 unsigned int y)
{
	uint64_t peak = find_peak(activity);

	printf("<svg id=\"strip\" y=\"%u\" width=\"100%%\" height=\"%d\" data-start=\"%" PRIu64
	       "\" data-step=\"%" PRIu64
	       "\" data-bars=\"%u\" data-period=\"%" PRIu64
	       "\" data-clock=\"%d\">\n",
	       y, STRIP_HEIGHT, activity->start_ns, activity->step_ns,
	       activity->nr_bars, event->period, event->clock);
	printf("<svg id=\"bars\" width=\"100%%\" height=\"%d\" viewBox=\"0 0 %u 100\" preserveAspectRatio=\"none\">"
	       "<rect id=\"ground\" width=\"100%%\" height=\"100\"/>\n",
	       BARS_HEIGHT, activity->nr_bars);
	for (int state = NR_THREAD_STATES; state--;)
		if (activity->totals->samples[state])
			put_area(activity, state, peak);
	puts("<path id=\"found\"/><path id=\"veil\"/></svg>");
	put_ticks(activity);
	puts("</svg>");
}

/*
 * Counts, each for the slot after the one before, unless it is "SLOT:COUNT".
 * Each state has a slot for each bar, and then one for an unknown time.
 */
static void put_counts(const struct activity *activity, uint32_t node,
		       bool in_callee)
{
	unsigned int next = 0;

	for (uint32_t i = activity->first_cells[node];
	     i < activity->first_cells[node + 1]; i++) {
		const struct cell *cell = &activity->cells[i];
		unsigned int slot =
			cell->state * (activity->nr_bars + 1) + cell->bar;

		if (cell->in_callee != in_callee)
			continue;
		if (next)
			putchar(' ');
		else
			printf(" data-%s=\"", in_callee ? "callees" : "self");
		if (slot != next)
			printf("%u:", slot);
		printf("%" PRIu64, cell->count);
		next = slot + 1;
	}
	if (next)
		putchar('"');
}

void strip_print_cells(const struct activity *activity, uint32_t node)
{
	put_counts(activity, node, false);
	put_counts(activity, node, true);
}
