/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a recorder from being starved by what it records.  Without the right to a
 * higher priority, or if the user chose one, these do nothing.
 */
#ifndef NMIPROF_LIB_BASE_PRIORITY_H
#define NMIPROF_LIB_BASE_PRIORITY_H

#include <sys/types.h>

/* For this process.  Its children do not inherit that. */
void priority_raise(void);

/* Call it often: it goes further for as long as the CPUs are crowded. */
void priority_adjust(void);

/* Before a child does work for us, which may be on a stranger's files. */
void priority_lend(pid_t child);

#endif
