/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counters for tasks and for the machine: what the rest of the module sees.
 *
 * A directory leads to a target (fs/), which has at most one set of events
 * (set/).  Each CPU follows which sets apply to the task that it runs, leaves its
 * counters running (backend/), and adds their differences to those sets.
 *
 * Lock order: a descriptor's mutex, its target's, the registry's, and then one of
 * the hook, user, client and perf counter mutexes, before those named in
 * pmu/hardware.h.  mmap takes none of them, since they nest outside
 * mmap_lock.  Raw spinlocks: a run queue, the tracking lock, a bucket of tasks.
 */
#ifndef _NMIPROF_PERFCTR_H
#define _NMIPROF_PERFCTR_H

struct inode;
struct super_block;

int np_perfctr_init(void);
/* Adds /proc/<pid>/perfctr.  Loading must not fail after this. */
void np_perfctr_graft(void);
void np_perfctr_exit(void);

/* A directory with an entry for each process, or NULL if memory is short. */
struct inode *np_perfctr_new_root(struct super_block *sb);

#endif
