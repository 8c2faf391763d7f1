/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands, and the old command names that are links to opctl.  Each has
 * a line here and a line in a table in main.c.
 *
 * A command gets the arguments from its own name on, ready for getopt_long(),
 * and returns the exit status.  Messages from warnx() and die() begin with its
 * name.  main() checks that standard output was written.
 */
#ifndef NMIPROF_OPCTL_COMMANDS_H
#define NMIPROF_OPCTL_COMMANDS_H

#include "lib/base/util.h"

/* Prints the message, if not NULL, and where to find help.  Exits with 1. */
__printf(1, 2) void usage_error(const char *format, ...)
	__attribute__((noreturn));

int cmd_annotate(int argc, char **argv);
int cmd_count(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_events(int argc, char **argv);
int cmd_export(int argc, char **argv);
int cmd_flame(int argc, char **argv);
int cmd_import(int argc, char **argv);
int cmd_merge(int argc, char **argv);
int cmd_perfex(int argc, char **argv);
int cmd_push(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_script(int argc, char **argv);
int cmd_selftest(int argc, char **argv);
int cmd_serve(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_status(int argc, char **argv);
int cmd_top(int argc, char **argv);

int cmd_ocount(int argc, char **argv);
int cmd_op_help(int argc, char **argv);
int cmd_op_import(int argc, char **argv);
int cmd_op_merge(int argc, char **argv);
int cmd_op_time(int argc, char **argv);
int cmd_op_to_source(int argc, char **argv);
int cmd_opannotate(int argc, char **argv);
int cmd_opcontrol(int argc, char **argv);
int cmd_operf(int argc, char **argv);
int cmd_ophelp(int argc, char **argv);
int cmd_opreport(int argc, char **argv);
int cmd_oprofpp(int argc, char **argv);

#endif
