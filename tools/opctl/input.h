/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The options that commands which read a recording share:
 *
 *	static const struct option options[] = { INPUT_OPTIONS, ..., {} };
 *
 *	while ((c = getopt_long(argc, argv, INPUT_LETTERS "...", ...)) != -1)
 *		switch (c) {
 *		...
 *		default:
 *			if (!input_option(&input, c, optarg))
 *				usage_error(NULL);
 *		}
 *	input_load(&input, &profile);
 */
#ifndef NMIPROF_OPCTL_INPUT_H
#define NMIPROF_OPCTL_INPUT_H

#include <getopt.h>

#include "lib/symbols/image.h"
#include "opctl/filter.h"

/* A command's own long options may take values from 256 to 999. */
enum {
	OPTION_VMLINUX = 1000,
	OPTION_SYSROOT,
	OPTION_NO_DEBUGINFOD,
	OPTION_COMM,
	OPTION_PID,
	OPTION_TID,
	OPTION_CPU,
	OPTION_IN_CGROUP,
	OPTION_CONTAINER,
	OPTION_STATE,
	OPTION_TIME,
	OPTION_NO_IDLE,
	OPTION_INLINE,
};

#define OPTION_LIST(...) __VA_ARGS__

/* clang-format off */
#define NAMING_LETTERS "m:"
#define NAMING_OPTIONS OPTION_LIST(				\
	{ "map", required_argument, NULL, 'm' },		\
	{ "vmlinux", required_argument, NULL, OPTION_VMLINUX },	\
	{ "no-debuginfod", no_argument, NULL, OPTION_NO_DEBUGINFOD }, \
	{ "sysroot", required_argument, NULL, OPTION_SYSROOT })
#define NAMING_HELP							\
	"  -m, --map FILE       name kernel addresses from this System.map\n" \
	"      --vmlinux FILE   name kernel addresses from this vmlinux\n" \
	"      --sysroot DIR    look for programs and modules under DIR\n" \
	"      --no-debuginfod  fetch nothing from $DEBUGINFOD_URLS\n"

#define SELECT_LETTERS "e:"
#define SELECT_OPTIONS OPTION_LIST(				\
	{ "event", required_argument, NULL, 'e' },		\
	{ "comm", required_argument, NULL, OPTION_COMM },	\
	{ "pid", required_argument, NULL, OPTION_PID },		\
	{ "tid", required_argument, NULL, OPTION_TID },		\
	{ "cpu", required_argument, NULL, OPTION_CPU },		\
	{ "cgroup", required_argument, NULL, OPTION_IN_CGROUP },	\
	{ "container", required_argument, NULL, OPTION_CONTAINER }, \
	{ "state", required_argument, NULL, OPTION_STATE },	\
	{ "time", required_argument, NULL, OPTION_TIME },	\
	{ "no-idle", no_argument, NULL, OPTION_NO_IDLE })
#define SELECT_HELP							\
	"  -e, --event NAME     this event, of several recorded\n"	\
	"      --comm NAME,...  only tasks of these names\n"		\
	"      --pid N,...      only these processes\n"			\
	"      --tid N,...      only these threads\n"			\
	"      --cpu N,...      only these CPUs\n"			\
	"      --cgroup PATH    only this cgroup, and those under it\n"	\
	"      --container ID,...  only these containers, by ID or name\n" \
	"      --state STATE,...   only time running, runnable or blocked\n" \
	"      --time START,END only these seconds from the start\n"	\
	"      --no-idle        leave out the samples of idle CPUs\n"

#define INLINE_OPTIONS OPTION_LIST({ "inline", no_argument, NULL, OPTION_INLINE })
#define INLINE_HELP "      --inline         take inlined functions as frames\n"

#define INPUT_LETTERS "i:" SELECT_LETTERS NAMING_LETTERS
#define INPUT_OPTIONS OPTION_LIST(				\
	{ "input", required_argument, NULL, 'i' },		\
	SELECT_OPTIONS, INLINE_OPTIONS, NAMING_OPTIONS)
#define INPUT_HELP							\
	"  -i, --input FILE     read FILE or -, not nmiprof.pb.gz\n"	\
	SELECT_HELP INLINE_HELP NAMING_HELP
/* clang-format on */

/* Start with it zeroed. */
struct input {
	const char *path;
	const char *event;
	struct filter filter;
	struct image_paths paths;
	unsigned int omit; /* OMIT_* for what the command will not look at */
	bool inlines;
	bool branch_targets; /* it knows them from callers; see branches.h */
	/* What it will give to choose_symbol(): these may need the inlines. */
	const char *sought[2];
	bool timed; /* it will look at the samples' times */
};

/* False if @option is none of the above. */
bool input_option(struct input *input, int option, const char *argument);

/* For what getopt has returned that is not the command's own, -h included. */
void input_other_option(struct input *input, int option, const char *help);

/* For a command that takes none.  Returns only if @operand is NULL. */
void input_refuse_operand(const char *operand);

/* Names what it can of a loaded profile, from the @paths or from debuginfod. */
void input_name(const struct image_paths *paths, struct profile *profile);

/* Adds the recording to @profile, and names it from the paths.  May die. */
void input_load(const struct input *input, struct profile *profile);

/* The event that -e names, or else the first.  Dies if there is no such. */
uint32_t input_event(const struct input *input, const struct profile *profile);

#endif
