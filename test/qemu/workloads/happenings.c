// SPDX-License-Identifier: GPL-2.0
/*
 * happenings KIND N: events of one kind, in known numbers and known places.
 *
 *	faults		3N page faults under fault_often(), and N under fault_seldom()
 *	sleeps		3N sleeps under sleep_often(), and N under sleep_seldom()
 *	branches	choose() calls often() 4N times and seldom() N times, by a
 *			branch that is mispredicted whenever it is taken
 *	blocks		N calls, half of long_block(), which is 300 instructions with
 *			no branch, and half of short_block(), which is 100
 *	syscalls	N system calls, with few instructions between them
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "burn.h"

static KEEP_APART void touch(size_t pages)
{
	size_t page = getpagesize();
	char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, pages * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * page] = 1;
	munmap(memory, pages * page);
}

static KEEP_APART void fault_often(size_t n)
{
	touch(3 * n);
}

static KEEP_APART void fault_seldom(size_t n)
{
	touch(n);
}

static KEEP_APART void nap(size_t times)
{
	while (times--)
		usleep(2000);
}

static KEEP_APART void sleep_often(size_t n)
{
	nap(3 * n);
}

static KEEP_APART void sleep_seldom(size_t n)
{
	nap(n);
}

static KEEP_APART void often(void)
{
	__asm__ volatile("");
}

static KEEP_APART void seldom(void)
{
	__asm__ volatile("nop");
}

static KEEP_APART void choose(size_t n)
{
#pragma GCC unroll 1
	for (size_t i = 0; i < 4 * n; i++) {
		often();
		if (__builtin_expect(i % 4 == 0, 0))
			seldom();
	}
}

static KEEP_APART void long_block(void)
{
	__asm__ volatile(".rept 300; nop; .endr");
}

static KEEP_APART void short_block(void)
{
	__asm__ volatile(".rept 100; nop; .endr");
}

/* In no order, so that no fixed period falls into step with them. */
static KEEP_APART void run_blocks(size_t n)
{
	for (unsigned int random = 1; n--;) {
		random = random * 1664525 + 1013904223;
		if (random >> 31)
			long_block();
		else
			short_block();
	}
}

static KEEP_APART void enter_kernel(size_t n)
{
	while (n--)
		syscall(SYS_getppid);
}

int main(int argc, char **argv)
{
	const char *kind = argc == 3 ? argv[1] : "";
	size_t n = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;

	if (!strcmp(kind, "faults")) {
		fault_often(n);
		fault_seldom(n);
	} else if (!strcmp(kind, "sleeps")) {
		sleep_often(n);
		sleep_seldom(n);
	} else if (!strcmp(kind, "branches")) {
		choose(n);
	} else if (!strcmp(kind, "blocks")) {
		run_blocks(n);
	} else if (!strcmp(kind, "syscalls")) {
		enter_kernel(n);
	} else {
		errx(2, "usage: happenings KIND N");
	}
	return 0;
}
