/* SPDX-License-Identifier: GPL-2.0 */
/* For lib/base/workers.c: the process at the other end of the pipes. */
#ifndef NMIPROF_LIB_BASE_WORKER_H
#define NMIPROF_LIB_BASE_WORKER_H

#include "lib/base/workers.h"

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

#endif
