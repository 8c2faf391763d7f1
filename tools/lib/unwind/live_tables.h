/* SPDX-License-Identifier: GPL-2.0 */
/* While recording: has workers read the tables that an unwinder asks for. */
#ifndef NMIPROF_LIB_UNWIND_LIVE_TABLES_H
#define NMIPROF_LIB_UNWIND_LIVE_TABLES_H

#include <sys/queue.h>

#include "lib/symbols/live_files.h"
#include "lib/unwind/unwinder.h"

struct table_job;

/* Set the first two members, and zero the rest. */
struct live_tables {
	struct live_files *files;
	struct unwinder *unwinder;
	LIST_HEAD(, table_job) jobs;
};

/* An unwinder's request_tables(), whose @arg is the struct live_tables. */
void live_tables_request(uint32_t mapping, uint32_t pid, void *arg);

/* After the workers are gone. */
void live_tables_free(struct live_tables *live);

#endif
