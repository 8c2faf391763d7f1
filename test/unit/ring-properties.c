// SPDX-License-Identifier: GPL-2.0
/*
 * ring-properties SEED: what goes into the module's ring comes out whole and in
 * order, in any interleaving of writer and reader, and across the wrap of its
 * counters; it writes nothing beyond its slack; and it is full only when it is.
 */
#include "support/kernel/kernel.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "lib/base/util.h"
#include "record/ring.h"

#define RECORDS 200000
#define GUARD 0x5a

struct header {
	uint32_t size;
	uint32_t serial;
};

static struct np_ring ring;
static unsigned int longest;
static unsigned short writer_seed[3];
static uint32_t written, verified;

static bool write_one(void)
{
	uint32_t size =
		sizeof(struct header) *
		(1 + nrand48(writer_seed) % (longest / sizeof(struct header)));
	struct header *record = np_ring_at(&ring, ring.head);

	if (np_ring_room(&ring) < size)
		return false;
	memset(record, (int)written, size);
	*record = (struct header){ size, written++ };
	np_ring_commit(&ring, size);
	return true;
}

/* Reads up to @most records. */
static void read_some(long most)
{
	unsigned long at = ring.tail, end = np_ring_end(&ring);

	for (; most-- && at != end; verified++) {
		const struct header *record = np_ring_at(&ring, at);
		const uint8_t *bytes = (const uint8_t *)record;

		if (record->serial != verified)
			die("record %u came for %u", record->serial, verified);
		for (size_t i = sizeof(*record); i < record->size; i++)
			if (bytes[i] != (uint8_t)verified)
				die("record %u was overwritten", verified);
		at += record->size;
	}
	np_ring_consume(&ring, at);
}

static void interleave(void)
{
	while (verified < RECORDS) {
		for (long i = lrand48() % 40; i && written < RECORDS; i--)
			if (!write_one() &&
			    ring.head - ring.tail <= ring.size - longest)
				die("it refused a record that it had room for");
		read_some(lrand48() % 40);
	}
}

static void *write_all(void *unused)
{
	while (written < RECORDS)
		if (!write_one())
			sched_yield();
	return unused;
}

static void race(void)
{
	pthread_t writer;

	if (pthread_create(&writer, NULL, write_all, NULL))
		die("cannot start a thread");
	while (verified < RECORDS) {
		read_some(1 + lrand48() % 100);
		if (ring.tail == np_ring_end(&ring))
			sched_yield();
	}
	pthread_join(writer, NULL);
}

static void check(void (*drive)(void), unsigned long size)
{
	longest = sizeof(struct header) << lrand48() % 7;
	ring.size = size;
	ring.data = xmalloc(size + longest);
	/* A record begins at least a header before the end. */
	ring.data[size + longest - 1] = GUARD;
	ring.head = -(lrand48() % 100000 * sizeof(struct header));
	ring.tail = ring.head;
	written = 0;
	verified = 0;

	drive();
	if (ring.data[size + longest - 1] != GUARD)
		die("it wrote beyond the slack");
	if (np_ring_room(&ring) != size)
		die("it is not empty at the end");
	free(ring.data);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		die("usage: ring-properties SEED");
	writer_seed[0] = parse_option_number("SEED", argv[1], 0, UINT16_MAX);
	srand48(writer_seed[0]);
	check(interleave, 512UL << lrand48() % 4);
	check(race, 1 << 16);
	return 0;
}
