/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a load under opctl or perf, as a user would, and keeps the score. */
#ifndef NMIPROF_OPCTL_SELFTEST_TRIAL_H
#define NMIPROF_OPCTL_SELFTEST_TRIAL_H

#include "lib/base/util.h"

/**
 * struct selftest - the whole of one
 * @opctl: the path of this program
 * @deadline_ms: when whatever still runs is killed
 * @subject: what the next lines are about: a source, or "software"
 */
struct selftest {
	char *opctl;
	int64_t deadline_ms;
	const char *subject;
	unsigned int passed;
	unsigned int failed;
	unsigned int skipped;
};

/**
 * struct trial - one run of a tool
 * @output: a file, at its start, with the tool's standard output
 * @messages: its standard error
 * @failure: why it failed, or NULL
 * @refused: it failed of its own accord, and neither crashed nor hung
 */
struct trial {
	int output;
	char *messages;
	char *failure;
	bool refused;
};

/*
 * Runs @tool with the words of @options, and as its command the load @load of that
 * @amount.  Returns whether it succeeded.
 */
bool trial_run(struct trial *trial, const struct selftest *test,
	       const char *tool, const char *options, const char *load,
	       unsigned int amount);
void trial_free(struct trial *trial);

/* All of @trial's output as text, for the caller to free. */
char *trial_text(const struct trial *trial);

/* Each prints a line. */
void score_figure(struct selftest *test, const char *what, double got,
		  double wanted, double percent_allowed);
void score_failure(struct selftest *test, const char *what, const char *why);
void score_skip(struct selftest *test, const char *what, const char *why);
/* For a trial that a machine may well refuse, which is then skipped. */
void score_refusal(struct selftest *test, const char *what,
		   const struct trial *trial);

#endif
