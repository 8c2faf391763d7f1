// SPDX-License-Identifier: GPL-2.0
/* Symbol tables, and those that come from text: kernel maps and JIT maps. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "lib/base/util.h"
#include "lib/symbols/kmap.h"
#include "lib/symbols/symtab.h"

/* A watched program writes its own files, and must not fill our memory. */
#define NAMES_LIMIT (1U << 30)
#define JIT_MAP_LIMIT (256L << 20)
#define JIT_LINE_LIMIT (32 << 10)

void symtab_add(struct symtab *table, const char *name, uint64_t start,
		uint64_t size, uint32_t rank)
{
	size_t length = strlen(name) + 1;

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
	memcpy(table->names + table->names_size, name, length);
	table->names_size += length;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	if (a->rank != b->rank)
		return COMPARE(b->rank, a->rank);
	return COMPARE(a->name, b->name);
}

void symtab_sort(struct symtab *table)
{
	struct symbol *last = table->symbols;

	if (!table->nr_symbols)
		return;
	qsort(table->symbols, table->nr_symbols, sizeof(*last),
	      compare_symbols);
	for (size_t i = 1; i < table->nr_symbols; i++) {
		const struct symbol *next = &table->symbols[i];
		uint64_t gap = next->start - last->start;

		if (gap < last->size) {
			if (!gap || (last->rank >= SYMBOL_RANK_SIZED &&
				     last->rank >= next->rank))
				continue;
			last->size = gap;
		}
		*++last = *next;
	}
	table->nr_symbols = last - table->symbols + 1;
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

/* A hexadecimal number and the blanks after it. */
static bool take_hex(char **text, uint64_t *value)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, text, 16);
	if (errno || !isblank((unsigned char)**text))
		return false;
	*text += strspn(*text, " \t");
	return true;
}

/* "START SIZE NAME".  Code is replaced, so a later line outranks an earlier. */
static void read_jit_line(struct symtab *table, char *line, long position)
{
	uint64_t start, size;

	line[strcspn(line, "\r\n")] = '\0';
	line += strspn(line, " \t\xef\xbb\xbf");
	if (take_hex(&line, &start) && take_hex(&line, &size))
		symtab_add(table, line, start, size,
			   SYMBOL_RANK_SIZED + position);
}

void symtab_read_jit(struct symtab *table, FILE *file, bool complete)
{
	size_t known = table->nr_symbols;
	long position = ftell(file);
	char line[JIT_LINE_LIMIT];
	size_t length = 0;
	long next = position;
	int c;

	clearerr(file);
	while (next++ < JIT_MAP_LIMIT && (c = getc_unlocked(file)) != EOF) {
		if (length < sizeof(line) - 1)
			line[length++] = c;
		if (c != '\n')
			continue;
		line[length] = '\0';
		read_jit_line(table, line, position);
		position = next;
		length = 0;
	}
	line[length] = '\0';
	if (complete)
		read_jit_line(table, line, position);
	else if (length < sizeof(line) - 1)
		fseek(file, position, SEEK_SET);
	if (table->nr_symbols != known)
		symtab_sort(table);
}
