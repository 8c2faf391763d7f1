/* SPDX-License-Identifier: GPL-2.0 */
/* The options that commands which sample share; used as those of input.h are. */
#ifndef NMIPROF_OPCTL_RECORD_OPTIONS_H
#define NMIPROF_OPCTL_RECORD_OPTIONS_H

#include <getopt.h>

#include "lib/client/session.h"
#include "opctl/input.h"

enum {
	OPTION_SOURCE = 1100,
	OPTION_DEPTH,
	OPTION_BUFFER_SIZE,
	OPTION_CPU_BUFFER_SIZE,
};

/* clang-format off */
#define SAMPLING_LETTERS "e:F:gp:"
#define SAMPLING_OPTIONS OPTION_LIST(				\
	{ "event", required_argument, NULL, 'e' },			\
	{ "frequency", required_argument, NULL, 'F' },			\
	{ "call-graph", no_argument, NULL, 'g' },			\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "depth", required_argument, NULL, OPTION_DEPTH },		\
	{ "source", required_argument, NULL, OPTION_SOURCE },		\
	{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },	\
	{ "cpu-buffer-size", required_argument, NULL, OPTION_CPU_BUFFER_SIZE })
#define SAMPLING_HELP							\
	"  -p, --pid PID,...          these processes, until they exit\n" \
	"  -e, --event NAME[/PERIOD]  sample this, not cycles; may be repeated\n" \
	"  -F, --frequency HZ         samples a second on each CPU (1000)\n" \
	"  -g, --call-graph           record call stacks\n"		\
	"      --depth N              the same, of up to N callers (127)\n" \
	"      --source NAME          auto, pmu, perf, nmi or timer\n"	\
	"      --buffer-size N        words in the shared buffer (131072)\n" \
	"      --cpu-buffer-size N    entries in each CPU's buffer (65536)\n"
/* clang-format on */

/* False if @option is none of the above.  Dies of a bad argument. */
bool sampling_option(struct session_options *options, int option,
		     const char *argument);

#endif
