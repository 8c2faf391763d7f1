/* SPDX-License-Identifier: GPL-2.0 */
/* A session lasts from the opening of "buffer" or "stream" to its closing. */
#ifndef _NMIPROF_SESSION_H
#define _NMIPROF_SESSION_H

#include <linux/mutex.h>

#include "record/settings.h"

struct seq_file;

/* Guards the session, the files' settings and np_session_error. */
extern struct mutex np_session_mutex;
/* Why the last refused request was refused. */
extern struct np_error np_session_error;

/* Everything below needs the mutex, and explains a failure there. */

/* Makes current the one reader, of the file called @name. */
int np_session_claim(const char *name);
void np_session_release(void);

/*
 * Allocates buffers and takes counters.  @shared says that @settings came from
 * the files, so that np_session_start() may bring newer ones.
 */
int np_session_set_up(const struct np_session_settings *settings, bool stream,
		      bool shared);

/* There is a session, stopped, that was set up from the files. */
bool np_session_follows_files(void);

/* @settings, if set, replace the events and the depth. */
int np_session_start(const struct np_session_settings *settings);
void np_session_stop(void);
void np_session_dump(void);
bool np_session_is_running(void);

/* The file "status".  @source and @hz stand in until there was a session. */
void np_session_show(struct seq_file *m, enum np_source_id source,
		     unsigned int hz);

#endif
