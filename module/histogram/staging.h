/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A small table of counts for one CPU, so that CPUs which run the same code do
 * not fight over its bin.  That CPU adds to it in NMI context while one other
 * thread drains it, and neither waits.
 *
 * A slot whose count is 0 belongs to the adder, who may change its key.  Only
 * the drainer lowers a count, so a key holds still while its count is above 0.
 */
#ifndef _NMIPROF_STAGING_H
#define _NMIPROF_STAGING_H

#include <linux/atomic.h>
#include <linux/hash.h>

#define NP_STAGING_BITS 10
#define NP_STAGING_SLOTS BIT(NP_STAGING_BITS)
#define NP_STAGING_PROBES 8

struct np_staging {
	bool dirty;
	struct np_staging_slot {
		unsigned long key;
		atomic_t count;
	} slots[NP_STAGING_SLOTS + NP_STAGING_PROBES];
};

/* NMI context.  False if there is no room. */
static inline bool np_staging_add(struct np_staging *table, unsigned long key)
{
	struct np_staging_slot *slot =
		&table->slots[hash_32(key, NP_STAGING_BITS)];
	struct np_staging_slot *end = slot + NP_STAGING_PROBES;

	/* B: pairs with the drainer's last look at the key. */
	while (slot->key != key && atomic_read_acquire(&slot->count))
		if (++slot == end)
			return false;

	WRITE_ONCE(slot->key, key);
	/* A: publishes the key. */
	atomic_fetch_inc_release(&slot->count);
	/* C: publishes the count. */
	smp_store_release(&table->dirty, true);
	return true;
}

/* Empties @table into @take, which may sleep. */
static inline void np_staging_drain(struct np_staging *table,
				    void (*take)(unsigned long key,
						 unsigned int count))
{
	struct np_staging_slot *slot;

	/* Pairs with C. */
	if (!READ_ONCE(table->dirty))
		return;
	smp_store_mb(table->dirty, false); /* Before any count is read. */

	for (slot = table->slots;
	     slot < table->slots + ARRAY_SIZE(table->slots); slot++) {
		/* Pairs with A. */
		unsigned int count = atomic_read_acquire(&slot->count);

		if (count) {
			take(READ_ONCE(slot->key), count);
			/* Pairs with B. */
			atomic_fetch_sub_release(count, &slot->count);
		}
	}
}

#endif
