// SPDX-License-Identifier: GPL-2.0
/* Sums the bins by symbol, truly or as readprofile does. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/util.h"
#include "readprof/readprof.h"

#define BLOCK_BINS 16

/*
 * Most bins are empty, and there are millions.  This finds the next one that is
 * not, a block at a time so that the compiler can use vector instructions.
 */
static size_t next_hit(const struct bins *bins, size_t bin)
{
	for (; bin + BLOCK_BINS <= bins->nr_bins; bin += BLOCK_BINS) {
		uint32_t any = 0;

		for (size_t i = 0; i < BLOCK_BINS; i++)
			any |= bins->counts[bin + i];
		if (any)
			break;
	}
	while (bin < bins->nr_bins && !bins->counts[bin])
		bin++;
	return bin;
}

/* Rows come in order, and *@hit is the first bin with samples not yet taken. */
static uint64_t take_hits(const struct bins *bins, size_t *hit, size_t end_bin)
{
	uint64_t sum = 0;

	for (; *hit < end_bin; *hit = next_hit(bins, *hit + 1))
		sum += bins->counts[*hit];
	return sum;
}

static void add_row(struct table *table, const struct row *row,
		    const struct options *options)
{
	if (row->count || options->all ||
	    (options->histbin && options->verbose))
		*ARRAY_APPEND(table->rows, table->nr_rows) = *row;
}

/* The first bin that starts at or after @offset, short of the last bin. */
static size_t bin_from(const struct bins *bins, uint64_t offset)
{
	uint64_t bin = (offset + bins->step - 1) >> __builtin_ctz(bins->step);

	return MIN(bin, bins->nr_bins - 1);
}

static void sum_text(struct table *table, const struct input *input,
		     const struct options *options)
{
	const struct bins *bins = input->bins;
	const struct kmap *map = input->map;
	size_t i = kmap_first_above(map, map->stext);
	const struct kmap_symbol *open = kmap_best_alias(map, i - 1), *next;
	size_t hit = next_hit(bins, 0);

	for (; open; open = next, i++) {
		struct row row = { .name = open->name,
				   .address = open->address };

		/* _etext is in the map, so this stops before its end. */
		for (next = NULL; map->symbols[i].address < map->etext; i++) {
			if (map->symbols[i + 1].address >
			    map->symbols[i].address)
				next = kmap_best_alias(map, i);
			if (next)
				break;
		}

		row.size = (next ? next->address : map->etext) - row.address;
		row.first_bin = bin_from(bins, row.address - map->stext);
		row.first_counter = row.first_bin;
		row.end_bin =
			bin_from(bins, row.address + row.size - map->stext);
		row.count = take_hits(bins, &hit, row.end_bin);
		table->in_text += row.count;
		add_row(table, &row, options);
	}
	table->text_size = map->etext - map->stext;
}

/* Takes the rows outside the text from "COUNT PERCENT SYMBOL [MODULE]". */
static void sum_modules(struct table *table, char *top)
{
	char *line;

	while ((line = strsep(&top, "\n"))) {
		const char *count = strtok(line, " \t");
		const char *percent = strtok(NULL, " \t");
		struct row row = {};

		row.name = strtok(NULL, " \t");
		row.module = strtok(NULL, " \t");
		if (!percent || !row.name || !parse_u64(count, 10, &row.count))
			continue;

		if (row.module && row.module[0] == '[') {
			*ARRAY_APPEND(table->rows, table->nr_rows) = row;
			table->in_modules += row.count;
		} else if (!strcmp(row.name, "[unknown]")) {
			table->unknown += row.count;
		}
	}
}

void rows_sum(struct table *table, struct input *input,
	      const struct options *options)
{
	uint64_t outside = input->bins->counts[input->bins->nr_bins - 1];

	sum_text(table, input, options);
	sum_modules(table, input->top);

	/* top was read after the bins, so it may have more samples. */
	if (outside > table->in_modules + table->unknown)
		table->unknown = outside - table->in_modules;
}

static bool legacy_skips(const struct kmap_symbol *symbol, uint64_t total)
{
	return (symbol->type == 'A' || symbol->type == '?') &&
	       (!total || !strcmp(symbol->name, "__init_end"));
}

/*
 * readprofile forgets that the step comes before the bins, so each symbol loses
 * its last bin to the next.  It also stops at the first symbol that is not
 * text, and its sums wrap at 32 bits.
 */
void rows_sum_legacy(struct table *table, const struct input *input,
		     const struct options *options)
{
	const struct bins *bins = input->bins;
	const struct kmap *map = input->map;
	const struct kmap_symbol *open = map->symbols, *next;
	size_t cursor = 0, hit = next_hit(bins, 0);

	while (open->address != map->stext || !kmap_is_landmark(open, "_stext"))
		open++;

	for (next = open + 1; next < map->symbols + map->nr_symbols; next++) {
		uint64_t end_word = (next->address - map->stext) / bins->step;
		bool last = kmap_is_landmark(next, "_etext");
		struct row row = { .name = open->name,
				   .address = open->address };

		if (!last && legacy_skips(next, table->in_text))
			continue;
		if (!last && !kmap_is_text(next))
			break;
		if (end_word > bins->nr_bins + 1)
			die("%s", bins_check_map(bins, map) ?:
					  "the map runs past the profile");

		row.size = next->address - open->address;
		row.first_bin = cursor;
		row.first_counter = (open->address - map->stext) / bins->step;
		row.end_bin = end_word ? end_word - 1 : 0;
		row.count = (uint32_t)take_hits(bins, &hit, row.end_bin);
		table->in_text = (uint32_t)(table->in_text + row.count);
		add_row(table, &row, options);

		cursor = row.end_bin;
		open = next;
		if (last)
			break;
	}
	table->text_size = open->address - map->stext;
	table->unknown = bins->counts[bins->nr_bins - 1];
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(b->count, a->count)	?:
		       strcmp(a->name, b->name) ?:
						  COMPARE(a->address, b->address);
}

void rows_sort(struct table *table)
{
	if (table->nr_rows)
		qsort(table->rows, table->nr_rows, sizeof(*table->rows),
		      compare_rows);
}
