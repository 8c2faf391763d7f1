// SPDX-License-Identifier: GPL-2.0
/* readprofile's layouts, and the sorted one. */
#include <inttypes.h>
#include <stdio.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "readprof/readprof.h"

struct printer {
	const struct options *options;
	const struct bins *bins;
	uint64_t stext;
	uint64_t samples;
};

/* A function of a module has no known address or size, so those stay blank. */
static void print_module_line(const struct printer *printer,
			      const struct row *row)
{
	char *name = xasprintf("%s %s", escape(row->name), escape(row->module));

	if (printer->options->verbose)
		printf("%16s %-40s %6" PRIu64 "\n", "-", name, row->count);
	else
		printf("%6" PRIu64 " %s\n", row->count, name);
	free(name);
}

static void print_plain_line(const struct printer *printer,
			     const struct row *row, double load)
{
	if (printer->options->verbose)
		printf("%016" PRIx64 " %-40s %6" PRIu64 " %8.4f\n",
		       row->address, escape(row->name), row->count, load);
	else
		printf("%6" PRIu64 " %-40s %8.4f\n", row->count,
		       escape(row->name), load);
}

static void print_sorted_line(const struct printer *printer,
			      const struct row *row)
{
	double share = (double)row->count / (double)(printer->samples ?: 1);

	printf("%8" PRIu64 " %6.2f%% ", row->count, 100 * share);
	if (printer->options->verbose && row->address)
		printf("%016" PRIx64 " ", row->address);
	else if (printer->options->verbose)
		printf("%16s ", "-");
	fputs_escaped(row->name, stdout);
	if (row->module)
		printf(" %s", escape(row->module));
	putchar('\n');
}

static uint64_t bin_address(const struct printer *printer, size_t bin)
{
	return printer->stext + (uint64_t)bin * printer->bins->step;
}

static void print_counters(const struct printer *printer, const struct row *row)
{
	for (size_t bin = row->first_counter; bin < row->end_bin; bin++) {
		uint64_t address = bin_address(printer, bin);

		printf("\t%#" PRIx64 "\t%s+%#" PRIx64 "\t%u\n", address,
		       escape(row->name), address - row->address,
		       printer->bins->counts[bin]);
	}
}

static void print_histbin(const struct printer *printer, const struct row *row)
{
	bool headed = false;

	if (row->module)
		printf("%s %s:\n", escape(row->name), escape(row->module));
	for (size_t bin = row->first_bin; bin < row->end_bin; bin++) {
		uint32_t count = printer->bins->counts[bin];

		if (!count && !printer->options->all)
			continue;
		if (!headed)
			printf("%s:\n", escape(row->name));
		headed = true;
		printf("\t%" PRIx64 "\t%u\n", bin_address(printer, bin), count);
	}
	if (row->count || printer->options->verbose)
		printf("  total\t\t\t\t%" PRIu64 "\n", row->count);
}

static void print_symbol(const struct printer *printer, const struct row *row)
{
	if (!row->size && !row->module)
		return;

	if (printer->options->sort)
		print_sorted_line(printer, row);
	else if (row->module)
		print_module_line(printer, row);
	else
		print_plain_line(printer, row,
				 (double)row->count / (double)row->size);
	if (printer->options->counters)
		print_counters(printer, row);
}

static void print_trailer(const struct printer *printer,
			  const struct table *table)
{
	struct row unknown = { .name = "*unknown*", .count = table->unknown };
	struct row total = { .name = "total" };

	if (printer->options->sort) {
		total.count = printer->samples;
		if (unknown.count)
			print_sorted_line(printer, &unknown);
		print_sorted_line(printer, &total);
		return;
	}

	total.count = table->in_text + table->in_modules;
	printf("%6" PRIu64 " %s\n", unknown.count, unknown.name);
	print_plain_line(printer, &total,
			 (double)table->in_text / (double)table->text_size);
}

void print_table(const struct table *table, const struct input *input,
		 const struct options *options)
{
	const struct printer printer = {
		.options = options,
		.bins = input->bins,
		.stext = input->map->stext,
		.samples = table->in_text + table->in_modules + table->unknown,
	};

	for (size_t i = 0; i < table->nr_rows; i++) {
		if (options->histbin)
			print_histbin(&printer, &table->rows[i]);
		else
			print_symbol(&printer, &table->rows[i]);
	}
	print_trailer(&printer, table);
}
