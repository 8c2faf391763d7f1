/* SPDX-License-Identifier: GPL-2.0 */
/* Work of a known amount, for the programs that get recorded. */
#ifndef NMIPROF_TEST_BURN_H
#define NMIPROF_TEST_BURN_H

#include <time.h>

/* The same instructions in every caller, so that shares go by @turns. */
static inline __attribute__((always_inline)) void burn(unsigned long turns)
{
	/* In memory, so that even a leaf has a frame to find its caller by. */
	volatile unsigned long *left = __builtin_alloca(sizeof(*left));

	for (*left = turns; *left; --*left)
		;
}

#ifdef __clang__
#define KEEP_APART __attribute__((noinline))
#else
/* Keeps identical functions apart, and their names free of suffixes. */
#define KEEP_APART __attribute__((noipa))
#endif

#define DECLARE_BURNER(name) void name(unsigned long turns)

/* What "comings plugins" calls in a library. */
void plugin_run(void);

#define DEFINE_BURNER(name)                       \
	DECLARE_BURNER(name);                     \
	KEEP_APART void name(unsigned long turns) \
	{                                         \
		burn(turns);                      \
	}                                         \
	DECLARE_BURNER(name)

static inline long cpu_ms(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

#endif
