// SPDX-License-Identifier: GPL-2.0
/*
 * Processes that make a profiler's life hard.  The first two print a line, and spin.
 *
 *	hostile secret			its ELF header is in a memfd_secret page
 *	hostile stuck DEVICE		another thread waits in mmap
 *	hostile crowd COUNT SECONDS PID	busy threads; then PID is killed
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "burn.h"

#ifndef SYS_memfd_secret
#define SYS_memfd_secret -1
#endif

#define THREAD_STACK_SIZE (128 << 10)
#define MMAP_BEGINS_US 200000

static pthread_barrier_t all_born;

DEFINE_BURNER(burn_on);

static void spin(void)
{
	for (;;)
		burn_on(100000);
}

static void say_ready(void)
{
	if (write(STDOUT_FILENO, "ready\n", 6) < 0)
		err(1, "write");
}

static void start_thread(void *(*run)(void *), void *arg)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, THREAD_STACK_SIZE);
	if (pthread_create(&thread, &small, run, arg))
		errx(1, "pthread_create");
}

static void hide_header(void)
{
	int fd = syscall(SYS_memfd_secret, 0), size = getpagesize();
	/* The program headers lie in the first page. */
	void *header = (void *)(getauxval(AT_PHDR) & -(unsigned long)size);
	char *page = MAP_FAILED;

	if (fd >= 0 && !ftruncate(fd, size))
		page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			    0);
	if (page == MAP_FAILED)
		err(1, "memfd_secret");
	memcpy(page, header, size);
	if (mremap(page, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, header) ==
	    MAP_FAILED)
		err(1, "mremap");
}

static void *map_device(void *path)
{
	usleep(MMAP_BEGINS_US / 2);
	if (mmap(NULL, 1, PROT_READ, MAP_SHARED, open(path, O_RDONLY), 0) ==
	    MAP_FAILED)
		err(1, "%s", (char *)path);
	errx(1, "mmap returned");
}

static void *join_crowd(void *unused)
{
	pthread_barrier_wait(&all_born);
	spin();
	return unused;
}

/* A real-time thread keeps the time, as no other could. */
static void run_crowd(int count, int seconds, pid_t victim)
{
	const struct sched_param urgent = { .sched_priority = 1 };

	pthread_barrier_init(&all_born, NULL, count + 1);
	while (count--)
		start_thread(join_crowd, NULL);
	if (sched_setscheduler(0, SCHED_FIFO, &urgent))
		err(1, "sched_setscheduler");
	pthread_barrier_wait(&all_born);
	sleep(seconds);
	kill(victim, SIGKILL);
}

int main(int argc, char **argv)
{
	if (argc == 5 && !strcmp(argv[1], "crowd")) {
		run_crowd(atoi(argv[2]), atoi(argv[3]), atoi(argv[4]));
		return 0;
	}
	if (argc == 2 && !strcmp(argv[1], "secret")) {
		hide_header();
	} else if (argc == 3 && !strcmp(argv[1], "stuck")) {
		/* From here on a page fault could wait for the lock too. */
		mlockall(MCL_CURRENT);
		start_thread(map_device, argv[2]);
		usleep(MMAP_BEGINS_US);
	} else {
		errx(2, "bad usage");
	}
	say_ready();
	spin();
}
