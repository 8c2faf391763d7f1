/* SPDX-License-Identifier: GPL-2.0 */
/* Turns user addresses into cookies and offsets while the mapping exists. */
#ifndef _NMIPROF_RESOLVE_H
#define _NMIPROF_RESOLVE_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "oprofile_arch.h"
#include "record/maps.h"
#include "record/record.h"

#define NP_CACHED_SPACES 64
#define NP_CACHED_RANGES 15
#define NP_RESOLVE_TIMEOUT (HZ / 10)

/* An executable mapping.  An address less @bias is the value for a frame. */
struct np_range {
	unsigned long start;
	unsigned long size;
	unsigned long bias;
	unsigned long cookie;
};

/* Mappings of the address space that np_mm_stamp() described thus. */
struct np_space {
	u64 id;
	u64 generation;
	unsigned int nr;
	struct np_range ranges[NP_CACHED_RANGES];
};

/**
 * struct np_pending - ends a record that still has cookies to resolve
 * @node: in one of the resolvers' lists
 * @record: the record
 * @mm: its address space, held; NULL if there is nothing to look up in one
 * @cgroup: its task's, held; NULL if that has a cookie
 * @deadline: the jiffies at which the mmap_lock is given up on
 * @tries: how often it has been tried in an interrupt
 */
struct np_pending {
	struct llist_node node;
	struct np_record *record;
	struct mm_struct *mm;
	struct cgroup *cgroup;
	unsigned long deadline;
	unsigned int tries;
} __aligned(NP_RECORD_UNIT);

/**
 * struct np_late_resolver - a session's worker, for what interrupts cannot do
 * @cookies: the session's
 * @maps: the worker's own; NULL unless stacks are copied
 * @queue: records for @work
 * @work: polls for their locks
 * @stuck: the address space that was last given up on.  It is only compared
 * @forget_at: the jiffies at which @maps looks at everything again
 */
struct np_late_resolver {
	struct np_cookies *cookies;
	struct np_maps *maps;
	struct llist_head queue;
	struct work_struct work;
	const struct mm_struct *stuck;
	unsigned long forget_at;
};

/**
 * struct np_resolver - one CPU's cache, and its records that missed it
 * @cpu: which.  The cache and @maps are written there alone, in interrupts
 * @late: the session's
 * @maps: NULL unless stacks are copied
 * @fresh: records for @irq_work, which runs before the task does
 * @irq_work: looks them up if it can have the mmap_lock at once
 * @retries: records for @timer
 * @timer: tries again
 * @spaces: the cache
 */
struct np_resolver {
	unsigned int cpu;
	struct np_late_resolver *late;
	struct np_maps *maps;
	struct llist_head fresh;
	struct irq_work irq_work;
	struct llist_head retries;
	struct hrtimer timer;
	struct np_space spaces[NP_CACHED_SPACES];
};

/* Both start zeroed.  Before either is closed, no record may be pending. */
int np_late_resolver_open(struct np_late_resolver *late,
			  struct np_cookies *cookies, bool with_maps);
void np_late_resolver_close(struct np_late_resolver *late);
int np_resolver_open(struct np_resolver *resolver, unsigned int cpu,
		     struct np_late_resolver *late);
void np_resolver_close(struct np_resolver *resolver);

/*
 * These take over a record whose @pending has its record, mm and cgroup.  It is
 * resolved, or given up on, within about NP_RESOLVE_TIMEOUT.  The first is for
 * the resolver's CPU, in a hard interrupt or else with @any_lock_held.
 */
void np_resolver_submit(struct np_resolver *resolver,
			struct np_pending *pending, bool any_lock_held);
void np_late_resolver_submit(struct np_late_resolver *late,
			     struct np_pending *pending);

/* NMI context.  Empties the cache, so that files in use are pinned anew. */
void np_resolver_forget(struct np_resolver *resolver);

/* NMI context.  NULL if nothing that is cached about @mm can be trusted. */
static inline const struct np_space *
np_resolver_space(const struct np_resolver *resolver, struct mm_struct *mm)
{
	const struct np_space *space;
	u64 id, generation;

	if (!np_mm_stamp(mm, &id, &generation))
		return NULL;
	space = &resolver->spaces[id & (NP_CACHED_SPACES - 1)];
	return space->id == id && space->generation == generation ? space :
								    NULL;
}

/* NMI context.  On a miss, @frame is left for np_resolver_submit(). */
static inline bool np_space_lookup(const struct np_space *space,
				   unsigned long address,
				   struct np_frame *frame)
{
	unsigned int i;

	for (i = 0; space && i < space->nr; i++) {
		const struct np_range *range = &space->ranges[i];

		if (address - range->start < range->size) {
			frame->value = address - range->bias;
			frame->cookie = range->cookie;
			return true;
		}
	}
	frame->value = address;
	frame->cookie = NP_COOKIE_UNRESOLVED;
	return false;
}

#endif
