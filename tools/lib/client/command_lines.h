/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the command lines of the sampled processes into their profile. */
#ifndef NMIPROF_LIB_CLIENT_COMMAND_LINES_H
#define NMIPROF_LIB_CLIENT_COMMAND_LINES_H

#include "lib/base/workers.h"
#include "lib/profile/profile.h"

/* A longer one is cut, and ends in "...". */
#define COMMAND_LINE_LIMIT 4096
#define COMMAND_LINE_JOBS 256

/* Set the first two members, and zero the rest. */
struct command_lines {
	struct profile *profile;
	struct workers *workers;
	unsigned int nr_jobs;

	/* private: */
	uint32_t nr_contexts_seen;
	/* The processes sampled in this round, and in the one before. */
	struct sampled_processes {
		struct command_line *list; /* with no lines */
		uint32_t count;
		struct index index;
	} rounds[2];
	struct command_job {
		struct command_lines *lines; /* NULL if the slot is free */
		uint32_t pid;
		const char *exe;
	} jobs[COMMAND_LINE_JOBS];
};

/* Asks about the processes that are new in the profile. */
void command_lines_ask(struct command_lines *lines);

/* To be called last before the profile's samples are forgotten. */
void command_lines_end_round(struct command_lines *lines);

/* Free the workers first. */
void command_lines_free(struct command_lines *lines);

#endif
