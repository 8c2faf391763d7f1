/* SPDX-License-Identifier: GPL-2.0 */
/* The options that serve and push share. */
#ifndef NMIPROF_FLEET_OPTIONS_H
#define NMIPROF_FLEET_OPTIONS_H

#include <getopt.h>

#include "fleet/recorder.h"
#include "lib/base/util.h"

#define FLEET_MAX_HZ 1000

enum {
	OPTION_CALL_GRAPH = 1000,
	OPTION_SOURCE,
	OPTION_RUN_AS,
	OPTION_TOKEN_FILE,
};

#define OPTION_LIST(...) __VA_ARGS__

/* clang-format off */
#define FLEET_LETTERS "F:G:h"
#define FLEET_OPTIONS OPTION_LIST(					\
	{ "frequency", required_argument, NULL, 'F' },			\
	{ "cgroup", required_argument, NULL, 'G' },			\
	{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH },	\
	{ "source", required_argument, NULL, OPTION_SOURCE },		\
	{ "run-as", required_argument, NULL, OPTION_RUN_AS },		\
	{ "token-file", required_argument, NULL, OPTION_TOKEN_FILE },	\
	{ "help", no_argument, NULL, 'h' })
#define FLEET_HELP							\
	"  -F, --frequency HZ      samples a second on each CPU (19)\n"	\
	"  -G, --cgroup PATH       only this cgroup and those under it\n" \
	"      --call-graph MODE   dwarf for whole stacks (the default), or fp\n" \
	"      --source NAME       timer (the default), auto, pmu, perf or nmi\n" \
	"      --run-as USER       the user who speaks HTTP (nobody)\n"	\
	"  -h, --help              print this\n"
/* clang-format on */

struct fleet_options {
	struct recorder_options sampling;
	const char *user;
	const char *token;
};

#define FLEET_DEFAULTS                                                        \
	{                                                                     \
		.sampling = { .hz = 19, .source = "timer" }, .user = "nobody" \
	}

/* Takes one of the above, or prints @help, or dies. */
void fleet_option(struct fleet_options *options, int option, const char *help);

/* Prints the message, if not NULL, and where to find help.  Exits with 1. */
__printf(1, 2) void usage_error(const char *format, ...)
	__attribute__((noreturn));

/* All of a small file.  Dies on an error. */
char *read_whole(const char *path);

/* The one line in a file.  No error quotes it. */
char *read_secret(const char *path);

#endif
