// SPDX-License-Identifier: GPL-2.0
/*
 * waiter MODE [NUMBER]...: waits of known kinds and lengths, which it times by
 * itself.  The modes are in the table at the end.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#define US 1000LL
#define MS (1000 * US)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define DISK "/dev/slow"
#define BLOCK_BYTES 4096

static long long numbers[2];

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void sleep_for(long long ns)
{
	struct timespec time = { ns / (1000 * MS), ns % (1000 * MS) };

	if (nanosleep(&time, NULL))
		err(1, "nanosleep");
}

static void work_for(long long ns)
{
	for (long long end = now() + ns; now() < end;)
		burn(ns > 10 * MS ? 10000 : 200);
}

static pthread_t start(void *(*run)(void *), void *arg)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	pthread_attr_setguardsize(&small, 0);
	if (pthread_create(&thread, &small, run, arg))
		errx(1, "cannot create a thread");
	return thread;
}

static void say_ready(void)
{
	puts("ready");
	fflush(stdout);
}

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second = PTHREAD_MUTEX_INITIALIZER;
static int asked[2], answered[2], disk;
static long long length;

static void send_byte(int fd, char byte)
{
	if (write(fd, &byte, 1) != 1)
		err(1, "write");
}

static char receive_byte(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		err(1, "read");
	return byte;
}

/* It takes the lock while it keeps the pipe waiting. */
static void *keep_waiting(void *arg)
{
	prctl(PR_SET_NAME, "keeper");
	while (receive_byte(asked[0])) {
		pthread_mutex_lock(&first);
		sleep_for(length);
		send_byte(answered[1], 1);
		receive_byte(asked[0]);
		sleep_for(length);
		pthread_mutex_unlock(&first);
	}
	return arg;
}

/* Each returns when it ended, so that no time lies outside them. */
static KEEP_APART long long in_work(void)
{
	work_for(length);
	return now();
}

static KEEP_APART long long in_sleep(void)
{
	sleep_for(length);
	return now();
}

static KEEP_APART long long in_pipe(void)
{
	send_byte(asked[1], 1);
	receive_byte(answered[0]);
	return now();
}

static KEEP_APART long long in_lock(void)
{
	send_byte(asked[1], 1);
	pthread_mutex_lock(&first);
	pthread_mutex_unlock(&first);
	return now();
}

static KEEP_APART long long in_disk(void)
{
	static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];

	if (pread(disk, block, sizeof(block), 0) != sizeof(block))
		err(1, DISK);
	return now();
}

static void open_disk(void)
{
	disk = open(DISK, O_RDONLY | O_DIRECT);
	if (disk < 0)
		err(1, DISK);
}

/* MICROSECONDS ROUNDS: prints each function's share of the time. */
static void shares(void)
{
	struct {
		const char *name;
		long long (*run)(void);
		long long ns;
	} kinds[] = {
		{ "in_sleep", in_sleep, 0 }, { "in_pipe", in_pipe, 0 },
		{ "in_lock", in_lock, 0 },   { "in_disk", in_disk, 0 },
		{ "in_work", in_work, 0 },
	};
	long long began, last;

	length = numbers[0] * US;
	if (pipe(asked) || pipe(answered))
		err(1, "pipe");
	open_disk();
	start(keep_waiting, NULL);
	began = now();
	last = began;
	for (size_t i = 0; i < numbers[1] * COUNT(kinds); i++) {
		long long end = kinds[i % COUNT(kinds)].run();

		kinds[i % COUNT(kinds)].ns += end - last;
		last = end;
	}
	for (size_t i = 0; i < COUNT(kinds); i++)
		printf("%s %.2f\n", kinds[i].name,
		       100.0 * kinds[i].ns / (last - began));
}

static void read_disk(void)
{
	open_disk();
	in_disk();
}

static void *compete(void *arg)
{
	prctl(PR_SET_NAME, "rival");
	work_for(numbers[1] * MS);
	return arg;
}

/* THREADS MILLISECONDS: they all want a CPU for so long. */
static void overload(void)
{
	const size_t count = numbers[0];
	pthread_t threads[count];

	for (size_t i = 0; i < count; i++)
		threads[i] = start(compete, NULL);
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

struct life {
	const char *name;
	long long ns, work_ns, sleep_ns;
	long long born, ended;
	pthread_t thread;
};

static void *live(void *arg)
{
	struct life *life = arg;

	prctl(PR_SET_NAME, life->name);
	while (now() < life->born + life->ns) {
		work_for(life->work_ns);
		sleep_for(life->sleep_ns);
	}
	life->ended = now();
	return NULL;
}

/* Threads of various habits.  It prints their lifetimes in ms. */
static void lives(void)
{
	struct life all[] = {
		{ .name = "busy", 1000 * MS, 500 * MS, 0 },
		{ .name = "asleep", 3000 * MS, 0, 3000 * MS },
		{ .name = "restless", 2000 * MS, 50 * US, 300 * US },
		{ .name = "rhythmic", 2500 * MS, 100 * US, 900 * US },
		{ .name = "dozing", 2800 * MS, 20 * MS, 260 * MS },
		{ .name = "brief", 400 * MS, 3 * MS, 7 * MS },
	};

	for (size_t i = 0; i < COUNT(all); i++) {
		all[i].born = now();
		all[i].thread = start(live, &all[i]);
		sleep_for(50 * MS);
	}
	for (size_t i = 0; i < COUNT(all); i++)
		pthread_join(all[i].thread, NULL);
	/* In a thread, the first printf() would add milliseconds to its life. */
	for (size_t i = 0; i < COUNT(all); i++)
		printf("%s %lld\n", all[i].name,
		       (all[i].ended - all[i].born) / MS);
}

static pthread_barrier_t each_has_one;

static KEEP_APART void *first_then_second(void *arg)
{
	pthread_mutex_lock(&first);
	pthread_barrier_wait(&each_has_one);
	pthread_mutex_lock(&second);
	return arg;
}

static KEEP_APART void *second_then_first(void *arg)
{
	pthread_mutex_lock(&second);
	pthread_barrier_wait(&each_has_one);
	pthread_mutex_lock(&first);
	return arg;
}

static void deadlock(void)
{
	pthread_barrier_init(&each_has_one, NULL, 2);
	start(first_then_second, NULL);
	start(second_then_first, NULL);
	sleep_for(100 * MS);
	say_ready();
	pause();
}

/* The first process of a namespace cannot end until the others are reaped. */
static void stuck_in_exit(void)
{
	if (unshare(CLONE_NEWPID))
		err(1, "unshare");
	if (!fork()) {
		prctl(PR_SET_NAME, "leaver");
		sleep_for(100 * MS);
		_exit(0);
	}
	if (!fork())
		pause();
	sleep_for(2100 * MS);
	while (wait(NULL) > 0)
		;
}

static KEEP_APART long long in_spike(void)
{
	work_for(500 * MS);
	return now();
}

/* Twelve quiet seconds, with half a second of work from 5.1 s on. */
static void spike(void)
{
	long long began = now();

	while (now() < began + 5100 * MS) {
		work_for(MS);
		sleep_for(19 * MS);
	}
	in_spike();
	while (now() < began + 12000 * MS) {
		work_for(MS);
		sleep_for(19 * MS);
	}
}

static void die_of(int signal)
{
	_exit(128 + signal);
}

/* Fails at any signal or early return, and prints how often it went to sleep. */
static void undisturbed(void)
{
	struct rusage before, after;
	int epoll = epoll_create1(0);
	struct epoll_event event;

	for (int number = 1; number < NSIG; number++)
		signal(number, die_of);
	getrusage(RUSAGE_SELF, &before);
	for (int i = 0; i < 10; i++) {
		/* No signal restarts this one. */
		if (epoll_wait(epoll, &event, 1, 1 + i * 60))
			err(1, "epoll_wait");
		sleep_for(5 * MS);
	}
	getrusage(RUSAGE_SELF, &after);
	printf("%ld\n", after.ru_nvcsw - before.ru_nvcsw);
}

static KEEP_APART void *sleep_for_ever(void *arg)
{
	pause();
	return arg;
}

/* THREADS */
static void sleepers(void)
{
	for (long long i = 1; i < numbers[0]; i++)
		start(sleep_for_ever, NULL);
	sleep_for(100 * MS);
	say_ready();
	pause();
}

static const struct {
	const char *name;
	void (*run)(void);
} modes[] = {
	{ "shares", shares },	  { "read-disk", read_disk },
	{ "overload", overload }, { "lives", lives },
	{ "deadlock", deadlock }, { "stuck-in-exit", stuck_in_exit },
	{ "spike", spike },	  { "undisturbed", undisturbed },
	{ "sleepers", sleepers },
};

int main(int argc, char **argv)
{
	for (int i = 2; i < argc && i < 4; i++)
		numbers[i - 2] = strtoll(argv[i], NULL, 10);
	prctl(PR_SET_TIMERSLACK, 1);
	for (size_t i = 0; argc > 1 && i < COUNT(modes); i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			modes[i].run();
			return 0;
		}
	}
	errx(2, "usage: waiter MODE [NUMBER]...");
}
