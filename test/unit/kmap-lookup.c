// SPDX-License-Identifier: GPL-2.0
/* kmap-lookup MAP STEXT ADDRESS...: names addresses, with _stext at STEXT. */
#include <inttypes.h>
#include <stdio.h>

#include "lib/symbols/kmap.h"
#include "lib/base/util.h"

int main(int argc, char **argv)
{
	struct kmap *map;
	char *error;

	if (argc < 3)
		die("usage: kmap-lookup MAP STEXT ADDRESS...");
	map = kmap_load(argv[1], &error);
	if (!map)
		die("%s", error);
	kmap_rebase(map, strtoull(argv[2], NULL, 16));

	for (int i = 3; i < argc; i++) {
		uint64_t end, address = strtoull(argv[i], NULL, 16);
		const struct kmap_symbol *symbol;

		symbol = kmap_lookup(map, address, &end);
		if (symbol)
			printf("%s %s %" PRIx64 "\n", symbol->name,
			       symbol->module ?: "-", end);
		else
			puts("none");
	}
	kmap_free(map);
	return 0;
}
