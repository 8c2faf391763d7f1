// SPDX-License-Identifier: GPL-2.0
/* opctl count and opctl stat: repeats and intervals. */
#include <math.h>
#include <string.h>

#include "lib/base/create.h"
#include "lib/base/escape.h"
#include "lib/client/watchdog.h"
#include "opctl/child.h"
#include "opctl/commands.h"
#include "opctl/count/options.h"

static bool print_interval(const struct count_result *result, void *data)
{
	struct count_layout *layout = data;

	layout->elapsed_ns += result->nanoseconds;
	count_print(layout, result);
	return !fflush(layout->out);
}

/* A mean and variance that are updated run by run, by Welford's method. */
struct moments {
	long double mean;
	long double squares;
	uint32_t nr;
};

static uint64_t add_run(struct moments *moments, long double value)
{
	long double deviation = value - moments->mean;

	moments->mean += deviation / ++moments->nr;
	moments->squares += deviation * (value - moments->mean);
	return (uint64_t)(moments->mean + 0.5);
}

static double spread(const struct moments *moments)
{
	if (moments->nr < 2 || moments->mean <= 0)
		return 0;
	return (double)(100 * sqrtl(moments->squares / (moments->nr - 1)) /
			moments->mean);
}

/*
 * Stops at a run that fails.  The coverage is that of the worst run, or with turns
 * that of all.  The spread is the estimates', which does not depend on the turns.
 */
static struct count_outcome repeat(struct count_job *job,
				   struct count_result *mean)
{
	struct moments counts[NMIPROF_MAX_EVENTS] = {}, time = {}, calls = {};
	struct moments estimates[NMIPROF_MAX_EVENTS] = {};
	struct count_outcome outcome;
	unsigned int nr = 0;

	do {
		struct count_result run;

		outcome = count_run(&job->request, &run);
		if (nr && outcome.interrupted)
			break;
		if (!nr++)
			*mean = run;
		job->request.nr_events = run.nr_events;
		job->request.nr_optional = 0;

		mean->nanoseconds = add_run(&time, run.nanoseconds);
		mean->calls = add_run(&calls, run.calls);
		for (size_t i = 0; i < run.nr_events; i++) {
			struct count_value value = run.total[i];

			if (nr > 1)
				value_add(&mean->total[i], value);
			mean->total[i].count = add_run(&counts[i], value.count);
			if (value.coverage > 0)
				add_run(&estimates[i], value_estimate(value));
			job->layout.spread[i] = spread(&estimates[i]);
		}
	} while (nr < job->runs && !outcome.status && !outcome.interrupted);

	if (nr < job->runs)
		warnx("stopped after run %u of %u", nr, job->runs);
	job->layout.runs = nr;
	return outcome;
}

/* Returns whether every event was counted, but for extras that missed their turn. */
static bool explain(const struct count_job *job,
		    const struct count_result *result)
{
	bool complete = true;

	for (size_t i = 0; i < result->nr_events; i++) {
		if (result->from_tsc[i] && job->layout.tsv)
			warnx("there are no counters, so cycles are ticks of the TSC");
		if (result->total[i].coverage > 0)
			continue;
		warnx("%s was not counted: %s", escape(job->layout.labels[i]),
		      result->total[i].time ?
			      "it never had a turn on a counter" :
			      "samplers or older sets had every counter");
		if (i < job->nr_named || !result->in_turns)
			complete = false;
	}
	if (job->request.function && !result->calls)
		warnx("%s was never called; it may have been inlined",
		      escape(job->request.function));
	return complete;
}

static int count_to(FILE *out, int argc, char **argv)
{
	struct count_job job = { .layout.request = &job.request };
	struct watchdog_pause watchdog = {};
	struct count_outcome outcome;
	struct count_result result;
	int status;

	count_parse_options(&job, argc, argv);
	if (job.request.argv)
		child_check(job.request.argv[0]);
	if (job.output)
		out = strcmp(job.output, "-") != 0 ? create_text(job.output) :
						     stdout;
	job.layout.out = out;
	job.request.on_interval = print_interval;
	job.request.data = &job.layout;

	if (job.pause_watchdog)
		watchdog_pause(&watchdog);
	outcome = job.runs ? repeat(&job, &result) :
			     count_run(&job.request, &result);
	watchdog_resume(&watchdog);
	if (!job.request.interval_ms)
		count_print(&job.layout, &result);
	if (job.output && out != stdout && (ferror(out) || fclose(out)))
		die_errno("cannot write %s", escape(job.output));

	status = child_exit_status(outcome.status);
	if (!explain(&job, &result) && !status)
		status = EXIT_FAILURE;
	free(result.rows);
	count_job_free(&job);
	return status;
}

int cmd_count(int argc, char **argv)
{
	return count_to(stdout, argc, argv);
}

/* Scripts written for perf stat take the counts from standard error. */
int cmd_stat(int argc, char **argv)
{
	setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
	return count_to(stderr, argc, argv);
}
