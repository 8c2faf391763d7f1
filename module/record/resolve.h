/* SPDX-License-Identifier: GPL-2.0 */
/* Turns user addresses into cookies and offsets while the mapping exists. */
#ifndef _NMIPROF_RESOLVE_H
#define _NMIPROF_RESOLVE_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "oprofile_arch.h"
#include "record/record.h"

#define NP_CACHED_SPACES 64
#define NP_CACHED_RANGES 15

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
 * struct np_resolver - one CPU's cache, and its records that missed it
 * @cpu: which
 * @fresh: records for @irq_work, which runs before the task does
 * @irq_work: looks them up if it can have the mmap_lock at once
 * @deferred: records for @work
 * @work: waits for the lock
 * @spaces: written on this CPU alone, with interrupts off
 */
struct np_resolver {
	unsigned int cpu;
	struct llist_head fresh;
	struct irq_work irq_work;
	struct llist_head deferred;
	struct work_struct work;
	struct np_space spaces[NP_CACHED_SPACES];
};

/* @resolver starts zeroed. */
void np_resolver_init(struct np_resolver *resolver, unsigned int cpu);

/* On return, every record that was submitted before the call is resolved. */
void np_resolver_flush(struct np_resolver *resolver);

/* NMI context.  Takes over the record, which belongs to current->mm. */
void np_resolver_submit(struct np_resolver *resolver, struct np_record *record,
			struct np_pending *pending);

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
