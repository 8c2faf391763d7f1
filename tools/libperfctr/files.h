/* SPDX-License-Identifier: GPL-2.0 */
/* The module's perfctr files.  Private to the library, and to opctl. */
#ifndef NMIPROF_LIBPERFCTR_FILES_H
#define NMIPROF_LIBPERFCTR_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "uapi/perfctr.h"

/* Enough for all of a state but its rows of CPUs or tasks. */
#define NMIPROF_STATE_SIZE 4096

/*
 * @name points into the text that was parsed.  If the set is @in_turns, the event
 * was counted for @covered of @time ticks; else both are 0.
 */
struct nmiprof_row {
	const char *name;
	uint64_t count;
	double coverage;
	bool from_tsc;
	bool in_turns;
	uint64_t covered;
	uint64_t time;
};

/**
 * struct nmiprof_state - what reading "state" or "control" gives
 * @rows: the events, and then tsc unless it was one of them
 * @status: "running", "stopped", "overflowed" or "ended", if there is a @note
 * @rest: the rows of CPUs or tasks
 */
struct nmiprof_state {
	struct nmiprof_row rows[NMIPROF_MAX_EVENTS + 1];
	unsigned int nr_rows;
	uint64_t tsc;
	uint64_t calls;
	uint64_t uncounted_tasks;
	const char *status;
	const char *note;
	char *rest;
};

/* Notes a sentence for perfctr_error(), sets errno, and returns -1. */
int nmiprof_fail(int error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Opens a file of thread @tid, or else of process @pid, or else the machine. */
int nmiprof_open(pid_t pid, pid_t tid, const char *name, int flags);

/* Writes to "control".  A refusal leaves the module's sentence. */
int nmiprof_write(int fd, const char *text);

/* These cut the text up.  The last is safe in a signal handler. */
bool nmiprof_parse_row(char *line, struct nmiprof_row *row);
void nmiprof_parse_state(char *text, struct nmiprof_state *state);
int nmiprof_read_state(int fd, char buffer[NMIPROF_STATE_SIZE],
		       struct nmiprof_state *state);

/* The whole of a state of any length, for the caller to free; or NULL. */
char *nmiprof_read_all(int fd);

#endif
