/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash index over an array that the caller keeps.  It maps a hash to the
 * positions that may match, and the caller compares:
 *
 *	index_for_each(&index, hash, slot)
 *		if (same(&array[slot->id], wanted))
 *			return slot->id;
 *	index_add(&index, hash, position_of_new_element);
 *
 * A zeroed index is empty.
 */
#ifndef NMIPROF_LIB_BASE_INDEX_H
#define NMIPROF_LIB_BASE_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct index_slot {
	uint32_t hash; /* 0 if the slot is free */
	uint32_t id;
};

struct index {
	struct index_slot *slots;
	uint32_t mask;
	uint32_t used;
};

/* Start from a @hash of 0, and pass the result to hash_finish(). */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	return ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15;
}

uint64_t hash_string(uint64_t hash, const char *text);

static inline uint32_t hash_finish(uint64_t hash)
{
	return hash_word(0, hash ^ hash >> 32) >> 32 | 1U << 31;
}

static inline const struct index_slot *
index_probe(const struct index *index, uint32_t hash, uint32_t position)
{
	for (; index->slots; position++) {
		const struct index_slot *slot =
			&index->slots[position & index->mask];

		if (slot->hash == hash)
			return slot;
		if (!slot->hash)
			break;
	}
	return NULL;
}

/* In a large index, a lookup mostly waits for memory.  This starts the wait. */
static inline void index_prefetch(const struct index *index, uint32_t hash)
{
	if (index->slots)
		__builtin_prefetch(&index->slots[hash & index->mask]);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): @slot is declared here */
#define index_for_each(index, hash, slot)                                    \
	for (const struct index_slot *slot = index_probe(index, hash, hash); \
	     slot; slot = index_probe(index, hash, slot - (index)->slots + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

void index_add(struct index *index, uint32_t hash, uint32_t id);

/* Empties it, and keeps the memory for the next use. */
void index_clear(struct index *index);

/* Empties it, and returns the memory. */
void index_free(struct index *index);

#endif
