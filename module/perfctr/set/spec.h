/* SPDX-License-Identifier: GPL-2.0 */
/* The words that are written to "control". */
#ifndef _NMIPROF_PERFCTR_SPEC_H
#define _NMIPROF_PERFCTR_SPEC_H

#include "pmu/hardware.h"
#include "uapi/perfctr.h"

enum np_kind {
	NP_HARDWARE,
	NP_TSC,
	NP_TASK_CLOCK,
	NP_SWITCHES,
	NP_MIGRATIONS,
	NP_FAULTS,
};

enum np_split {
	NP_BY_NOTHING,
	NP_BY_CPU,
	NP_BY_PROCESS,
	NP_BY_THREAD,
};

/**
 * struct np_item - one event of a list
 * @event: only its name has a meaning, unless @kind is NP_HARDWARE
 * @kind: what counts it
 * @period: events between overflow signals, or 0
 * @together: a bit for each event of the list that must have the same turns
 */
struct np_item {
	struct np_event event;
	enum np_kind kind;
	u32 period;
	u32 together;
};

/* The options that a set needs for as long as it lives. */
struct np_options {
	enum np_split split;
	unsigned int signal;
	bool inherit;
	bool from_exec;
	bool until_exec;
	bool in_function;
	bool may_take_turns;
};

/* Its strings point into the text that was parsed. */
struct np_spec {
	struct np_item items[NMIPROF_MAX_EVENTS];
	unsigned int nr;
	struct np_options options;
	enum np_source_id source;
	bool is_private;
	bool exclusive;
	bool stopped;
	u32 keep;
	const char *function_path;
	u64 function_offset;
	const char *cpus;
	const char *note;
};

/* Cuts @text up. */
int np_spec_parse(struct np_spec *spec, char *text, struct np_error *why);

#endif
