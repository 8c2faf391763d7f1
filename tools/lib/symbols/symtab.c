// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/symbols/kmap.h"
#include "lib/symbols/symtab.h"

/* A watched program writes its own files, and must not fill our memory. */
#define NAMES_LIMIT (1U << 30)

/* Where @size more bytes of names go, or NULL. */
static char *extend_names(struct symtab *table, size_t size)
{
	if (size > NAMES_LIMIT - table->names_size)
		return NULL;
	if (table->names_room - table->names_size < size) {
		table->names_room =
			table->names_size + table->names_size / 2 + size;
		table->names =
			xreallocarray(table->names, table->names_room, 1);
	}
	table->names_size += size;
	return table->names + table->names_size - size;
}

void symtab_add(struct symtab *table, const char *name, uint64_t start,
		uint64_t size, uint32_t rank)
{
	size_t length = strnlen(name, SYMBOL_NAME_LIMIT - 1);
	char *copy = size && length ? extend_names(table, length + 1) : NULL;

	if (!copy)
		return;
	*(char *)mempcpy(copy, name, length) = '\0';
	symtab_add_named(table, copy, start, size, rank);
}

char *symtab_add_names(struct symtab *table, const char *names, size_t size)
{
	char *copy;

	for (const char *at = names; names + size - at > SYMBOL_NAME_LIMIT;
	     at++) {
		at = memrchr(at, '\0', SYMBOL_NAME_LIMIT);
		if (!at)
			return NULL;
	}
	copy = extend_names(table, size);
	return copy ? memcpy(copy, names, size) : NULL;
}

void symtab_append(struct symtab *table, const struct symtab *more)
{
	const char *names =
		more->nr_symbols ?
			symtab_add_names(table, more->names, more->names_size) :
			NULL;

	for (size_t i = 0; names && i < more->nr_symbols; i++) {
		const struct symbol *symbol = &more->symbols[i];

		symtab_add_named(table, names + symbol->name, symbol->start,
				 symbol->size, symbol->rank);
	}
}

/* The symbols in order, to be freed.  Those that already are need no sorting. */
static struct symbol *in_order(const struct symbol *symbols, size_t count)
{
	struct symbol *sorted = xreallocarray(NULL, count, sizeof(*sorted));
	struct symbol *out = sorted + count;
	size_t leading = 1, rest;
	struct sort_key *keys;

	while (leading < count &&
	       symbols[leading - 1].start <= symbols[leading].start)
		leading++;
	rest = count - leading;
	keys = xreallocarray(NULL, rest + 1, sizeof(*keys));
	for (size_t i = 0; i < rest; i++)
		keys[i] = (struct sort_key){ symbols[leading + i].start, 0,
					     leading + i };
	sort_keys(keys, rest);

	while (rest) {
		if (leading &&
		    symbols[leading - 1].start > keys[rest - 1].minor)
			*--out = symbols[--leading];
		else
			*--out = symbols[keys[--rest].id];
	}
	memcpy(sorted, symbols, leading * sizeof(*sorted));
	free(keys);
	return sorted;
}

void symtab_sort(struct symtab *table)
{
	struct symbol *sorted, *end, *last = NULL;

	if (!table->nr_symbols)
		return;
	sorted = in_order(table->symbols, table->nr_symbols);
	end = sorted + table->nr_symbols;
	for (const struct symbol *at = sorted; at < end;) {
		const struct symbol *next = at;

		while (++at < end && at->start == next->start)
			if (at->rank > next->rank)
				next = at;
		if (last && next->start - last->start < last->size) {
			if (last->rank >= SYMBOL_RANK_SIZED &&
			    last->rank >= next->rank)
				continue;
			last->size = next->start - last->start;
		}
		last = last ? last + 1 : table->symbols;
		*last = *next;
	}
	table->nr_symbols = last + 1 - table->symbols;
	free(sorted);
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
