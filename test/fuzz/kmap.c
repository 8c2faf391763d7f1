// SPDX-License-Identifier: GPL-2.0
/* A System.map or a copy of kallsyms, as far as a table of symbols. */
#include <string.h>

#include "lib/symbols/kmap.h"
#include "lib/base/util.h"
#include "symtab.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(xcalloc(size + 1, 1), data, size), *error = NULL;
	struct kmap *map = kmap_parse(text, size, "input", &error);
	struct symtab table = {};

	assert(!map != !error);
	free(error);
	if (!map)
		return 0;
	symtab_read_kmap(&table, map);
	check_and_free(&table);
	kmap_free(map);
	return 0;
}
