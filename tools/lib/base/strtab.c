// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/strtab.h"
#include "lib/base/util.h"

uint32_t strtab_add(struct strtab *table, const char *text)
{
	uint32_t hash = hash_finish(hash_string(0, text));

	index_for_each(&table->index, hash, slot)
		if (!strcmp(table->strings[slot->id], text))
			return slot->id;
	index_add(&table->index, hash, table->nr_strings);
	*ARRAY_APPEND(table->strings, table->nr_strings) = xstrdup(text);
	return table->nr_strings - 1;
}

const char *strtab_intern(struct strtab *table, const char *text)
{
	uint32_t id = strtab_add(table, text);

	return table->strings[id];
}

void strtab_free(struct strtab *table)
{
	for (uint32_t i = 0; i < table->nr_strings; i++)
		free(table->strings[i]);
	free(table->strings);
	index_free(&table->index);
	*table = (struct strtab){};
}
