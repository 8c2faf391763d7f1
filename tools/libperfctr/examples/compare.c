// SPDX-License-Identifier: GPL-2.0
/*
 * Compares two ways of adding up a matrix.
 *
 *	cc -O2 compare.c $(pkg-config --cflags --libs libperfctr)
 *	./a.out "instructions:u cycles:u cache-misses:u"
 */
#include <inttypes.h>
#include <stdio.h>

#include <perfctr-region.h>

#define SIDE 1024

static int matrix[SIDE][SIDE];

static long by_rows(void)
{
	long sum = 0;

	for (int row = 0; row < SIDE; row++)
		for (int column = 0; column < SIDE; column++)
			sum += matrix[row][column];
	return sum;
}

static long by_columns(void)
{
	long sum = 0;

	for (int column = 0; column < SIDE; column++)
		for (int row = 0; row < SIDE; row++)
			sum += matrix[row][column];
	return sum;
}

static void measure(struct perfctr_region *region, const char *name,
		    long (*function)(void))
{
	long sum;

	perfctr_region_reset(region);
	perfctr_region_start(region);
	sum = function();
	perfctr_region_stop(region);

	printf("%s = %ld\n", name, sum);
	for (unsigned int i = 0; i < perfctr_region_size(region); i++)
		printf("%14" PRIu64 "  %s\n", perfctr_region_count(region, i),
		       perfctr_region_name(region, i));
}

int main(int argc, char **argv)
{
	const char *events = argc > 1 ? argv[1] : "instructions:u cycles:u";
	struct perfctr_region *region = perfctr_region_open(events);

	if (!region) {
		fprintf(stderr, "cannot count: %s\n", perfctr_error());
		return 1;
	}

	for (int i = 0; i < SIDE * SIDE; i++)
		matrix[i / SIDE][i % SIDE] = i % 3;
	measure(region, "by_rows", by_rows);
	measure(region, "by_columns", by_columns);

	perfctr_region_close(region);
	return 0;
}
