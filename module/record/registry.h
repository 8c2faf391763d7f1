/* SPDX-License-Identifier: GPL-2.0 */
/* The sessions that are open, and how many there may be. */
#ifndef _NMIPROF_REGISTRY_H
#define _NMIPROF_REGISTRY_H

#include "record/session.h"

struct seq_file;

/* Makes a session for current, which is opening @file; or an error. */
struct np_session *np_registry_open(const struct file *file,
				    const char *file_name,
				    struct np_error *why);
/* Closes it, and drops the reference that open gave. */
void np_registry_close(struct np_session *session);

/*
 * oprofilefs has files for one session.  They show its own while it has one,
 * and else a privileged one that found no other there.  One that is closed stays
 * until the next.
 */
void np_registry_feature(struct np_session *session, bool displace);
/* With a reference; or NULL. */
struct np_session *np_registry_featured(void);

/* A line for each session that the opener of @m may know of. */
int np_registry_show(struct seq_file *m, void *unused);

void np_registry_exit(void);

#endif
