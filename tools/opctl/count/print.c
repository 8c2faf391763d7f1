// SPDX-License-Identifier: GPL-2.0
/* The layouts of opctl count. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/count/print.h"
#include "opctl/count/rank.h"

#define COUNT_WIDTH 16
#define FULL_COVERAGE 100.0

/* A figure shown beside @event: @scale times its count over that of @base. */
static const struct {
	const char *event;
	const char *base;
	double scale;
	const char *unit;
} ratios[] = {
	{ "instructions", "cycles", 1, " instructions a cycle" },
	{ "cycles", "task-clock", 1, " GHz" },
	{ "branch-misses", "branches", 100, "% of branches" },
	{ "cache-misses", "cache-references", 100, "% of cache references" },
	{ "cache-misses", "instructions", 1000, " in 1000 instructions" },
	{ "L1-dcache-load-misses", "L1-dcache-loads", 100, "% of loads" },
	{ "LLC-load-misses", "LLC-loads", 100, "% of loads" },
	{ "dTLB-load-misses", "dTLB-loads", 100, "% of loads" },
	{ "stalled-cycles-frontend", "cycles", 100, "% of cycles" },
	{ "stalled-cycles-backend", "cycles", 100, "% of cycles" },
	{ "branches", "instructions", 100, "% of instructions" },
};

static const char *label(const struct count_layout *layout,
			 const struct count_result *result, size_t event)
{
	return result->from_tsc[event] ? "cycles(tsc)" :
					 escape(layout->labels[event]);
}

/* An event that never had a counter has no count, not one of zero. */
static void print_count(FILE *out, int width, struct count_value value)
{
	if (value.coverage > 0)
		fprintf(out, "%*" PRIu64, width, value.count);
	else
		fprintf(out, "%*s", width, "-");
}

/* Counts can be compared only if they are whole and in the same modes. */
static double find_base(const struct count_layout *layout,
			const struct count_result *result, const char *base,
			const char *modes)
{
	for (size_t i = 0; i < result->nr_events; i++) {
		const char *name = layout->request->events[i];

		if (!strncmp(name, base, strlen(base)) &&
		    !strcmp(name + strlen(base), modes) &&
		    result->total[i].coverage == FULL_COVERAGE)
			return (double)result->total[i].count;
	}
	return 0;
}

/* For the caller to free; NULL if there is none. */
static char *derive(const struct count_layout *layout,
		    const struct count_result *result, size_t event)
{
	const char *name = layout->request->events[event];
	double count = (double)result->total[event].count;
	size_t length = strcspn(name, ":");

	if (result->from_tsc[event])
		return xstrdup("from the TSC: there are no counters");
	if (!strcmp(name, "task-clock") && result->nanoseconds)
		return xasprintf("%.2f CPUs; in nanoseconds",
				 count / (double)result->nanoseconds);

	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		double base;

		if (strlen(ratios[i].event) != length ||
		    strncmp(name, ratios[i].event, length) != 0)
			continue;
		base = find_base(layout, result, ratios[i].base, name + length);
		if (base > 0)
			return xasprintf("%.2f%s",
					 ratios[i].scale * count / base,
					 ratios[i].unit);
	}
	return NULL;
}

static void print_total(const struct count_layout *layout,
			const struct count_result *result, size_t event,
			int label_width)
{
	struct count_value value = result->total[event];
	char *note = value.coverage < FULL_COVERAGE ?
			     xasprintf("counted for %.2f%% of the time",
				       value.coverage) :
			     derive(layout, result, event);

	print_count(layout->out, COUNT_WIDTH, value);
	fprintf(layout->out, "  %-*s", note || layout->runs ? label_width : 0,
		label(layout, result, event));
	if (layout->runs)
		fprintf(layout->out, "  +-%6.2f%%", layout->spread[event]);
	if (note)
		fprintf(layout->out, "  # %s", note);
	fputc('\n', layout->out);
	free(note);
}

static void print_heading(const struct count_layout *layout,
			  const struct count_result *result)
{
	const struct count_request *request = layout->request;
	const char *kind = request->threads ? "thread " : "process ";
	FILE *out = layout->out;

	fputs("Counts for ", out);
	if (request->function)
		fprintf(out, "%" PRIu64 " call%s to %s in ", result->calls,
			result->calls == 1 ? "" : "s",
			escape(request->function));
	if (request->cpus)
		fprintf(out, "CPU %s", request->cpus);
	else if (request->machine)
		fputs("the machine", out);
	else if (!request->nr_pids)
		fputs_escaped(request->argv[0], out);
	for (size_t i = 0; i < request->nr_pids; i++)
		fprintf(out, "%s%d", i ? "," : kind, request->pids[i]);

	fprintf(out, ", over %.6f s", (double)result->nanoseconds / 1e9);
	if (layout->elapsed_ns)
		fprintf(out, " up to %.3f s", (double)layout->elapsed_ns / 1e9);
	if (layout->runs)
		fprintf(out, " (mean and standard deviation of %u runs)",
			layout->runs);
	fputs(":\n", out);
}

static int column_width(const struct count_layout *layout,
			const struct count_result *result, size_t event)
{
	int heading = (int)strlen(label(layout, result, event));
	int digits = snprintf(NULL, 0, "%" PRIu64, result->total[event].count);

	return heading > digits ? heading : digits;
}

static void print_ranking(const struct count_layout *layout,
			  const struct count_result *result,
			  const struct ranking *ranking)
{
	double total = (double)result->total[0].count;
	FILE *out = layout->out;

	fprintf(out, "\n%7s", "share");
	for (size_t i = 0; i < result->nr_events; i++)
		fprintf(out, "  %*s", column_width(layout, result, i),
			label(layout, result, i));
	fprintf(out, "  %s\n", ranking->heading);

	for (size_t rank = 0; rank < ranking->nr_rows; rank++) {
		const struct count_value *values = ranking->rows[rank].values;

		if (total > 0)
			fprintf(out, "%6.2f%%",
				100 * (double)values[0].count / total);
		else
			fprintf(out, "%7s", "-");
		for (size_t i = 0; i < result->nr_events; i++)
			print_count(out, 2 + column_width(layout, result, i),
				    values[i]);
		fputs("  ", out);
		ranking_print_name(ranking, rank, " ", out);
		fputc('\n', out);
	}
}

static void print_tsv(const struct count_layout *layout,
		      const struct count_result *result,
		      const struct ranking *ranking, size_t rank)
{
	const struct count_value *values =
		ranking ? ranking->rows[rank].values : result->total;
	FILE *out = layout->out;

	for (size_t i = 0; i < result->nr_events; i++) {
		print_count(out, 0, values[i]);
		fprintf(out, "\t%s\t%.2f", label(layout, result, i),
			values[i].coverage);
		if (layout->runs)
			fprintf(out, "\t%.2f", layout->spread[i]);
		if (layout->elapsed_ns)
			fprintf(out, "\t%.3f",
				(double)layout->elapsed_ns / 1e9);
		if (ranking) {
			fputc('\t', out);
			ranking_print_name(ranking, rank, "\t", out);
		}
		fputc('\n', out);
	}
}

/* The time counted and perf's metric are not known, so their columns are empty. */
static void print_separated(const struct count_layout *layout,
			    const struct count_result *result, size_t event,
			    const struct count_row *cpu)
{
	struct count_value value = (cpu ? cpu->values : result->total)[event];
	bool clock = !strcmp(layout->request->events[event], "task-clock");
	const char *sep = layout->separator;
	FILE *out = layout->out;

	if (layout->elapsed_ns)
		fprintf(out, "%16.9f%s", (double)layout->elapsed_ns / 1e9, sep);
	if (cpu)
		fprintf(out, "CPU%d%s", cpu->id, sep);
	if (value.coverage <= 0)
		fputs("<not counted>", out);
	else if (clock)
		fprintf(out, "%.2f", (double)value.count / 1e6);
	else
		fprintf(out, "%" PRIu64, value.count);
	fprintf(out, "%s%s%s%s%s", sep, clock ? "msec" : "", sep,
		label(layout, result, event), sep);
	if (layout->runs)
		fprintf(out, "%.2f%%%s", layout->spread[event], sep);
	fprintf(out, "%s%.2f%s%s\n", sep, value.coverage, sep, sep);
}

static void print_as_perf(const struct count_layout *layout,
			  const struct count_result *result)
{
	for (size_t i = 0; i < result->nr_events; i++) {
		if (layout->sort == SORT_NOTHING)
			print_separated(layout, result, i, NULL);
		for (size_t cpu = 0; cpu < result->nr_rows; cpu++)
			print_separated(layout, result, i, &result->rows[cpu]);
	}
}

static void print_table(const struct count_layout *layout,
			const struct count_result *result)
{
	size_t width = 0;

	for (size_t i = 0; i < result->nr_events; i++)
		if (strlen(label(layout, result, i)) > width)
			width = strlen(label(layout, result, i));
	print_heading(layout, result);
	for (size_t i = 0; i < result->nr_events; i++)
		print_total(layout, result, i, (int)width);
}

void count_print(const struct count_layout *layout,
		 const struct count_result *result)
{
	struct ranking ranking;

	if (layout->separator) {
		print_as_perf(layout, result);
		return;
	}
	if (!layout->tsv)
		print_table(layout, result);
	else if (layout->sort == SORT_NOTHING)
		print_tsv(layout, result, NULL, 0);
	if (layout->sort == SORT_NOTHING)
		return;

	ranking_make(&ranking, result, layout->sort);
	if (!layout->tsv)
		print_ranking(layout, result, &ranking);
	for (size_t rank = 0; layout->tsv && rank < ranking.nr_rows; rank++)
		print_tsv(layout, result, &ranking, rank);
	ranking_free(&ranking);
}
