// SPDX-License-Identifier: GPL-2.0
/*
 * A radix sort, with a pass for each byte in which the keys differ.  The recorder
 * sorts every sample, and qsort() would cost it three times as much.
 */
#include <endian.h>
#include <string.h>

#include "lib/base/sort.h"
#include "lib/base/util.h"

#define MINOR_BYTES sizeof(uint64_t)
#define KEY_BYTES (MINOR_BYTES + sizeof(uint32_t))

/* With fewer keys, the tables of a pass cost more than inserting each. */
#define FEWEST_FOR_PASSES 48

/* Where a byte is in a key.  @rank counts from the least significant. */
static size_t place_of(size_t rank)
{
	bool is_big = BYTE_ORDER == BIG_ENDIAN;

	if (rank < MINOR_BYTES)
		return offsetof(struct sort_key, minor) +
		       (is_big ? MINOR_BYTES - 1 - rank : rank);
	return offsetof(struct sort_key, major) +
	       (is_big ? KEY_BYTES - 1 - rank : rank - MINOR_BYTES);
}

static uint8_t byte_at(const struct sort_key *key, size_t place)
{
	return ((const uint8_t *)key)[place];
}

static void distribute(struct sort_key *to, const struct sort_key *from,
		       size_t count, size_t place)
{
	size_t sizes[UINT8_MAX + 1] = {};
	struct sort_key *next[UINT8_MAX + 1];

	for (size_t i = 0; i < count; i++)
		sizes[byte_at(&from[i], place)]++;
	for (size_t byte = 0; byte < ARRAY_SIZE(next); byte++) {
		next[byte] = to;
		to += sizes[byte];
	}
	for (size_t i = 0; i < count; i++)
		*next[byte_at(&from[i], place)]++ = from[i];
}

static bool is_before(const struct sort_key *a, const struct sort_key *b)
{
	return a->major != b->major ? a->major < b->major : a->minor < b->minor;
}

static void insert_each(struct sort_key *keys, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct sort_key key = keys[i], *at = &keys[i];

		for (; at > keys && is_before(&key, at - 1); at--)
			*at = at[-1];
		*at = key;
	}
}

void sort_keys(struct sort_key *keys, size_t count)
{
	struct sort_key differing = {}, *sorted = keys, *spare;

	if (count < FEWEST_FOR_PASSES) {
		insert_each(keys, count);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		differing.minor |= keys[i].minor ^ keys->minor;
		differing.major |= keys[i].major ^ keys->major;
	}

	spare = xreallocarray(NULL, count, sizeof(*spare));
	for (size_t rank = 0; rank < KEY_BYTES; rank++) {
		struct sort_key *to = sorted == keys ? spare : keys;

		if (!byte_at(&differing, place_of(rank)))
			continue;
		distribute(to, sorted, count, place_of(rank));
		sorted = to;
	}
	if (sorted != keys)
		memcpy(keys, sorted, count * sizeof(*keys));
	free(spare);
}
