/* SPDX-License-Identifier: GPL-2.0 */
/* Hardware events, by perf's generic names or by raw code. */
#ifndef _NMIPROF_EVENT_H
#define _NMIPROF_EVENT_H

#include <linux/types.h>

struct np_error;

#define NP_EVENT_NAME_SIZE 40

/**
 * struct np_event - something that a hardware counter can count
 * @name: the canonical spelling, with its ":u" or ":k"
 * @type: PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE or PERF_TYPE_RAW
 * @config: as in struct perf_event_attr
 * @user: count in user mode
 * @kernel: count in kernel mode
 */
struct np_event {
	char name[NP_EVENT_NAME_SIZE];
	u32 type;
	u64 config;
	bool user;
	bool kernel;
};

extern const struct np_event np_event_cycles;

int np_event_parse(struct np_event *event, const char *text,
		   struct np_error *why);
void np_event_raw(struct np_event *event, u64 config, bool user, bool kernel);

/* Walks the named events from @index 0; false past the last. */
bool np_event_nth(struct np_event *event, unsigned int index);

/* The one event for which a clock may stand in. */
bool np_event_is_cycles(const struct np_event *event);

/* A rough figure, good only for choosing a period from a rate. */
unsigned int np_event_cycles_apart(const struct np_event *event);

#endif
