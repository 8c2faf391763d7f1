// SPDX-License-Identifier: GPL-2.0
/*
 * A file from "readprof --save", with its profile, map, status and hot list, as
 * far as the printed table; or else a bare copy of /proc/profile.
 */
// links: readprof
// options: -fork=1 -close_fd_mask=3 -max_len=4096
#include <string.h>

#include "readprof/readprof.h"
#include "refusal.h"

static void check_bare_profile(char *data, size_t size)
{
	char *error = NULL;
	struct bins *bins =
		bins_parse(data, size, "input", BINS_ORDER_DETECT, &error);

	assert(!bins != !error);
	assert(!bins || (bins->nr_bins + 1) * sizeof(uint32_t) == size);
	assert(!bins || __builtin_popcount(bins->step) == 1);
	bins_free(bins);
	free(error);
}

static void check_table(struct input *input, const struct options *options)
{
	struct table table = {};
	uint64_t sum = 0;

	if (options->legacy)
		rows_sum_legacy(&table, input, options);
	else
		rows_sum(&table, input, options);
	for (size_t i = 0; i < table.nr_rows; i++)
		sum += table.rows[i].count;
	assert(options->legacy || sum == table.in_text + table.in_modules);

	if (options->sort)
		rows_sort(&table);
	print_table(&table, input, options);
	advise(&table, input);
	free(table.rows);
}

static void check_snapshot(const char *data, size_t size)
{
	/* What follows the last section is not read, so it chooses options. */
	unsigned int choice = (unsigned char)data[size - 1];
	const struct options options = {
		.all = choice & 1,
		.counters = choice & 2,
		.histbin = choice & 4,
		.legacy = choice & 8,
		.sort = choice & 16,
		.verbose = choice & 32,
	};
	struct input input = {};
	char *mismatch;

	if (setjmp(refused))
		return;
	snapshot_parse(&input, data, size, "input");
	mismatch = bins_check_map(input.bins, input.map);
	if (options.legacy || !mismatch)
		check_table(&input, &options);
	free(mismatch);
	bins_free(input.bins);
	kmap_free(input.map);
	free(input.status);
	free(input.top);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *copy = memcpy(xcalloc(size + 1, 1), data, size);

	if (snapshot_detect(copy))
		check_snapshot(copy, size);
	check_bare_profile(copy, size);
	return 0;
}
