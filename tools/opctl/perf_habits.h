/* SPDX-License-Identifier: GPL-2.0 */
/* What to use in place of the commands and options of perf that opctl lacks. */
#ifndef NMIPROF_OPCTL_PERF_HABITS_H
#define NMIPROF_OPCTL_PERF_HABITS_H

/* NULL if perf has no such command. */
const char *advice_on_perf_command(const char *name);

/* Just after getopt_long() has refused an option in @argv.  May print a line. */
void advise_on_perf_option(const char *command, char *const argv[]);

#endif
