/* SPDX-License-Identifier: GPL-2.0 */
/* The options of opctl count, which are also those of perf stat. */
#ifndef NMIPROF_OPCTL_COUNT_OPTIONS_H
#define NMIPROF_OPCTL_COUNT_OPTIONS_H

#include "opctl/count/print.h"

struct count_job {
	struct count_request request;
	struct count_layout layout;
	size_t nr_named; /* of the events, those that the user gave */
	unsigned int runs;
	unsigned int detail; /* how often -d was given */
	const char *output;
	bool pause_watchdog;
};

/* Loads the module if the events depend on it.  Dies on an error. */
void count_parse_options(struct count_job *job, int argc, char **argv);
void count_job_free(struct count_job *job);

#endif
