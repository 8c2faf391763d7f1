/* SPDX-License-Identifier: GPL-2.0 */
/* One whole recording, from the start of sampling to the finished file. */
#ifndef NMIPROF_OPCTL_RECORD_RUN_H
#define NMIPROF_OPCTL_RECORD_RUN_H

#include "lib/client/session.h"

struct run_options {
	struct session_options session;
	/*
	 * If set, the recording ends when this command does.  It is what is
	 * sampled unless session.targets are given, or @all is set.
	 */
	char *const *argv;
	bool all;

	/* Opens the output, once all else is known to work.  May die. */
	int (*open_output)(const char *path);
	const char *path; /* "-" sends the command's output to standard error */
	/* Optional.  Called when sampling has begun. */
	void (*started)(const struct profile *profile);
};

/*
 * Records into @profile, which may hold info already, and keeps its totals.
 * Returns the command's wait status, or 0 without one.  If the output failed,
 * it has said so and sets *@failed.  Dies if it cannot start.
 */
int record_run(const struct run_options *given, struct profile *profile,
	       bool *failed);

#endif
