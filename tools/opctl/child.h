/* SPDX-License-Identifier: GPL-2.0 */
/* A command that is started, but held before its exec until all is ready. */
#ifndef NMIPROF_OPCTL_CHILD_H
#define NMIPROF_OPCTL_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* A shell adds this to the number of the signal that ended a command. */
#define EXIT_SIGNALLED 128

struct child {
	pid_t pid;
	/* Pipes, since a small kernel may have no sockets. */
	int go[2];
	int failed[2];
};

/*
 * Exits as a shell would, with 127 or 126, if @name is not a program that can
 * be run.  For use before an earlier result is replaced.
 */
void child_check(const char *name);

/* The same, and returns the program's path for the caller to free. */
char *child_find(const char *name);

/* The same, but returns false where those would exit. */
bool child_can_run(const char *name);

/*
 * The command gets our environment and descriptors, and the signal mask @mask
 * unless that is NULL.  With @quiet its standard output goes to standard error.
 * If we exit without releasing it, it exits too.  Dies on an error.
 */
void child_start(struct child *child, char *const argv[], const sigset_t *mask,
		 bool quiet);

/*
 * Returns once the command has been executed, or with false once the child has
 * said why it could not be; it then exits with 127 or 126.
 */
bool child_release(struct child *child);

/* The exit status that a shell would give for a wait status. */
int child_exit_status(int wait_status);

bool signal_is_ignored(int number);

/* Passes a signal to stop, with its si_code, on to @pid, unless the terminal did. */
void child_pass_on(pid_t pid, int number, int code);

#endif
