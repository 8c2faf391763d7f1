// SPDX-License-Identifier: GPL-2.0
/*
 * A radix sort, with a pass for each byte in which the keys differ.  The recorder
 * sorts every sample, and qsort() would cost it three times as much.
 */
#include <endian.h>
#include <string.h>

#include "lib/sort.h"
#include "lib/util.h"

#define MINOR_BYTES sizeof(uint64_t)
#define KEY_BYTES (MINOR_BYTES + sizeof(uint32_t))

/* Where a key has the byte of that rank, counted from the least significant. */
static size_t byte_position(size_t rank)
{
	if (BYTE_ORDER == LITTLE_ENDIAN)
		return rank;
	return (rank < MINOR_BYTES ? MINOR_BYTES : MINOR_BYTES + KEY_BYTES) -
	       1 - rank;
}

static uint8_t byte_at(const struct sort_key *key, size_t position)
{
	return ((const uint8_t *)key)[position];
}

static void distribute(struct sort_key *to, const struct sort_key *from,
		       size_t count, size_t position)
{
	size_t sizes[UINT8_MAX + 1] = {};
	struct sort_key *next[UINT8_MAX + 1];

	for (size_t i = 0; i < count; i++)
		sizes[byte_at(&from[i], position)]++;
	for (size_t byte = 0; byte < ARRAY_SIZE(next); byte++) {
		next[byte] = to;
		to += sizes[byte];
	}
	for (size_t i = 0; i < count; i++)
		*next[byte_at(&from[i], position)]++ = from[i];
}

void sort_keys(struct sort_key *keys, size_t count)
{
	struct sort_key differing = {}, *sorted = keys, *spare;

	if (count < 2)
		return;
	for (size_t i = 1; i < count; i++) {
		differing.minor |= keys[i].minor ^ keys->minor;
		differing.major |= keys[i].major ^ keys->major;
	}

	spare = xreallocarray(NULL, count, sizeof(*spare));
	for (size_t rank = 0; rank < KEY_BYTES; rank++) {
		struct sort_key *to = sorted == keys ? spare : keys;

		if (!byte_at(&differing, byte_position(rank)))
			continue;
		distribute(to, sorted, count, byte_position(rank));
		sorted = to;
	}
	if (sorted != keys)
		memcpy(keys, sorted, count * sizeof(*keys));
	free(spare);
}
