/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel's symbols, from System.map, /proc/kallsyms or the output of nm.
 * The file may be gzipped or unsorted, and have CRLF line ends.
 */
#ifndef NMIPROF_LIB_SYMBOLS_KMAP_H
#define NMIPROF_LIB_SYMBOLS_KMAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KALLSYMS_PATH "/proc/kallsyms"

struct kmap_symbol {
	uint64_t address;
	const char *name;
	const char *module; /* without brackets; NULL for the kernel's own */
	char type; /* nm's letter */
};

struct kmap {
	/* By address; those at one address keep the order of the file. */
	struct kmap_symbol *symbols;
	size_t nr_symbols;
	uint64_t stext; /* never 0 */
	uint64_t etext; /* 0 if the map has none */
	char *text; /* holds the names */
};

/*
 * Returns NULL and a message in *@error, for the caller to print and free, if
 * the file is unreadable, malformed, a stub, zeroed or without _stext.
 */
struct kmap *kmap_load(const char *path, char **error);

/* The same for @size bytes and a NUL on the heap, which the map takes over. */
struct kmap *kmap_parse(char *text, size_t size, const char *name,
			char **error);

void kmap_free(struct kmap *map);

/* Whether it is @name, such as _stext.  Some architectures add an underscore. */
bool kmap_is_landmark(const struct kmap_symbol *symbol, const char *name);

static inline bool kmap_is_text(const struct kmap_symbol *symbol)
{
	char type = symbol->type;

	return type == 'T' || type == 't' || type == 'W' || type == 'w';
}

/*
 * The function that holds @address, or NULL.  Maps have no sizes, so a function
 * ends at the next symbol, whose address goes to *@end unless that is NULL.
 * The last symbol of the kernel or of a module ends with its page.
 */
const struct kmap_symbol *kmap_lookup(const struct kmap *map, uint64_t address,
				      uint64_t *end);

/* The index of the first symbol above @address; nr_symbols if there is none. */
size_t kmap_first_above(const struct kmap *map, uint64_t address);

/*
 * Of the names at one address, which end at index @last, the one to show: the
 * last function that is not a section's label.  NULL if none is in the text.
 */
const struct kmap_symbol *kmap_best_alias(const struct kmap *map, size_t last);

/* The kernel's own symbol of this name, or NULL.  A linear search. */
const struct kmap_symbol *kmap_find(const struct kmap *map, const char *name);

#endif
