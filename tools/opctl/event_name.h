/* SPDX-License-Identifier: GPL-2.0 */
/* From the event names that people type to those that the module takes. */
#ifndef NMIPROF_OPCTL_EVENT_NAME_H
#define NMIPROF_OPCTL_EVENT_NAME_H

#include <stdbool.h>

/*
 * The module's spelling of @name, which may end in modifiers such as ":upp", for
 * the caller to free.  perf's generic and software names and raw codes pass
 * through, for the module to judge.  OProfile's names map by meaning, with a
 * warning if the match is loose.  libpfm4's names, PMU/TERM,.../ and tracepoints
 * become raw codes, or LABEL@NUMBERS.  Dies of a name that it cannot resolve, and
 * of an event of a whole package, which is not the module's to count.
 */
char *event_translate(const char *name);

/* strsep() at the commas that are not within PMU/TERM,.../. */
char *event_next(char **list);

/* Cuts "/PERIOD" off @name, and returns PERIOD; or NULL if there is none. */
char *event_cut_period(char *name);

typedef void event_visitor(const char *name, const char *description,
			   void *data);

/* Calls @visit for each of libpfm4's names that event_translate() takes. */
void event_visit_native(event_visitor *visit, void *data);

/* Whether the module, which must be loaded, lists this generic event. */
bool event_is_countable(const char *name);

#endif
