// SPDX-License-Identifier: GPL-2.0
/* Spends its time in hot_loop(), under middle() and main(), on any CPU. */

#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

static KEEP_APART void hot_loop(unsigned long turns)
{
	/* A call, so that every compiler gives this function a frame. */
	getppid();
#pragma GCC unroll 1
	while (turns--)
		__asm__ volatile("");
}

static KEEP_APART void middle(unsigned long turns)
{
	hot_loop(turns);
}

int main(int argc, char **argv)
{
	middle(argc > 1 ? strtoul(argv[1], NULL, 10) : 100000000);
	return 0;
}
