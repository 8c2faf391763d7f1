/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one mapping, by offset.  A zeroed table is empty. */
#ifndef NMIPROF_LIB_SYMBOLS_SYMTAB_H
#define NMIPROF_LIB_SYMBOLS_SYMTAB_H

#include <string.h>

#include "lib/base/alloc.h"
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

#define SYMBOL_NAMELESS "0x"

/* A longer name is cut. */
#define SYMBOL_NAME_LIMIT (32 << 10)

struct symtab {
	struct symbol *symbols; /* by offset; none overlap */
	size_t nr_symbols;
	char *names;
	size_t names_size, names_room;
	bool stripped; /* its image has no list of all its functions */
	bool partial; /* see symtab_read_for() */
};

/* In order. */
struct offsets {
	const uint64_t *values;
	size_t count;
};

size_t offsets_below(struct offsets offsets, uint64_t limit);

/*
 * From symtab, dynsym, the debug file, MiniDebugInfo, Go's table and the PLT.
 * What only .eh_frame delimits is SYMBOL_NAMELESS; see symbol_label().
 */
void symtab_read_image(struct symtab *table, const struct image *image);

/* The same, but of a huge table it keeps only what names @wanted: "partial". */
void symtab_read_for(struct symtab *table, const struct image *image,
		     struct offsets wanted);

/* Why an offset may have no name in a table of an image. */
static inline const char *symtab_lack(const struct symtab *table)
{
	return table->stripped ? PROBLEM_STRIPPED : PROBLEM_GAPS;
}

/* The kernel's own functions, as offsets from _stext. */
void symtab_read_kmap(struct symtab *table, const struct kmap *map);

void symtab_free(struct symtab *table);

/* NULL if no function covers @offset. */
const struct symbol *symtab_lookup(const struct symtab *table, uint64_t offset);

static inline const char *symbol_name(const struct symtab *table,
				      const struct symbol *symbol)
{
	return table->names + symbol->name;
}

static inline bool symbol_has_name(const struct symtab *table,
				   const struct symbol *symbol)
{
	return strcmp(symbol_name(table, symbol), SYMBOL_NAMELESS) != 0;
}

/* Its name, or else its offset.  Few of those are wanted, so they are not kept. */
static inline const char *symbol_label(const struct symtab *table,
				       const struct symbol *symbol,
				       char buffer[LOCATION_NAME_SIZE])
{
	return symbol_has_name(table, symbol) ?
		       symbol_name(table, symbol) :
		       nameless_function(buffer, symbol->start);
}

static inline size_t symtab_size(const struct symtab *table)
{
	return table->names_room + table->nr_symbols * sizeof(struct symbol);
}

/* For those who fill a table: add in any order, then sort before a lookup. */
void symtab_add(struct symtab *table, const char *name, uint64_t start,
		uint64_t size, uint32_t rank);
void symtab_append(struct symtab *table, const struct symtab *more);
void symtab_sort(struct symtab *table);

/*
 * Takes a whole table of @names, which ends with a NUL.  Returns the copy, which
 * lasts until more are added; or NULL if it, or one of them, is too long.
 */
char *symtab_add_names(struct symtab *table, const char *names, size_t size);

/* As symtab_add(), for a @name in that copy. */
static inline void symtab_add_named(struct symtab *table, const char *name,
				    uint64_t start, uint64_t size,
				    uint32_t rank)
{
	if (!size || !*name)
		return;
	*ARRAY_EXTEND(table->symbols, table->nr_symbols, 1) = (struct symbol){
		.start = start,
		.size = size < UINT32_MAX ? size : UINT32_MAX,
		.name = name - table->names,
		.rank = rank,
	};
}

#endif
