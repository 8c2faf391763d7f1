/* SPDX-License-Identifier: GPL-2.0 */
/* Parts the process that speaks HTTP from the one that may sample. */
#ifndef NMIPROF_FLEET_PRIVILEGE_H
#define NMIPROF_FLEET_PRIVILEGE_H

#include <sys/types.h>

struct account {
	uid_t uid;
	gid_t gid;
};

/* Whom root is to become; anyone else stays who they are.  May die. */
struct account account_find(const char *user);

/*
 * As fork(), with a socket of @type between the two.  The child has @account,
 * no capability and no way to gain one.  It is to end when the socket does, so
 * the signals that ask for an end are blocked in both; see stop_signals().
 */
pid_t fork_unprivileged(const struct account *account, int type, int *socket);

/* A descriptor that is readable once SIGINT, SIGTERM or SIGHUP has come. */
int stop_signals(void);

/* Ends the socket and waits.  Returns the status for us to exit with. */
int join_unprivileged(pid_t child, int socket);

#endif
