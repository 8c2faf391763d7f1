/* SPDX-License-Identifier: GPL-2.0 */
/* What must hold of a symbol table, whatever it was read from. */
#ifndef NMIPROF_TEST_FUZZ_SYMTAB_H
#define NMIPROF_TEST_FUZZ_SYMTAB_H

#include <assert.h>
#include <stdlib.h>

#include "fuzz.h"
#include "lib/symbols/symtab.h"

static inline void check_and_free(struct symtab *table)
{
	for (size_t i = 0; i < table->nr_symbols; i++) {
		const struct symbol *symbol = &table->symbols[i];

		assert(symbol->size && *symbol_name(table, symbol));
		assert(!i ||
		       symbol->start - symbol[-1].start >= symbol[-1].size);
		assert(symtab_lookup(table, symbol->start) == symbol);
	}
	symtab_free(table);
}

#endif
