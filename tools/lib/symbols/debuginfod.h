/* SPDX-License-Identifier: GPL-2.0 */
/* Files from the servers in $DEBUGINFOD_URLS, by way of the user's cache. */
#ifndef NMIPROF_LIB_SYMBOLS_DEBUGINFOD_H
#define NMIPROF_LIB_SYMBOLS_DEBUGINFOD_H

#include <stdbool.h>

enum fetched_kind {
	FETCH_PROGRAM,
	FETCH_DEBUG_FILE,
	FETCH_SOURCE,
};

/*
 * Nothing is fetched before this, which a recorder must never call.  False if
 * there is no server to ask.
 */
bool fetching_allow(void);

/* For this program and those that it runs, whatever is allowed later. */
void fetching_refuse(void);

/*
 * The path of the copy, to be freed; or NULL.  @name is the path of a source
 * file, and otherwise only for messages.
 */
char *fetch_file(enum fetched_kind kind, const char *build_id,
		 const char *name);

#endif
