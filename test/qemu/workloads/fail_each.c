// SPDX-License-Identifier: GPL-2.0
/*
 * fail_each UNDO ACTION ARGUMENT...: does the action again and again, with its
 * first allocation failing, then its second, and so on until none is left to
 * fail.  The shell command UNDO follows each try.  Prints the number of tries.
 * The middle of a long run fills a pool, so only some of that is tried.
 *
 *	open FILE	read FILE	write FILE TEXT
 *	list DIRECTORY	mount DIRECTORY	insmod FILE PARAMETERS
 */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEVER 1000000
#define EDGE 120
#define STRIDE 101

static bool use_file(const char *action, const char *path, const char *text)
{
	static char buffer[4096];
	int fd = open(path, strcmp(action, "write") ? O_RDONLY : O_WRONLY);
	long result;

	if (fd < 0)
		return false;
	if (!strcmp(action, "write"))
		result = write(fd, text, strlen(text));
	else if (!strcmp(action, "insmod"))
		result = syscall(SYS_finit_module, fd, text, 0);
	else if (!strcmp(action, "list"))
		result = syscall(SYS_getdents64, fd, buffer, sizeof(buffer));
	else if (!strcmp(action, "read"))
		result = read(fd, buffer, sizeof(buffer));
	else
		result = 0;
	close(fd);
	return result >= 0;
}

static bool act(char **words)
{
	if (!strcmp(words[0], "mount"))
		return !mount("nodev", words[1], "oprofilefs", 0, NULL);
	return use_file(words[0], words[1], words[2]);
}

/* Returns what is left of the countdown.  It may strike in here instead. */
static long disarm(int fd)
{
	char left[16] = "";

	if (pread(fd, left, sizeof(left) - 1, 0) <= 0)
		strcpy(left, "1");
	while (write(fd, "0", 1) < 0)
		;
	return strtol(left, NULL, 10);
}

/* Returns how many allocations short of the @nth the action ended. */
static long fail_nth(long nth, char **argv)
{
	int fd = open("/proc/self/fail-nth", O_RDWR);
	bool worked;
	long left;

	if (dprintf(fd, "%ld", nth) < 0)
		err(1, "/proc/self/fail-nth");
	worked = act(argv + 2);
	left = disarm(fd);
	close(fd);
	if (system(argv[1]))
		errx(1, "'%s' failed after allocation %ld", argv[1], nth);
	if (left && !worked)
		errx(1, "%s fails even when no allocation does", argv[2]);
	return left;
}

int main(int argc, char **argv)
{
	long total, nth = 1;
	int tries = 1;

	if (argc < 4)
		errx(2, "usage: fail_each UNDO ACTION ARGUMENT...");

	total = NEVER - fail_nth(NEVER, argv);
	for (; !fail_nth(nth, argv); tries++)
		nth += nth > EDGE && nth + STRIDE < total - EDGE ? STRIDE : 1;
	printf("%d\n", tries);
	return 0;
}
