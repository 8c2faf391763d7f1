/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks a session samples. */
#ifndef _NMIPROF_OPROFILE_TARGET_H
#define _NMIPROF_OPROFILE_TARGET_H

#include "record/settings.h"

struct np_task;

/* The caller's PID namespace is the one that all numbers are in. */
int np_targets_open(const struct np_session_settings *settings,
		    struct np_error *why);
void np_targets_close(void);

bool np_targets_everything(void);

/* NMI context, both. */
bool np_current_is_target(void);
/* Sets all but the program.  A task outside the namespace has the number 0. */
void np_describe_current(struct np_task *task);

#endif
