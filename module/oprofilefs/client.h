/* SPDX-License-Identifier: GPL-2.0 */
/* What the files say, and the one session that is set up from them. */
#ifndef _NMIPROF_OPROFILEFS_CLIENT_H
#define _NMIPROF_OPROFILEFS_CLIENT_H

#include "record/registry.h"

/* The directory of one counter. */
struct np_counter_files {
	unsigned long enabled, event, count, unit_mask, kernel, user, extra;
};

/**
 * struct np_files - all that oprofilefs holds
 * @lock: guards the rest, and comes before a session's locks
 * @error: why the last refused request was refused
 * @settings: those that have a file each
 * @counters: the directories N/
 * @changed: they have been written since the session last took its events
 * @session: while "buffer" or "stream" is open
 * @follows: that was set up from the files, not by a write to it
 */
struct np_files {
	struct mutex lock;
	struct np_error error;
	struct np_session_settings settings;
	struct np_counter_files counters[NP_STREAM_MAX_EVENTS];
	bool changed;
	struct np_session *session;
	bool follows;
};

extern struct np_files np_files;

void np_files_reset_sizes(void);

/* These need the lock, and explain a failure in np_files.error. */

/* Makes the opener of @file the one reader.  It sets nothing up yet. */
int np_files_claim(const struct file *file, const char *name);
int np_files_set_up(const struct file *file, bool stream);
void np_files_release(void);

/* For "enable" and "dump", which act on the session that the files show. */
int np_files_start(void);
void np_files_act(void (*action)(struct np_session *session));

#endif
