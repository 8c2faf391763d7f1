// SPDX-License-Identifier: GPL-2.0
/* stopwatch COMMAND...: runs it, and prints the nanoseconds that it took. */
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct timespec start, end;
	int status;
	pid_t pid;

	if (argc < 2)
		errx(2, "usage: stopwatch COMMAND...");
	clock_gettime(CLOCK_MONOTONIC, &start);
	if (posix_spawnp(&pid, argv[1], NULL, NULL, &argv[1], environ) ||
	    waitpid(pid, &status, 0) != pid || status)
		errx(1, "%s failed", argv[1]);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%lld\n", (end.tv_sec - start.tv_sec) * 1000000000LL +
				 end.tv_nsec - start.tv_nsec);
	return 0;
}
