// SPDX-License-Identifier: GPL-2.0
/*
 * thirds MS: spends 60%, 30% and 10% of MS milliseconds in three functions.
 * Two thirds of the time in burn_sixty() comes through from_left().
 *
 * With ONLY_BURNERS this is a library, and with ONLY_MAIN the program for it.
 */
#include <stdlib.h>

#include "burn.h"

#define TURNS_A_PERCENT 1250UL

#ifdef ONLY_MAIN
#undef DEFINE_BURNER
#define DEFINE_BURNER DECLARE_BURNER
#endif

DEFINE_BURNER(burn_sixty);
DEFINE_BURNER(burn_thirty);
DEFINE_BURNER(burn_ten);

#ifndef ONLY_BURNERS
static KEEP_APART void from_left(void)
{
	burn_sixty(40 * TURNS_A_PERCENT);
}

static KEEP_APART void from_right(void)
{
	burn_sixty(20 * TURNS_A_PERCENT);
}

int main(int argc, char **argv)
{
	long end = cpu_ms() + (argc > 1 ? strtol(argv[1], NULL, 10) : 1000);

	while (cpu_ms() < end) {
		from_left();
		burn_thirty(30 * TURNS_A_PERCENT);
		from_right();
		burn_ten(10 * TURNS_A_PERCENT);
	}
	return 0;
}
#endif
