// SPDX-License-Identifier: GPL-2.0
/*
 * Eight threads answer requests from a cache.  One that misses keeps the lock
 * while it asks a slow server, unless this is built with -DFIXED.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define THREADS 8
#define REQUESTS 250
#define SLOTS 64

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry {
	long key, value;
} cache[SLOTS];

/* The sleep stands for the server's answer. */
static __attribute__((noinline)) long fetch(long key)
{
	usleep(5000);
	return key * key;
}

static __attribute__((noinline)) long look_up(long key)
{
	struct entry *entry = &cache[key % SLOTS];
	long value;

	pthread_mutex_lock(&cache_lock);
	value = entry->value;
	if (entry->key != key) {
#ifdef FIXED
		pthread_mutex_unlock(&cache_lock);
		value = fetch(key);
		pthread_mutex_lock(&cache_lock);
#else
		value = fetch(key);
#endif
		*entry = (struct entry){ key, value };
	}
	pthread_mutex_unlock(&cache_lock);
	return value;
}

static void *serve(void *arg)
{
	long *sum = arg;
	unsigned int seed = *sum;

	for (int i = 0; i < REQUESTS; i++)
		*sum += look_up(rand_r(&seed) % (2 * SLOTS));
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	long sums[THREADS], total = 0;

	for (int i = 0; i < THREADS; i++) {
		sums[i] = i;
		if (pthread_create(&threads[i], NULL, serve, &sums[i]))
			return EXIT_FAILURE;
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		total += sums[i];
	}
	printf("the answers add up to %ld\n", total);
	return EXIT_SUCCESS;
}
