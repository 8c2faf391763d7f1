/* SPDX-License-Identifier: GPL-2.0 */
/* A known number of user-mode instructions, for the counting tests. */
#ifndef NMIPROF_TEST_COUNTED_H
#define NMIPROF_TEST_COUNTED_H

#include <err.h>
#include <sched.h>

#define MILLION 1000000UL
/* In a turn of the loop; one of them is a branch. */
#define TURN_INSTRUCTIONS 100

/* An emulator runs through no-ops quickly.  Elsewhere than x86 it is rough. */
static inline __attribute__((always_inline)) void
execute(unsigned long long instructions)
{
	unsigned long turns = instructions / TURN_INSTRUCTIONS;

#if defined(__x86_64__) || defined(__i386__)
	asm volatile("1: .rept 98; nop; .endr; dec %0; jnz 1b" : "+r"(turns));
#else
	for (turns *= TURN_INSTRUCTIONS / 2; turns; turns--)
		asm volatile("");
#endif
}

static inline void move_to_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot move to CPU %d", cpu);
}

#endif
