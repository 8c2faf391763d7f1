// SPDX-License-Identifier: GPL-2.0
/* kmap-lookup MAP ADDRESS...: names addresses. */
#include <inttypes.h>
#include <stdio.h>

#include "lib/symbols/kmap.h"
#include "lib/base/util.h"

int main(int argc, char **argv)
{
	struct kmap *map;
	char *error;

	if (argc < 2)
		die("usage: kmap-lookup MAP ADDRESS...");
	map = kmap_load(argv[1], &error);
	if (!map)
		die("%s", error);

	for (int i = 2; i < argc; i++) {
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
