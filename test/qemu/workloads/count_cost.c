// SPDX-License-Identifier: GPL-2.0
/*
 * What counting costs, in nanoseconds and in accesses to the counters' MSRs.
 *
 *	switch [WHO]	a context switch between two processes; with WHO, which is
 *			nmiprof or perf, each has four counters of its own
 *	steady		the same with no WHO, for long enough that a recorder's periodic
 *			work falls within it several times
 *	read WHO	a thread's reading of one of its own counters
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <perfctr-region.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "counted.h"
#include "libperfctr/self.h"

/* The emulator's tally; see Documentation/emulator.rst. */
#define MSR_ACCESS_TALLY 0x400000ff
#define TURNS 20000

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double msr_accesses(void)
{
	int fd = open("/dev/cpu/0/msr", O_RDONLY);
	uint64_t tally;

	if (pread(fd, &tally, sizeof(tally), MSR_ACCESS_TALLY) != sizeof(tally))
		err(1, "/dev/cpu/0/msr");
	close(fd);
	return (double)tally;
}

static int open_perf(uint64_t config, bool user_only)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = config,
					.exclude_kernel = user_only };
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static void count_self(const char *who)
{
	static const char events[] =
		"private cycles instructions branches instructions:u";

	if (!strcmp(who, "perf")) {
		open_perf(PERF_COUNT_HW_CPU_CYCLES, false);
		open_perf(PERF_COUNT_HW_INSTRUCTIONS, false);
		open_perf(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, false);
		open_perf(PERF_COUNT_HW_INSTRUCTIONS, true);
	} else if (write(open("/proc/thread-self/perfctr/control", O_WRONLY),
			 events, strlen(events)) < 0) {
		err(1, "control");
	}
}

static void bounce(int out, int in, int turns)
{
	char byte = 0;

	while (turns--)
		if (write(out, &byte, 1) != 1 || read(in, &byte, 1) != 1)
			err(1, "the pipe");
}

static void switches(const char *who, int turns)
{
	int there[2], back[2];
	double ns, accesses;
	pid_t child;
	char byte;

	if (pipe(there) || pipe(back))
		err(1, "pipe");
	child = fork();
	if (who)
		count_self(who);
	if (!child) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1)
			if (write(back[1], &byte, 1) != 1)
				break;
		_exit(0);
	}

	bounce(there[1], back[0], TURNS / 10);
	accesses = msr_accesses();
	ns = now_ns();
	bounce(there[1], back[0], turns);
	ns = now_ns() - ns;
	printf("%.1f %.2f\n", ns / (2 * turns),
	       (msr_accesses() - accesses) / (2 * turns));
	close(there[1]);
	wait(NULL);
}

/* The steps that perf_event_open(2) prescribes, without those for the times. */
static __attribute__((noinline)) uint64_t
read_perf(const volatile struct perf_event_mmap_page *page)
{
	uint32_t sequence, index;
	uint64_t count;

	do {
		sequence = page->lock;
		index = page->index;
		count = page->offset;
		if (page->cap_user_rdpmc && index) {
			unsigned int spare = 64 - page->pmc_width;
			uint64_t raw = read_pmc(index - 1);

			count += (int64_t)(raw << spare) >> spare;
		}
	} while (page->lock != sequence);
	return count;
}

static void reads(const char *who)
{
	struct perfctr_region *region = NULL;
	const void *page = NULL;
	uint64_t last = 0;
	double ns;

	if (!strcmp(who, "perf"))
		page = mmap(NULL, 1, PROT_READ, MAP_SHARED,
			    open_perf(PERF_COUNT_HW_INSTRUCTIONS, true), 0);
	else
		region = perfctr_region_open("instructions:u");
	if (page == MAP_FAILED || (!page && !region))
		err(1, "cannot count");

	ns = now_ns();
	if (page)
		for (int i = 0; i < TURNS; i++)
			last = read_perf(page);
	else
		for (int i = 0; i < TURNS; i++)
			last = perfctr_region_read(region, 0);
	printf("%.1f\n", (now_ns() - ns) / TURNS);
	if (last < 10 * TURNS)
		errx(1, "the counter does not count");
}

int main(int argc, char **argv)
{
	if (argc >= 2 && !strcmp(argv[1], "switch"))
		switches(argv[2], TURNS);
	else if (argc == 2 && !strcmp(argv[1], "steady"))
		switches(NULL, 10 * TURNS);
	else if (argc == 3 && !strcmp(argv[1], "read"))
		reads(argv[2]);
	else
		errx(2, "usage: count_cost switch [WHO] | steady | read WHO");
	return 0;
}
