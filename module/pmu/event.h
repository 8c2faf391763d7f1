/* SPDX-License-Identifier: GPL-2.0 */
/* Hardware events, by perf's generic names or by raw code. */
#ifndef _NMIPROF_EVENT_H
#define _NMIPROF_EVENT_H

#include "arch/event.h"

struct np_error;

extern const struct np_event np_event_cycles;

int np_event_parse(struct np_event *event, const char *text,
		   struct np_error *why);
void np_event_raw(struct np_event *event, u64 config, bool user, bool kernel);

/* Walks the named events from @index 0; false past the last. */
bool np_event_nth(struct np_event *event, unsigned int index);

bool np_event_same(const struct np_event *a, const struct np_event *b);

/* The one event for which a clock may stand in. */
bool np_event_is_cycles(const struct np_event *event);

/* A rough figure, good only for choosing a period from a rate. */
unsigned int np_event_cycles_apart(const struct np_event *event);

#endif
