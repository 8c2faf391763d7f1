/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counters for tasks and for the machine: what the rest of the module sees.
 *
 * A directory (tree.c, graft.c) leads to a target (target.c), which has at most
 * one set of events (set.c).  The tasks that a set counts are its members
 * (member.c).  Each CPU follows which sets apply to it (cpu.c), leaves its
 * counters running, and adds their differences to the sets' tallies (tally.c).
 *
 * Lock order: a descriptor's mutex, its target's mutex, and then one of the
 * registry, hook, user, client and channel mutexes, before those named in
 * pmu/hardware.h.  mmap takes none of them, since they nest outside
 * mmap_lock.  Raw spinlocks: a run queue, the member lock, a member bucket.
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
