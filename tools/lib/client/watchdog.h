/* SPDX-License-Identifier: GPL-2.0 */
/* --pause-watchdog.  The module ends the pause even if we are killed. */
#ifndef NMIPROF_LIB_CLIENT_WATCHDOG_H
#define NMIPROF_LIB_CLIENT_WATCHDOG_H

#include <stdbool.h>

/* Zeroed, it is no pause. */
struct watchdog_pause {
	bool was_on;
	int fd;
};

/* Loads the module.  Dies with the cause if it cannot. */
void watchdog_pause(struct watchdog_pause *pause);

/* Give up the counters first.  It warns if the watchdog has to stay off. */
void watchdog_resume(struct watchdog_pause *pause);

#endif
