/* SPDX-License-Identifier: GPL-2.0 */
/* The signals that end a recording: SIGINT, SIGTERM and SIGHUP. */
#ifndef NMIPROF_OPCTL_RECORD_SIGNALS_H
#define NMIPROF_OPCTL_RECORD_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* After one of them, an output that takes nothing for this long is given up. */
#define STALL_SECONDS 2

/*
 * Holds them back for record_run(), which calls it too.  Call it first of all, so
 * that an early signal still gives a whole file.  Returns the mask from before.
 */
const sigset_t *signals_hold(void);

/* A signalfd for them and for SIGCHLD.  Dies on an error. */
int signals_open(void);
/* From here on they have their usual effect. */
void signals_close(int fd);

/* Calls @open_output, which may wait for ever; a signal then ends the program. */
int signals_guard_open(int (*open_output)(const char *path), const char *path);

#endif
