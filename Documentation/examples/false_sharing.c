// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads count, each in a variable of its own.  The variables share a
 * cache line, unless this is built with -DFIXED.
 *
 * Usage: false_sharing [ROUNDS]
 */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Two lines, since some CPUs fetch them in pairs. */
#define APART 128

struct counter {
#ifdef FIXED
	alignas(APART) atomic_long value;
#else
	atomic_long value;
#endif
};

static alignas(APART) struct counter counters[2];
static long rounds = 200000000;

static void *count(void *arg)
{
	struct counter *counter = arg;

	for (long i = rounds; i > 0; i--)
		counter->value++;
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t other;

	if (argc > 1)
		rounds = strtol(argv[1], NULL, 10);
	if (pthread_create(&other, NULL, count, &counters[0]))
		return EXIT_FAILURE;
	count(&counters[1]);
	pthread_join(other, NULL);

	printf("counted %ld, %zu bytes apart\n",
	       counters[0].value + counters[1].value, sizeof(*counters));
	return EXIT_SUCCESS;
}
