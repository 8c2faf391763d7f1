/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Helper processes, for work on files that a profiled process controls.  Such a
 * file may be huge, malformed, or on a filesystem that never answers.  A thread
 * would not do: close() on a stopped FUSE daemon waits even through SIGKILL, and
 * the program could not exit.
 *
 * One worker does all jobs, in order.  Another is forked only when those at work
 * have become slow.  A worker lasts, so a job may leave a cache in static memory
 * for later ones, but no mapping, and no descriptor that keeps a mount of ours busy.
 */
#ifndef NMIPROF_LIB_BASE_WORKERS_H
#define NMIPROF_LIB_BASE_WORKERS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "lib/base/worker.h"

/* A job that has run this long no longer keeps the others waiting. */
#define WORKER_SLOW_MS 200
#define WORKER_TIME_LIMIT_MS 30000

/* In all, for one mount, and for one user who is neither root nor ours. */
#define WORKERS_MAX 12
#define WORKERS_PER_MOUNT 2
#define WORKERS_PER_USER 4

/* Descriptors that the jobs may hold between them. */
#define WORKERS_FILES 256

struct workers;

struct job {
	/*
	 * Runs in a worker, whose memory is ours as it was some time ago: what
	 * it needs must be in @input.  Writes its result to @out and returns
	 * NULL, or returns on the heap why it could not.
	 */
	char *(*run)(const void *input, size_t size, FILE *out);
	const void *input; /* is copied */
	size_t input_size;

	/* An O_PATH descriptor for job_open_file(), which is taken over; or -1. */
	int file;
	/* The process that the job is about, or 0.  It decides whose turn it is. */
	pid_t pid;
	unsigned int time_limit_ms; /* 0 for WORKER_TIME_LIMIT_MS */

	/*
	 * Called once, from workers_pump(), and may submit jobs.  Either @error
	 * is set, or @result: that is from malloc(), has a NUL after its @size
	 * bytes, and is the callee's to check and to free.
	 */
	void (*done)(void *result, size_t size, const char *error, void *arg);
	void *arg;
};

/* Forks nothing until there is a job.  Dies on an error. */
struct workers *workers_new(void);

/* Kills the workers and waits for none.  Unfinished jobs get no call. */
void workers_free(struct workers *workers);

/* A job that finds no worker within WORKER_TIME_LIMIT_MS fails. */
void workers_submit(struct workers *workers, const struct job *job);
bool workers_can_take_file(const struct workers *workers);

/* To poll for input, and then to call workers_pump(), which never waits. */
int workers_fd(const struct workers *workers);
void workers_pump(struct workers *workers);

/*
 * Waits for something to happen, and pumps.  False, at once, if there is no job
 * or if now_ms() has reached @deadline_ms.
 */
bool workers_wait(struct workers *workers, int64_t deadline_ms);

#endif
