// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/index.h"
#include "lib/base/util.h"

#define FIRST_SIZE 64

uint64_t hash_string(uint64_t hash, const char *text)
{
	size_t length = strlen(text);
	uint64_t word;

	for (; length >= sizeof(word); length -= sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		hash = hash_word(hash, word);
		text += sizeof(word);
	}
	for (word = 0; length; length--)
		word = word << 8 | (unsigned char)*text++;
	return hash_word(hash, word);
}

static void place(struct index *index, struct index_slot slot)
{
	uint32_t position = slot.hash & index->mask;

	while (index->slots[position].hash)
		position = (position + 1) & index->mask;
	index->slots[position] = slot;
}

static void grow(struct index *index)
{
	struct index_slot *old = index->slots;
	size_t old_size = old ? (size_t)index->mask + 1 : 0;
	size_t size = old ? 2 * old_size : FIRST_SIZE;

	if (old_size > INT32_MAX)
		die("a table has outgrown its index");
	index->slots = xcalloc(size, sizeof(*old));
	index->mask = size - 1;
	for (size_t i = 0; i < old_size; i++)
		if (old[i].hash)
			place(index, old[i]);
	free(old);
}

void index_add(struct index *index, uint32_t hash, uint32_t id)
{
	if (index->used >= index->mask - index->mask / 4)
		grow(index);
	place(index, (struct index_slot){ hash, id });
	index->used++;
}

void index_clear(struct index *index)
{
	if (index->used)
		memset(index->slots, 0,
		       ((size_t)index->mask + 1) * sizeof(*index->slots));
	index->used = 0;
}

void index_free(struct index *index)
{
	free(index->slots);
	*index = (struct index){};
}
