// SPDX-License-Identifier: GPL-2.0
/*
 * hotline HOT_ROUNDS STEADY_ROUNDS: nearly all the time of hot() is in one
 * instruction, of an inlined function.  Tests find lines by their comments.
 */
#include <stdlib.h>

#define __apart __attribute__((noinline))

static char page[4096];
static volatile unsigned long sink;

static __always_inline void wipe(char *at, size_t size)
{
#if defined(__x86_64__) || defined(__i386__)
	asm volatile("rep stosb" : "+D"(at), "+c"(size) : "a"(0)); /* HOT */
#else
	while (size--)
		((volatile char *)at)[size] = 0;
#endif
}

static __apart void hot(long rounds)
{
	while (rounds--) {
		wipe(page, sizeof(page)); /* CALL */
		sink += '\n'; /* COOL */
	}
}

static __apart void steady(long rounds)
{
	for (long i = 0; i < rounds * 1000; i++)
		sink++;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return EXIT_FAILURE;
	hot(strtol(argv[1], NULL, 10));
	steady(strtol(argv[2], NULL, 10));
	return EXIT_SUCCESS;
}
