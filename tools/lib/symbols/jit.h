/* SPDX-License-Identifier: GPL-2.0 */
/* In a worker: follows what a running process writes about its JIT code. */
#ifndef NMIPROF_LIB_SYMBOLS_JIT_H
#define NMIPROF_LIB_SYMBOLS_JIT_H

#include "lib/symbols/jit_code.h"

/* What must be known of a process after it has gone.  Times are UTC, in ns. */
struct jit_process {
	uint32_t pid;
	uint32_t own_pid; /* in its innermost namespace */
	uint32_t owner;
	bool seen; /* alive, so that @start_ns is its own */
	uint64_t start_ns; /* older files are not its */
};

struct jit_view {
	/* NULL if it has no file.  Every entry has a time, in UTC. */
	const struct jit_code *code;
	/* What the file held before it was rewritten, which was at @ended_ns. */
	const struct jit_code *former;
	uint64_t ended_ns;
	uint64_t stamp; /* changes when the file does */
	const char *refusal; /* why a file was not believed, or NULL */
};

/*
 * Brings @process and its code up to date.  The result lasts until the next
 * call.  @directory is one more place where a jitdump may be.
 */
struct jit_view jit_look(struct jit_process *process, const char *directory);

bool process_is_gone(uint32_t pid);

#endif
