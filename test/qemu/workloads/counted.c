// SPDX-License-Identifier: GPL-2.0
/*
 * counted [-w FIFO] MODE N: work of a known size.  With -w it creates the file
 * "ready" and waits for a line on the FIFO first.
 *
 *	loop N		N million instructions
 *	hop N		the same, with 20 moves between CPUs 0 and 1
 *	family N	the same in each of five tasks: itself, and a thread and
 *			a child from before the wait and from after it
 *	exec N PROGRAM...	the same, and then becomes PROGRAM
 *	calls N		the same in all in counted_function(), in 10 outer calls
 *			from two threads and a child, and as much outside it
 *	faults N	touches N new pages
 *	naps N		sleeps N times
 *	forever 0	loops until it is killed
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counted.h"

#define HOPS 20
#define RECURSION 4

static unsigned long long size;
static const char *fifo;
static int gate[2];

static void await_start(void)
{
	char byte;

	if (!fifo)
		return;
	close(creat("ready", 0644));
	if (read(open(fifo, O_RDONLY), &byte, 1) != 1)
		err(1, "%s", fifo);
}

static void *relative(void *unused)
{
	char byte;

	if (read(gate[0], &byte, 1) != 1)
		err(1, "the gate");
	execute(size * MILLION);
	return unused;
}

static pthread_t start_relatives(void *(*work)(void *))
{
	pthread_t thread;

	if (!fork()) {
		work(NULL);
		_exit(0);
	}
	if (pthread_create(&thread, NULL, work, NULL))
		errx(1, "cannot start a thread");
	return thread;
}

static void family(void)
{
	pthread_t early, late;

	if (pipe(gate))
		err(1, "pipe");
	early = start_relatives(relative);
	await_start();
	late = start_relatives(relative);
	if (write(gate[1], "1234", 4) != 4)
		err(1, "the gate");
	execute(size * MILLION);
	pthread_join(early, NULL);
	pthread_join(late, NULL);
	while (wait(NULL) > 0)
		;
}

static void work_in_function(int depth);

/* Called through this, the function is neither inlined nor cloned. */
static void (*volatile function)(int depth) = work_in_function;

static void work_in_function(int depth)
{
	if (depth > 1)
		function(depth - 1);
	execute(size * MILLION / 10 / RECURSION);
}

void counted_function(int depth) __attribute__((alias("work_in_function")));

static void call(int times)
{
	while (times--) {
		function(RECURSION);
		execute(size * MILLION / 10);
	}
}

static void *call_thrice(void *unused)
{
	call(3);
	return unused;
}

static void calls(void)
{
	pthread_t thread = start_relatives(call_thrice);

	call(4);
	pthread_join(thread, NULL);
	wait(NULL);
}

static void hop(void)
{
	for (int i = 0; i < HOPS; i++) {
		move_to_cpu(i % 2);
		execute(size * MILLION / HOPS);
	}
}

static void faults(void)
{
	size_t page = getpagesize();
	volatile char *memory = mmap(NULL, size * page, PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise((void *)memory, size * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < size; i++)
		memory[i * page] = 1;
}

int main(int argc, char **argv)
{
	const char *mode;

	if (argc > 2 && !strcmp(argv[1], "-w")) {
		fifo = argv[2];
		argv += 2;
		argc -= 2;
	}
	if (argc < 3)
		errx(2, "usage: counted [-w FIFO] MODE N");
	mode = argv[1];
	size = strtoull(argv[2], NULL, 10);

	if (!strcmp(mode, "family")) {
		family();
		return 0;
	}
	await_start();
	if (!strcmp(mode, "loop") || !strcmp(mode, "exec"))
		execute(size * MILLION);
	else if (!strcmp(mode, "hop"))
		hop();
	else if (!strcmp(mode, "calls"))
		calls();
	else if (!strcmp(mode, "faults"))
		faults();
	else if (!strcmp(mode, "naps"))
		while (size--)
			usleep(1000);
	else if (!strcmp(mode, "forever"))
		for (;;)
			execute(MILLION);
	else
		errx(2, "there is no mode %s", mode);

	if (!strcmp(mode, "exec") && execvp(argv[3], argv + 3))
		err(1, "%s", argv[3]);
	return 0;
}
