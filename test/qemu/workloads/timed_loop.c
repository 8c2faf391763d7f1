// SPDX-License-Identifier: GPL-2.0
/*
 * timed_loop user|kernel TURNS: does fixed work in that mode, and prints the
 * nanoseconds and the accesses to counter MSRs that went by.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The emulator's tally; see Documentation/emulator.rst. */
#define MSR_ACCESS_TALLY 0x400000ff

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static uint64_t msr_accesses(int fd)
{
	uint64_t tally;

	if (pread(fd, &tally, sizeof(tally), MSR_ACCESS_TALLY) != sizeof(tally))
		err(1, "/dev/cpu/0/msr");
	return tally;
}

int main(int argc, char **argv)
{
	int fd = open("/dev/cpu/0/msr", O_RDONLY);
	static char noise[4096];
	uint64_t ns, accesses;
	long turns;

	if (argc != 3)
		errx(2, "usage: timed_loop user|kernel TURNS");
	turns = atol(argv[2]);

	accesses = msr_accesses(fd);
	ns = now_ns();
	if (!strcmp(argv[1], "user"))
		while (turns--)
			asm volatile("");
	else
		while (turns--)
			syscall(SYS_getrandom, noise, sizeof(noise), 0);
	ns = now_ns() - ns;
	printf("%" PRIu64 " %" PRIu64 "\n", ns, msr_accesses(fd) - accesses);
	return 0;
}
