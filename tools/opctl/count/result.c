// SPDX-License-Identifier: GPL-2.0
/* Sums and differences of results. */
#include <math.h>
#include <string.h>

#include "lib/base/util.h"
#include "libperfctr/files.h"
#include "opctl/count/result.h"

/* The module's step, and so the least coverage that is not none. */
#define LEAST_COVERAGE 0.01

struct count_value value_over(uint64_t count, uint64_t covered, uint64_t time)
{
	struct count_value value = { count, FULL_COVERAGE, covered, time };

	if (covered < time)
		value.coverage =
			!covered ? 0 :
				   fmax(LEAST_COVERAGE,
					fmin(FULL_COVERAGE - LEAST_COVERAGE,
					     percent_of(covered, time)));
	return value;
}

void value_add(struct count_value *sum, struct count_value value)
{
	double least = fmin(sum->coverage, value.coverage);

	*sum = value_over(sum->count + value.count,
			  sum->covered + value.covered, sum->time + value.time);
	if (!sum->time)
		sum->coverage = least;
}

/* The module writes a space or an odd byte as a backslash and three digits. */
static void copy_comm(char *comm, size_t size, const char *text)
{
	for (; *text && size > 1; size--) {
		if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
			char digits[] = { text[1], text[2], text[3], '\0' };

			*comm++ = (char)strtoul(digits, NULL, 8);
			text += 4;
		} else {
			*comm++ = *text++;
		}
	}
	*comm = '\0';
}

/* ID CGROUP COUNT... COMM.  The coverage is known only for the whole set. */
static void add_task_row(struct count_result *result, char *line,
			 const struct nmiprof_state *state)
{
	struct count_row *row = ARRAY_APPEND(result->rows, result->nr_rows);

	row->id = (int)strtol(line, &line, 10);
	row->cgroup = strtoull(line, &line, 10);
	for (size_t i = 0; i < result->nr_events; i++) {
		row->values[i].count = strtoull(line, &line, 10);
		row->values[i].coverage = state->rows[i].coverage;
	}
	copy_comm(row->comm, sizeof(row->comm), line + (*line == ' '));
}

/* CPU EVENT COUNT COVERAGE, once for each event in turn. */
static void add_cpu_line(struct count_result *result, char *line, size_t event)
{
	int cpu = (int)strtol(line, &line, 10);
	struct nmiprof_row value;

	if (!event)
		ARRAY_APPEND(result->rows, result->nr_rows)->id = cpu;
	if (!nmiprof_parse_row(line + 1, &value))
		die("the module's counts are not in the form expected");
	result->rows[result->nr_rows - 1].values[event] =
		(struct count_value){ value.count, value.coverage,
				      value.covered, value.time };
}

static double weigh(double left, uint64_t left_time, double right,
		    uint64_t right_time)
{
	if (!left_time || left == right)
		return right;
	return (left * (double)left_time + right * (double)right_time) /
	       (double)(left_time + right_time);
}

void result_add_state(struct count_result *result, char *text)
{
	struct nmiprof_state state;
	size_t nr_cpu_lines = 0;
	char *line;

	nmiprof_parse_state(text, &state);
	if (!result->nr_events || state.nr_rows < result->nr_events)
		die("the module's counts are not in the form expected");

	for (size_t i = 0; i < result->nr_events; i++) {
		struct count_value *total = &result->total[i];

		total->count += state.rows[i].count;
		total->coverage = weigh(total->coverage, result->tsc,
					state.rows[i].coverage, state.tsc);
		total->covered += state.rows[i].covered;
		total->time += state.rows[i].time;
		result->in_turns |= state.rows[i].in_turns;
		result->from_tsc[i] = state.rows[i].from_tsc;
	}
	result->tsc += state.tsc;
	result->calls += state.calls;
	result->uncounted_tasks += state.uncounted_tasks;

	while ((line = strsep(&state.rest, "\n"))) {
		const char *kind = strsep(&line, " ");

		if (!strcmp(kind, "task"))
			add_task_row(result, line, &state);
		else if (!strcmp(kind, "cpu"))
			add_cpu_line(result, line,
				     nr_cpu_lines++ % result->nr_events);
	}
}

int compare_row_keys(const void *left, const void *right)
{
	const struct count_row *a = left, *b = right;

	if (a->id != b->id)
		return COMPARE(a->id, b->id);
	if (a->cgroup != b->cgroup)
		return COMPARE(a->cgroup, b->cgroup);
	return strcmp(a->comm, b->comm);
}

void result_merge_rows(struct count_result *result,
		       int (*compare)(const void *, const void *))
{
	struct count_row *rows = result->rows, *sum = NULL;
	uint64_t largest = 0;

	if (!result->nr_rows)
		return;
	qsort(rows, result->nr_rows, sizeof(*rows), compare);

	for (size_t i = 0; i < result->nr_rows; i++) {
		const struct count_row row = rows[i];

		if (!sum || compare(sum, &row)) {
			sum = sum ? sum + 1 : rows;
			*sum = row;
			largest = row.values[0].count;
			continue;
		}
		if (row.values[0].count > largest) {
			largest = row.values[0].count;
			sum->cgroup = row.cgroup;
			memcpy(sum->comm, row.comm, sizeof(row.comm));
		}
		for (size_t event = 0; event < result->nr_events; event++)
			value_add(&sum->values[event], row.values[event]);
	}
	result->nr_rows = sum + 1 - rows;
}

static struct count_value subtract(struct count_value later,
				   uint64_t later_time,
				   struct count_value earlier,
				   uint64_t earlier_time)
{
	struct count_value result = { .count = later.count - earlier.count,
				      .coverage = FULL_COVERAGE };
	double time = (double)(later_time - earlier_time);
	double covered = later.coverage * (double)later_time -
			 earlier.coverage * (double)earlier_time;

	if (later.time)
		return value_over(result.count, later.covered - earlier.covered,
				  later.time - earlier.time);
	if (later.coverage == FULL_COVERAGE || later_time == earlier_time)
		return result;

	/* Both coverages are rounded, which alone may leave this much. */
	if (!result.count && covered <= LEAST_COVERAGE * (double)later_time)
		result.coverage = 0;
	else
		result.coverage = fmax(LEAST_COVERAGE,
				       fmin(FULL_COVERAGE, covered / time));
	return result;
}

void result_subtract(struct count_result *difference,
		     const struct count_result *later,
		     const struct count_result *earlier)
{
	*difference = *later;
	difference->tsc -= earlier->tsc;
	difference->calls -= earlier->calls;
	difference->nanoseconds -= earlier->nanoseconds;
	for (size_t i = 0; i < later->nr_events; i++)
		difference->total[i] = subtract(later->total[i], later->tsc,
						earlier->total[i],
						earlier->tsc);

	difference->rows = NULL;
	difference->nr_rows = 0;
	for (size_t i = 0; i < later->nr_rows; i++) {
		struct count_row *row =
			ARRAY_APPEND(difference->rows, difference->nr_rows);
		const struct count_row *before = NULL;

		*row = later->rows[i];
		if (earlier->nr_rows)
			before = bsearch(row, earlier->rows, earlier->nr_rows,
					 sizeof(*row), compare_row_keys);
		for (size_t event = 0; before && event < later->nr_events;
		     event++)
			row->values[event] =
				subtract(row->values[event], later->tsc,
					 before->values[event], earlier->tsc);
	}
}
