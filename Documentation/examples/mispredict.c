// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the large ones out of an array of random bytes.  It branches on each,
 * unless this is built with -DFIXED.
 *
 * Usage: mispredict [ROUNDS]
 */
#include <stdio.h>
#include <stdlib.h>

/* Too long a sequence for a predictor to learn, but it fits in a cache. */
#define SIZE (256 * 1024)
#define LARGE 128

static unsigned char input[SIZE], output[SIZE];

static __attribute__((noinline)) size_t keep_large(void)
{
	size_t kept = 0;

	for (size_t i = 0; i < SIZE; i++) {
#ifdef FIXED
		output[kept] = input[i];
		kept += input[i] >= LARGE;
#else
		if (input[i] >= LARGE)
			output[kept++] = input[i];
#endif
	}
	return kept;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 2000;
	unsigned long sum = 0;
	size_t kept = 0;

	for (size_t i = 0; i < SIZE; i++)
		input[i] = random() % 256;
	while (rounds-- > 0)
		kept = keep_large();

	for (size_t i = 0; i < kept; i++)
		sum += output[i];
	printf("kept %zu bytes, which sum to %lu\n", kept, sum);
	return EXIT_SUCCESS;
}
