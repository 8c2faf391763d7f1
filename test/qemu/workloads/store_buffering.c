// SPDX-License-Identifier: GPL-2.0
/*
 * store_buffering SECONDS: succeeds once CPUs 0 and 1 have each missed a store
 * that the other had already made.  CPUs that take turns never do.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define STEPS (1 << 20)

static struct side {
	volatile int step;
	int other_step[STEPS];
} sides[2];

static void *race(void *argument)
{
	struct side *self = argument, *other = &sides[self == sides];
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(self - sides, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(2, "cannot move to CPU %td", self - sides);
	for (int step = 1; step < STEPS; step++) {
		self->step = step;
		self->other_step[step] = other->step;
	}
	return NULL;
}

static int count_reorderings(void)
{
	pthread_t thread;
	int count = 0;

	sides[0].step = 0;
	sides[1].step = 0;
	if (pthread_create(&thread, NULL, race, &sides[1]))
		errx(2, "cannot start a thread");
	race(&sides[0]);
	pthread_join(thread, NULL);

	for (int step = 1; step < STEPS; step++) {
		int missed = sides[0].other_step[step] + 1;

		count += missed < STEPS && sides[1].other_step[missed] < step;
	}
	return count;
}

int main(int argc, char **argv)
{
	time_t end;
	int count;

	if (argc != 2)
		errx(2, "usage: store_buffering SECONDS");
	end = time(NULL) + atoi(argv[1]);
	while (!(count = count_reorderings()))
		if (time(NULL) > end)
			errx(1, "no load passed a store");
	printf("%d loads passed a store\n", count);
	return 0;
}
