/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one mapping, by offset.  A zeroed table is empty. */
#ifndef NMIPROF_LIB_SYMBOLS_SYMTAB_H
#define NMIPROF_LIB_SYMBOLS_SYMTAB_H

#include <stdio.h>

#include "lib/symbols/image.h"

struct kmap;

struct symbol {
	uint64_t start; /* an offset, as in struct location */
	uint32_t size;
	uint32_t name; /* see symbol_name() */
	uint32_t rank; /* of two that overlap, the higher stays */
};

/* A symbol of a lower rank has no size of its own, and ends at the next. */
#define SYMBOL_RANK_SIZED 256

struct symtab {
	struct symbol *symbols; /* by offset; none overlap */
	size_t nr_symbols;
	char *names;
	size_t names_size, names_room;
};

/* From symtab, dynsym, the debug file, MiniDebugInfo and the PLT. */
void symtab_read_image(struct symtab *table, const struct image *image);

/* The kernel's own functions, as offsets from _stext. */
void symtab_read_kmap(struct symtab *table, const struct kmap *map);

/*
 * Adds the lines of a perf-PID.map, from where @file stands.  Unless the file
 * is @complete, a last line with no newline is left for the next call.
 */
void symtab_read_jit(struct symtab *table, FILE *file, bool complete);

void symtab_free(struct symtab *table);

/* NULL if no function covers @offset. */
const struct symbol *symtab_lookup(const struct symtab *table, uint64_t offset);

static inline const char *symbol_name(const struct symtab *table,
				      const struct symbol *symbol)
{
	return table->names + symbol->name;
}

/* For those who fill a table: add in any order, then sort before a lookup. */
void symtab_add(struct symtab *table, const char *name, uint64_t start,
		uint64_t size, uint32_t rank);
void symtab_sort(struct symtab *table);

#endif
