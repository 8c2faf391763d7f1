/* SPDX-License-Identifier: GPL-2.0 */
/* One process of the pool in lib/base/workers.h, at the other end of its pipes. */
#ifndef NMIPROF_LIB_BASE_WORKER_H
#define NMIPROF_LIB_BASE_WORKER_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define WORKER_MEMORY_LIMIT (768 << 20)
#define WORKER_RESULT_LIMIT (128 << 20)

/* Each is followed by @size bytes. */
struct worker_request {
	char *(*run)(const void *input, size_t size, FILE *out);
	int64_t file;
	uint64_t size;
};

struct worker_reply {
	uint32_t size;
	uint32_t failed; /* the bytes say why */
};

/* Forks one, to read @requests and write @replies.  -1 and errno on failure. */
pid_t worker_start(int requests, int replies);

/*
 * For a running job: opens its file for reading, with the usual checks of
 * permission.  -1 and errno if it has none (EBADF) or that is no regular file.
 */
int job_open_file(void);

#endif
