/* SPDX-License-Identifier: GPL-2.0 */
/* A profile cut down to what a server keeps: functions, by series. */
#ifndef NMIPROF_FLEET_SUMMARY_H
#define NMIPROF_FLEET_SUMMARY_H

#include "lib/profile/profile.h"

/* Past this many in one profile, the rest go to the service "other". */
#define SUMMARY_MAX_SERIES 1000

/*
 * Fills the empty @summary from the first event of @profile.  It has no address and no
 * idle sample, and each stack begins with the task's name.  A context is a series:
 * ->cgroup is the service, beside ->container and ->state.  The samples are in
 * order of context.
 */
void summarize(struct profile *summary, const struct profile *profile);

#endif
