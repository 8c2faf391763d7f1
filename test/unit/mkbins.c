// SPDX-License-Identifier: GPL-2.0
/*
 * mkbins [-s] STEP NR_BINS: writes a /proc/profile that holds the lines
 * "BIN COUNT" of standard input.  With -s, in the other byte order.
 */
#include <byteswap.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/util.h"

int main(int argc, char **argv)
{
	bool swap = argc > 1 && !strcmp(argv[1], "-s");
	char line[64], *count;
	uint32_t *words;
	size_t nr_bins;

	if (argc != 3 + swap)
		die("usage: mkbins [-s] STEP NR_BINS");
	nr_bins = parse_option_number("NR_BINS", argv[2 + swap], 0, UINT32_MAX);
	words = xcalloc(nr_bins + 1, sizeof(*words));
	words[0] = parse_option_number("STEP", argv[1 + swap], 0, UINT32_MAX);

	while (fgets(line, sizeof(line), stdin)) {
		size_t bin = strtoul(line, &count, 10);

		if (bin >= nr_bins)
			die("no bin %zu", bin);
		words[bin + 1] += strtoul(count, NULL, 10);
	}
	for (size_t i = 0; swap && i <= nr_bins; i++)
		words[i] = bswap_32(words[i]);
	fwrite(words, sizeof(*words), nr_bins + 1, stdout);
	free(words);
	return 0;
}
