// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/symbols/kmap.h"
#include "lib/symbols/symtab.h"

/* A watched program writes its own files, and must not fill our memory. */
#define NAMES_LIMIT (1U << 30)

void symtab_add(struct symtab *table, const char *name, uint64_t start,
		uint64_t size, uint32_t rank)
{
	size_t length = strnlen(name, SYMBOL_NAME_LIMIT - 1) + 1;

	if (!size || !*name || length > NAMES_LIMIT - table->names_size)
		return;
	if (table->names_room - table->names_size < length) {
		table->names_room = 2 * table->names_size + length;
		table->names =
			xreallocarray(table->names, table->names_room, 1);
	}
	*ARRAY_APPEND(table->symbols, table->nr_symbols) = (struct symbol){
		.start = start,
		.size = size < UINT32_MAX ? size : UINT32_MAX,
		.name = table->names_size,
		.rank = rank,
	};
	memcpy(table->names + table->names_size, name, length - 1);
	table->names_size += length;
	table->names[table->names_size - 1] = '\0';
}

void symtab_sort(struct symtab *table)
{
	size_t count = table->nr_symbols, kept = 0;
	struct sort_key *keys = xreallocarray(NULL, count, sizeof(*keys));
	struct symbol *unsorted = xreallocarray(NULL, count, sizeof(*unsorted));

	for (size_t i = 0; i < count; i++) {
		unsorted[i] = table->symbols[i];
		keys[i] = (struct sort_key){ unsorted[i].start, 0, i };
	}
	sort_keys(keys, count);
	for (size_t i = 0; i < count;) {
		const struct symbol *next = &unsorted[keys[i].id];
		struct symbol *last = kept ? &table->symbols[kept - 1] : NULL;

		while (++i < count && keys[i].minor == next->start)
			if (unsorted[keys[i].id].rank > next->rank)
				next = &unsorted[keys[i].id];
		if (last && next->start - last->start < last->size) {
			if (last->rank >= SYMBOL_RANK_SIZED &&
			    last->rank >= next->rank)
				continue;
			last->size = next->start - last->start;
		}
		table->symbols[kept++] = *next;
	}
	table->nr_symbols = kept;
	free(unsorted);
	free(keys);
}

size_t offsets_below(struct offsets offsets, uint64_t limit)
{
	size_t low = 0, high = offsets.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (offsets.values[middle] < limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int compare_offset(const void *key, const void *element)
{
	const struct symbol *symbol = element;
	uint64_t offset = *(const uint64_t *)key;

	if (offset < symbol->start)
		return -1;
	return offset - symbol->start >= symbol->size;
}

const struct symbol *symtab_lookup(const struct symtab *table, uint64_t offset)
{
	if (!table->nr_symbols)
		return NULL;
	return bsearch(&offset, table->symbols, table->nr_symbols,
		       sizeof(*table->symbols), compare_offset);
}

void symtab_free(struct symtab *table)
{
	free(table->symbols);
	free(table->names);
	*table = (struct symtab){};
}

void symtab_read_kmap(struct symtab *table, const struct kmap *map)
{
	for (size_t i = 0; i < map->nr_symbols; i++) {
		const struct kmap_symbol *symbol = &map->symbols[i];
		uint64_t end;

		if (!symbol->module && symbol->address != map->etext &&
		    kmap_lookup(map, symbol->address, &end) == symbol)
			symtab_add(table, symbol->name,
				   symbol->address - map->stext,
				   end - symbol->address, 0);
	}
	symtab_sort(table);
}
