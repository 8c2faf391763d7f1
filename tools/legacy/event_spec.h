/* SPDX-License-Identifier: GPL-2.0 */
/* OProfile's way to name an event: NAME:COUNT:MASK:KERNEL:USER. */
#ifndef NMIPROF_LEGACY_EVENT_SPEC_H
#define NMIPROF_LEGACY_EVENT_SPEC_H

#include "lib/client/session.h"

#define DEFAULT_EVENT_NAME "CPU_CLK_UNHALTED"
#define DEFAULT_EVENT DEFAULT_EVENT_NAME ":100000:0:1:1"

struct event_spec {
	const char *name;
	uint64_t count;
	const char *mask; /* a number or a name, as it was typed; or "" */
	bool kernel, user;
	const struct old_event *old; /* NULL for one of today's names */
};

/*
 * Any field but the name may be empty or missing, and "default" is an event.
 * Without @has_count, the form is ocount's.  Dies of an error.
 */
struct event_spec event_spec_parse(const char *text, bool has_count);

/* With every field.  To be freed. */
char *event_spec_format(const struct event_spec *spec);

/* The module's name, to be freed.  Warns of a loose match if @loudly. */
char *event_spec_translate(const struct event_spec *spec, bool loudly);

/* Can the module, which must be loaded, count it or let a clock stand in? */
bool old_event_is_available(const struct old_event *old);

/*
 * Adds it to what a session will sample, and notes its old name in @profile for
 * the reports.  Dies if this machine cannot.  The module must be loaded.
 */
void event_spec_apply(const struct event_spec *spec,
		      struct session_options *options, struct profile *profile,
		      bool loudly);

#endif
