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
	OPTION_CALL_GRAPH,
	OPTION_DESCENDANTS,
	OPTION_WALL,
	OPTION_IDLE,
	OPTION_PAUSE_WATCHDOG,
};

/* clang-format off */
#define SAMPLING_LETTERS "c:C:e:F:gG:p:t:u:"
#define SAMPLING_OPTIONS OPTION_LIST(				\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "descendants", no_argument, NULL, OPTION_DESCENDANTS },	\
	{ "tid", required_argument, NULL, 't' },			\
	{ "uid", required_argument, NULL, 'u' },			\
	{ "cgroup", required_argument, NULL, 'G' },			\
	{ "cpu", required_argument, NULL, 'C' },			\
	{ "event", required_argument, NULL, 'e' },			\
	{ "frequency", required_argument, NULL, 'F' },			\
	{ "freq", required_argument, NULL, 'F' },			\
	{ "count", required_argument, NULL, 'c' },			\
	{ "call-graph", optional_argument, NULL, OPTION_CALL_GRAPH },	\
	{ "depth", required_argument, NULL, OPTION_DEPTH },		\
	{ "wall", no_argument, NULL, OPTION_WALL },			\
	{ "idle", no_argument, NULL, OPTION_IDLE },			\
	{ "source", required_argument, NULL, OPTION_SOURCE },		\
	{ "pause-watchdog", no_argument, NULL, OPTION_PAUSE_WATCHDOG },	\
	{ "buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE },	\
	{ "cpu-buffer-size", required_argument, NULL, OPTION_CPU_BUFFER_SIZE })
#define SAMPLING_HELP							\
	"  -p, --pid PID,...          these processes, until they exit\n" \
	"      --descendants          with the children that they have already\n" \
	"  -t, --tid TID,...          these threads, until they exit\n"	\
	"  -u, --uid USER             only this user's tasks\n"		\
	"  -G, --cgroup PATH          only this cgroup, and those under it\n" \
	"  -C, --cpu LIST             only these CPUs, such as 0,2-3\n"	\
	"  -e, --event NAME[/PERIOD]  sample this, not cycles; may be repeated.  Also\n" \
	"                             cycles:p, page-faults or sched:sched_switch\n" \
	"  -F, --frequency HZ         samples a second on each CPU (1000)\n" \
	"  -c, --count PERIOD         or one sample in so many events\n" \
	"  -g                         record whole call stacks\n"	\
	"      --call-graph MODE      the same with dwarf[,BYTES]; fp is cheaper\n" \
	"      --depth N              stacks of up to N callers\n"	\
	"      --wall                 the threads' whole time, running or waiting\n" \
	"      --idle                 of the whole machine, keep idle time too\n" \
	"      --source NAME          auto, pmu, perf, nmi or timer\n"	\
	"      --pause-watchdog       stop the NMI watchdog meanwhile, to get pmu\n" \
	"      --buffer-size N        words in the shared buffer\n"	\
	"      --cpu-buffer-size N    entries in each CPU's buffer\n"
/* clang-format on */

/* Start with it zeroed.  @session is complete after sampling_finish(). */
struct sampling {
	struct session_options session;
	bool stacks, frame_pointers;
	struct session_event *clock; /* the event that was asked for as one */
	uint64_t period;
};

/*
 * False if @option is none of the above.  Dies of a bad argument.  It may take
 * the next word of @argv, which getopt_long() is going through.
 */
bool sampling_option(struct sampling *sampling, int option,
		     const char *argument, char *const *argv);

/* Dies of options that do not go together. */
void sampling_finish(struct sampling *sampling);

#endif
