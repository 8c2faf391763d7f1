/* SPDX-License-Identifier: GPL-2.0 */
/* opcontrol's daemon: the recording engine, taking orders on a socket. */
#ifndef NMIPROF_LEGACY_DAEMON_H
#define NMIPROF_LEGACY_DAEMON_H

#include "legacy/settings.h"
#include "lib/client/session.h"

#define DAEMON_DIRECTORY "/run/oprofiled"
#define DAEMON_SOCKET DAEMON_DIRECTORY "/socket"
/* Those that the daemon was started with. */
#define DAEMON_SETTINGS DAEMON_DIRECTORY "/daemonrc"
#define DAEMON_LOG "oprofiled.log"

/*
 * An order is one byte.  The answer is what the daemon writes to standard error
 * in carrying it out, and then, unless it died, a NUL and its state.
 */
enum daemon_order {
	ORDER_STATUS = 's',
	ORDER_START = 'b',
	ORDER_STOP = 'e',
	ORDER_DUMP = 'd',
	ORDER_REOPEN = 'r', /* its file was moved or deleted: begin another */
	ORDER_SHUTDOWN = 'q',
};

enum daemon_state {
	DAEMON_ABSENT = 'a',
	DAEMON_PAUSED = 'p',
	DAEMON_RUNNING = 'r',
	DAEMON_FAILED = 'f', /* it could not carry the order out */
};

/* Turns @settings into what a session needs.  Dies if they cannot be met. */
void daemon_prepare(const struct settings *settings,
		    struct session_options *options, struct profile *profile,
		    bool loudly);

/* Returns once it is paused and ready.  Dies if it cannot be. */
void daemon_start(const struct settings *settings);

/* Its pid goes to *@pid unless that is NULL.  Kills one that will not end. */
enum daemon_state daemon_order(enum daemon_order order, pid_t *pid);

#endif
