// SPDX-License-Identifier: GPL-2.0
/*
 * A radix sort, with a pass for each byte in which the keys differ.  The recorder
 * sorts every sample, and qsort() would cost it three times as much.
 */
#include <string.h>

#include "lib/base/sort.h"
#include "lib/base/util.h"

#define MINOR_BYTES sizeof(uint64_t)
#define KEY_BYTES (MINOR_BYTES + sizeof(uint32_t))

/* @rank counts from the least significant byte. */
static uint8_t byte_at(const struct sort_key *key, size_t rank)
{
	return (rank < MINOR_BYTES ? key->minor : key->major) >>
	       8 * (rank % MINOR_BYTES);
}

static void distribute(struct sort_key *to, const struct sort_key *from,
		       size_t count, size_t rank)
{
	size_t sizes[UINT8_MAX + 1] = {};
	struct sort_key *next[UINT8_MAX + 1];

	for (size_t i = 0; i < count; i++)
		sizes[byte_at(&from[i], rank)]++;
	for (size_t byte = 0; byte < ARRAY_SIZE(next); byte++) {
		next[byte] = to;
		to += sizes[byte];
	}
	for (size_t i = 0; i < count; i++)
		*next[byte_at(&from[i], rank)]++ = from[i];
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

		if (!byte_at(&differing, rank))
			continue;
		distribute(to, sorted, count, rank);
		sorted = to;
	}
	if (sorted != keys)
		memcpy(keys, sorted, count * sizeof(*keys));
	free(spare);
}
