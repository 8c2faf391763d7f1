/* SPDX-License-Identifier: GPL-2.0 */
/* From the event names that people type to those that the module takes. */
#ifndef NMIPROF_OPCTL_EVENT_NAME_H
#define NMIPROF_OPCTL_EVENT_NAME_H

#include <stdbool.h>

/*
 * The module's spelling of @name, which may end in ":u" or ":k", for the caller
 * to free.  perf's generic names and raw codes pass through, for the module to
 * judge.  OProfile's names map by meaning, with a warning if the match is
 * loose, and libpfm4's become raw codes.  Dies of a name that needs what the
 * module lacks: uncore, offcore, precise samples or branch stacks.
 */
char *event_translate(const char *name);

typedef void event_visitor(const char *name, const char *description,
			   void *data);

/* Calls @visit for each of libpfm4's names that event_translate() takes. */
void event_visit_native(event_visitor *visit, void *data);

/* Whether the module, which must be loaded, lists this generic event. */
bool event_is_countable(const char *name);

#endif
