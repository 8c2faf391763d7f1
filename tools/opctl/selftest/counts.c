// SPDX-License-Identifier: GPL-2.0
/* A count is that of a load less that of an empty one, which leaves start-up out. */
#include "opctl/selftest/checks.h"
#include "opctl/selftest/load.h"

#define PAGES 5000
/* Some CPUs add an instruction and a branch for each interrupt. */
#define PERCENT_ALLOWED 0.5
/* An estimate takes the CPU's speed to be steady. */
#define PERCENT_ALLOWED_ESTIMATE 10

/* More than most CPUs have counters for.  The last is the least likely to stay on. */
#define MANY_EVENTS                                                        \
	"cycles:k,instructions:k,branches:k,cycles,instructions,branches," \
	"cycles:u,instructions:u,branches:u"

enum {
	COUNT_COLUMN,
	COVERAGE_COLUMN = 2,
	ESTIMATE_COLUMN
};

struct question {
	const char *event;
	const char *load;
	unsigned int amount;
	double answer; /* 0 if it is not known */
};

/* Of the last line of opctl count --tsv; negative if it has no such number. */
static double last_row(const struct trial *trial, int column)
{
	char *text = trial_text(trial), *rest = text, *line = NULL,
	     *field = NULL, *end;
	double value = -1;

	while (rest && *rest)
		line = strsep(&rest, "\n");
	for (int i = 0; i <= column; i++)
		field = strsep(&line, "\t");
	if (field) {
		value = strtod(field, &end);
		if (end == field)
			value = -1;
	}
	free(text);
	return value;
}

/* Negative if there is none, which it has then scored. */
static double our_count(struct selftest *test, const char *source,
			const struct question *question, unsigned int amount)
{
	char *options = xasprintf("count --tsv --source %s -e %s", source,
				  question->event);
	struct trial trial;
	double count = -1;

	if (!trial_run(&trial, test, test->opctl, options, question->load,
		       amount)) {
		/* Once the empty load was counted, nothing may be refused. */
		if (amount || !strcmp(source, "auto"))
			score_failure(test, question->event, trial.failure);
		else
			score_refusal(test, question->event, &trial);
	} else if (last_row(&trial, COVERAGE_COLUMN) < 100) {
		score_skip(test, question->event,
			   "it did not have a counter all the time");
	} else {
		count = last_row(&trial, COUNT_COLUMN);
	}
	trial_free(&trial);
	free(options);
	return count;
}

/* A hybrid CPU has a line for each kind of core.  Negative as above. */
static double perfs_count(struct selftest *test, const char *what,
			  const struct question *question, unsigned int amount)
{
	char *options = xasprintf("stat -x, --no-scale -e %s", question->event);
	struct trial trial;
	double count = -1;

	if (trial_run(&trial, test, "perf", options, question->load, amount))
		for (char *rest = trial.messages; rest;) {
			char *line = strsep(&rest, "\n"), *end;
			double part = strtod(line, &end);

			if (end != line && *end == ',')
				count = count < 0 ? part : count + part;
		}
	if (count < 0)
		score_skip(test, what,
			   trial.failure ?: "perf could not count it");
	trial_free(&trial);
	free(options);
	return count;
}

/* If perf agrees with a wrong count, the fault is the machine's. */
static void compare_with_perf(struct selftest *test,
			      const struct question *question, double ours)
{
	char *what = xasprintf("%s beside perf", question->event);
	double empty = perfs_count(test, what, question, 0);
	double full =
		empty < 0 ? -1 :
			    perfs_count(test, what, question, question->amount);

	if (full >= 0)
		score_figure(test, what, ours, full - empty, PERCENT_ALLOWED);
	free(what);
}

/* Returns whether the event could be counted. */
static bool ask(struct selftest *test, const char *source,
		const struct question *question)
{
	double empty = our_count(test, source, question, 0);
	double full =
		empty < 0 ? -1 :
			    our_count(test, source, question, question->amount);

	if (full < 0)
		return false;
	if (question->answer)
		score_figure(test, question->event, full - empty,
			     question->answer, PERCENT_ALLOWED);
	compare_with_perf(test, question, full - empty);
	return true;
}

static void check_turns(struct selftest *test, double branches)
{
	const char *what = "an estimate from turns";
	char *options = xasprintf("count --tsv --source %s -e " MANY_EVENTS,
				  test->subject);
	struct trial trial;

	if (!trial_run(&trial, test, test->opctl, options, "loop",
		       LOOP_MILLIONS))
		score_refusal(test, what, &trial);
	else if (last_row(&trial, COVERAGE_COLUMN) == 100)
		score_skip(test, what,
			   "there are counters for all nine events");
	else
		score_figure(test, what, last_row(&trial, ESTIMATE_COLUMN),
			     branches, PERCENT_ALLOWED_ESTIMATE);
	trial_free(&trial);
	free(options);
}

void check_software_counts(struct selftest *test)
{
	ask(test, "auto",
	    &(struct question){ "page-faults", "faults", PAGES, PAGES });
}

void check_hardware_counts(struct selftest *test)
{
	const struct question instructions = {
		"instructions:u", "loop", LOOP_MILLIONS,
		LOOP_IS_EXACT ? LOOP_INSTRUCTIONS : 0
	};
	const struct question branches = { "branches:u", "loop", LOOP_MILLIONS,
					   instructions.answer /
						   INSTRUCTIONS_A_BRANCH };

	if (ask(test, test->subject, &instructions) &&
	    ask(test, test->subject, &branches) && LOOP_IS_EXACT)
		check_turns(test, branches.answer);
}
