/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of records for one writer, which may be an NMI, and one reader.
 * Neither waits for the other.
 *
 * A record is always contiguous: one that starts near the end runs on into
 * slack behind the ring, and the bytes that it would have wrapped onto stay
 * unused.  Two live records cannot both cross the end, so they never share it.
 */
#ifndef _NMIPROF_RING_H
#define _NMIPROF_RING_H

#include <linux/atomic.h>
#include <linux/cache.h>

/**
 * struct np_ring - the ring
 * @data: @size bytes, and slack for the longest record
 * @size: a power of two
 * @head: bytes ever written
 * @tail: bytes ever read
 */
struct np_ring {
	char *data;
	unsigned long size;
	unsigned long head;
	unsigned long tail ____cacheline_aligned_in_smp;
};

static inline void *np_ring_at(const struct np_ring *ring, unsigned long at)
{
	return ring->data + (at & (ring->size - 1));
}

/* For the writer: it may write this many bytes at the head. */
static inline unsigned long np_ring_room(const struct np_ring *ring)
{
	/* Pairs with np_ring_consume(): the reader is done with them. */
	return ring->size - (ring->head - smp_load_acquire(&ring->tail));
}

static inline void np_ring_commit(struct np_ring *ring, unsigned long bytes)
{
	/* Pairs with np_ring_end(): the record is whole. */
	smp_store_release(&ring->head, ring->head + bytes);
}

/* For the reader: records lie from the tail up to here. */
static inline unsigned long np_ring_end(const struct np_ring *ring)
{
	/* Pairs with np_ring_commit(). */
	return smp_load_acquire(&ring->head);
}

static inline void np_ring_consume(struct np_ring *ring, unsigned long tail)
{
	/* Pairs with np_ring_room(). */
	smp_store_release(&ring->tail, tail);
}

#endif
