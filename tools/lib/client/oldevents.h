/* SPDX-License-Identifier: GPL-2.0 */
/*
 * OProfile's event names.  Their codes were good for one CPU only, so a name is
 * taken for what it meant, whichever CPU it came from.
 */
#ifndef NMIPROF_LIB_CLIENT_OLDEVENTS_H
#define NMIPROF_LIB_CLIENT_OLDEVENTS_H

#include <stdbool.h>

struct old_event {
	const char *name;
	const char *generic; /* today's name */
	const char *description;
	unsigned int code; /* on the first CPU that had it */
	unsigned int min_count; /* the least that any CPU allowed */
	unsigned int mask; /* the default unit mask */
	const char *loose; /* how today's event differs; NULL if it does not */
	bool clock; /* it was a timer, and "cycles" on a clock stands in */
};

/* Ends with a NULL name.  A name may have a row for each of several masks. */
extern const struct old_event old_events[];

/* With its default mask.  NULL if @name is not one of OProfile's. */
const struct old_event *old_event_find(const char *name);

/* The row of @event's name that has @mask, or NULL. */
const struct old_event *old_event_with_mask(const struct old_event *event,
					    unsigned int mask);

/* Says on standard error how a loose match differs. */
void old_event_warn(const struct old_event *event);

#endif
