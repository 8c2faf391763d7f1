// SPDX-License-Identifier: GPL-2.0
/* The layouts of opctl count. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/count/print.h"
#include "opctl/count/rank.h"
#include "opctl/count/ratio.h"

#define COUNT_WIDTH 16
#define FIGURE_SIZE 32

/* The kernel's units that make a familiar rate, and what one a second is in it. */
static const struct rate {
	const char *unit;
	double factor;
	const char *name;
} rates[] = {
	{ "MiB", 1.048576, "MB/s" },
	{ "MB", 1, "MB/s" },
	{ "Bytes", 1e-6, "MB/s" },
	{ "Joules", 1, "W" },
};

/* A count as text. */
struct figure {
	char text[FIGURE_SIZE];
};

static const char *label(const struct count_layout *layout,
			 const struct count_result *result, size_t event)
{
	return result->from_tsc[event] ? "cycles(tsc)" :
					 escape(layout->labels[event]);
}

/* An event that never had a counter has no count, not one of zero. */
static struct figure count_of(const struct count_layout *layout, size_t event,
			      struct count_value value)
{
	struct figure figure = { "-" };

	if (value.coverage > 0 && layout->scales[event] == 1)
		snprintf(figure.text, FIGURE_SIZE, "%" PRIu64, value.count);
	else if (value.coverage > 0)
		snprintf(figure.text, FIGURE_SIZE, "%.2f",
			 (double)value.count * layout->scales[event]);
	return figure;
}

/* A whole count is its own estimate. */
static struct figure estimate_of(const struct count_layout *layout,
				 size_t event, struct count_value value)
{
	if (value_is_estimated(value))
		value.count = (uint64_t)(value_estimate(value) + 0.5);
	else if (value.coverage < FULL_COVERAGE)
		value.coverage = 0;
	return count_of(layout, event, value);
}

/* Returns its unit, or NULL if there is none. */
static const char *rate_of(const struct count_layout *layout,
			   const struct count_result *result, size_t event,
			   struct count_value value, double *rate)
{
	const char *unit = layout->units[event];

	if (!unit || value.coverage <= 0 || !result->nanoseconds)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		if (strcmp(unit, rates[i].unit) != 0)
			continue;
		*rate = value_estimate(value) * layout->scales[event] *
			rates[i].factor * 1e9 / (double)result->nanoseconds;
		return rates[i].name;
	}
	return NULL;
}

/* For the caller to free; NULL if there is none. */
static char *derive(const struct count_layout *layout,
		    const struct count_result *result, size_t event)
{
	struct count_value value = result->total[event];
	double rate = 0;
	const char *unit = rate_of(layout, result, event, value, &rate);

	if (unit)
		return xasprintf("%s%.2f %s",
				 value_is_estimated(value) ? "about " : "",
				 rate, unit);
	if (result->from_tsc[event])
		return xstrdup("from the TSC: there are no counters");
	if (!strcmp(layout->request->events[event], "task-clock") &&
	    result->nanoseconds)
		return xasprintf("%.2f CPUs; in nanoseconds",
				 (double)value.count /
					 (double)result->nanoseconds);
	return ratio_describe(layout->request, result, event);
}

static void add_note(FILE *notes, const char *text)
{
	fprintf(notes, "%s%s", ftell(notes) ? "; " : "  # ", text);
}

/* What stands beside a total, for the caller to free. */
static char *make_notes(const struct count_layout *layout,
			const struct count_result *result, size_t event)
{
	struct count_value value = result->total[event];
	char *text, *derived = derive(layout, result, event);
	size_t size;
	FILE *notes = xopen_memstream(&text, &size);

	if (layout->units[event]) {
		add_note(notes, "in ");
		fputs_escaped(layout->units[event], notes);
	}
	if (layout->request->of_package[event] && !layout->request->machine)
		add_note(notes, "of the whole machine");
	if (value.coverage < FULL_COVERAGE) {
		add_note(notes, "counted for ");
		fprintf(notes, "%.2f%% of the time", value.coverage);
	}
	if (value_is_estimated(value))
		fprintf(notes, ", so an estimated %s",
			estimate_of(layout, event, value).text);
	if (derived)
		add_note(notes, derived);
	xclose_memstream(notes);
	free(derived);
	return text;
}

static void print_total(const struct count_layout *layout,
			const struct count_result *result, size_t event,
			int label_width)
{
	char *notes = make_notes(layout, result, event);

	fprintf(layout->out, "%*s  %-*s", COUNT_WIDTH,
		count_of(layout, event, result->total[event]).text,
		*notes || layout->runs ? label_width : 0,
		label(layout, result, event));
	if (layout->runs)
		fprintf(layout->out, "  +-%6.2f%%", layout->spread[event]);
	fprintf(layout->out, "%s\n", notes);
	free(notes);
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
	int digits =
		(int)strlen(count_of(layout, event, result->total[event]).text);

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
			fprintf(out, "  %*s", column_width(layout, result, i),
				count_of(layout, i, values[i]).text);
		fputs("  ", out);
		ranking_print_name(ranking, rank, " ", out);
		fputc('\n', out);
	}
}

/* The same for every line of a run. */
static bool has_further_columns(const struct count_layout *layout,
				const struct count_result *result)
{
	for (size_t i = 0; i < result->nr_events; i++)
		if (layout->units[i] || layout->request->of_package[i])
			return true;
	return result->in_turns;
}

static void print_tsv(const struct count_layout *layout,
		      const struct count_result *result,
		      const struct ranking *ranking, size_t rank)
{
	const struct count_value *values =
		ranking ? ranking->rows[rank].values : result->total;
	FILE *out = layout->out;

	for (size_t i = 0; i < result->nr_events; i++) {
		fprintf(out, "%s\t%s\t%.2f",
			count_of(layout, i, values[i]).text,
			label(layout, result, i), values[i].coverage);
		if (layout->runs)
			fprintf(out, "\t%.2f", layout->spread[i]);
		if (layout->elapsed_ns)
			fprintf(out, "\t%.3f",
				(double)layout->elapsed_ns / 1e9);
		if (ranking) {
			fputc('\t', out);
			ranking_print_name(ranking, rank, "\t", out);
		}
		if (has_further_columns(layout, result))
			fprintf(out, "\t%s\t%s",
				estimate_of(layout, i, values[i]).text,
				escape(layout->units[i] ?: ""));
		fputc('\n', out);
	}
}

/* perf's last two columns, which hold an estimate or else a rate. */
static void print_metric(const struct count_layout *layout,
			 const struct count_result *result, size_t event,
			 struct count_value value)
{
	double rate = 0;
	const char *unit = rate_of(layout, result, event, value, &rate);
	const char *sep = layout->separator;

	if (value_is_estimated(value))
		fprintf(layout->out, "%s%sestimated\n",
			estimate_of(layout, event, value).text, sep);
	else if (unit)
		fprintf(layout->out, "%.2f%s%s\n", rate, sep, unit);
	else
		fprintf(layout->out, "%s\n", sep);
}

/* The columns of the time counted, and of a package's CPUs, are left empty. */
static void print_separated(const struct count_layout *layout,
			    const struct count_result *result, size_t event,
			    const struct count_row *row)
{
	struct count_value value = (row ? row->values : result->total)[event];
	bool clock = !strcmp(layout->request->events[event], "task-clock");
	const char *sep = layout->separator;
	FILE *out = layout->out;

	if (layout->elapsed_ns)
		fprintf(out, "%16.9f%s", (double)layout->elapsed_ns / 1e9, sep);
	if (row && layout->sort == SORT_PACKAGE)
		fprintf(out, "S%d%s%s", row->id, sep, sep);
	else if (row)
		fprintf(out, "CPU%d%s", row->id, sep);
	if (value.coverage <= 0)
		fputs("<not counted>", out);
	else if (clock)
		fprintf(out, "%.2f", (double)value.count / 1e6);
	else
		fputs(count_of(layout, event, value).text, out);
	fprintf(out, "%s%s%s%s%s", sep,
		clock ? "msec" : escape(layout->units[event] ?: ""), sep,
		label(layout, result, event), sep);
	if (layout->runs)
		fprintf(out, "%.2f%%%s", layout->spread[event], sep);
	fprintf(out, "%s%.2f%s", sep, value.coverage, sep);
	print_metric(layout, result, event, value);
}

static void print_as_perf(const struct count_layout *layout,
			  const struct count_result *result)
{
	for (size_t i = 0; i < result->nr_events; i++) {
		if (layout->sort == SORT_NOTHING)
			print_separated(layout, result, i, NULL);
		for (size_t row = 0; row < result->nr_rows; row++)
			print_separated(layout, result, i, &result->rows[row]);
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
