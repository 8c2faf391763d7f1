// SPDX-License-Identifier: GPL-2.0
/*
 * Uses the perfctr files in ways that a shell cannot.
 *
 *	processes N	counts N short processes in turn, and leaves their sets
 *	map FILE	maps FILE, closes it, creates "ready" and waits
 *	hoard		makes private sets on new threads until one is refused
 *	crowd N		starts N threads that wait, and then exits
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void count_processes(int nr)
{
	static const char events[] = "task-clock page-faults";
	char path[64], text[256];

	while (nr--) {
		pid_t child = fork();
		int fd;

		if (!child)
			_exit(pause());
		snprintf(path, sizeof(path), "/proc/%d/perfctr/control", child);
		fd = open(path, O_RDWR);
		if (fd < 0 || write(fd, events, strlen(events)) < 0)
			err(1, "%s", path);
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		if (read(fd, text, sizeof(text)) <= 0)
			errx(1, "%s has no final counts", path);
		close(fd);
	}
}

static void map(const char *path)
{
	int fd = open(path, O_RDONLY);
	void *page;

	if (mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE, fd, 0) != MAP_FAILED)
		errx(1, "%s can be mapped for writing", path);
	if (mmap(NULL, 1 << 20, PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED)
		errx(1, "%s can be mapped beyond its page", path);
	page = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		err(1, "%s", path);
	if (!mprotect(page, 1, PROT_WRITE))
		errx(1, "%s can be made writable", path);
	close(fd);
	close(creat("ready", 0644));
	pause();
}

/* Ends the program with the module's sentence if the set is refused. */
static void *make_set(void *unused)
{
	int fd = open("/proc/thread-self/perfctr/control", O_RDWR);
	char text[512] = "";

	if (fd < 0)
		err(1, "control");
	if (write(fd, "private tsc", strlen("private tsc")) >= 0)
		return unused;
	if (read(fd, text, sizeof(text) - 1) < 0)
		err(1, "control");
	errx(1, "%s", text);
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

static pthread_t start_thread(void *(*work)(void *))
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 4 * PTHREAD_STACK_MIN);
	errno = pthread_create(&thread, &small, work, NULL);
	if (errno)
		err(2, "cannot start a thread");
	pthread_attr_destroy(&small);
	return thread;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "processes"))
		count_processes(atoi(argv[2]));
	else if (argc == 3 && !strcmp(argv[1], "map"))
		map(argv[2]);
	else if (argc == 2 && !strcmp(argv[1], "hoard"))
		for (;;)
			pthread_join(start_thread(make_set), NULL);
	else if (argc == 3 && !strcmp(argv[1], "crowd"))
		for (int nr = atoi(argv[2]); nr; nr--)
			start_thread(idle);
	else
		errx(2, "see the comment in perfctr_user.c");
	return 0;
}
