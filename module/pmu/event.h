/* SPDX-License-Identifier: GPL-2.0 */
/* Events, by perf's names, by raw code or by their PMU's numbers. */
#ifndef _NMIPROF_EVENT_H
#define _NMIPROF_EVENT_H

#include "arch/event.h"

struct np_error;

extern const struct np_event np_event_cycles;

/* Takes generic names and raw codes, with ":u" or ":k". */
int np_event_parse(struct np_event *event, const char *text,
		   struct np_error *why);
/*
 * Also takes perf's software events, ":p" to ":ppp", and any event of the
 * kernel's driver as LABEL@TYPE.CONFIG[.CONFIG1[.CONFIG2]].  The numbers are
 * hexadecimal, and the label may have \xNN escapes.
 */
int np_event_parse_any(struct np_event *event, const char *text,
		       struct np_error *why);
/* Confines an event that counts both modes to user mode. */
void np_event_user_only(struct np_event *event);
void np_event_raw(struct np_event *event, u64 config, bool user, bool kernel);

/* Walks the named events from @index 0; false past the last. */
bool np_event_nth(struct np_event *event, unsigned int index);

bool np_event_same(const struct np_event *a, const struct np_event *b);

/*
 * Whether it needs a hold on the counters; see hardware.h.  Software events,
 * tracepoints and other PMUs' events do not.
 */
bool np_event_takes_counter(const struct np_event *event);

/* A software event or a tracepoint: the kernel's own code reports it. */
bool np_event_is_software(const struct np_event *event);

/* The one event for which a clock may stand in. */
bool np_event_is_cycles(const struct np_event *event);

/* A rough figure, good only for choosing a period from a rate. */
unsigned int np_event_cycles_apart(const struct np_event *event);

#endif
