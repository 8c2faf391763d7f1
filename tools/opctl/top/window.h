/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The session keeps adding to its profile.  What is on show is a copy, so that
 * it stands still between refreshes and during a pause.
 */
#ifndef NMIPROF_OPCTL_TOP_WINDOW_H
#define NMIPROF_OPCTL_TOP_WINDOW_H

#include "lib/profile/profile.h"

/* Adds @incoming to @shown, which is empty or has the same events. */
void window_add(struct profile *shown, const struct profile *incoming,
		bool with_idle);

/* Readies @incoming for the next interval. */
void window_restart(struct profile *incoming);

#endif
