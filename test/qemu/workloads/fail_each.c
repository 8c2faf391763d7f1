// SPDX-License-Identifier: GPL-2.0
/*
 * fail_each UNDO ACTION ARGUMENT...: does the action again and again, with its
 * first allocation failing, then its second, and so on until none is left to
 * fail.  The shell command UNDO follows each try.  Prints the number of tries.
 *
 *	open FILE	read FILE	write FILE TEXT
 *	list DIRECTORY	mount DIRECTORY	insmod FILE PARAMETERS	fork
 */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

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
	pid_t child;

	if (!strcmp(words[0], "mount"))
		return !mount("nodev", words[1], "oprofilefs", 0, NULL);
	if (strcmp(words[0], "fork"))
		return use_file(words[0], words[1], words[2]);

	child = fork();
	if (!child)
		_exit(0);
	return child > 0 && waitpid(child, NULL, 0) == child;
}

/* Returns whether the countdown had struck.  It may strike in here instead. */
static bool disarm(int fd)
{
	char left[16] = "";
	bool struck = pread(fd, left, sizeof(left) - 1, 0) > 0 && *left == '0';

	while (write(fd, "0", 1) < 0)
		;
	return struck;
}

int main(int argc, char **argv)
{
	int fd = open("/proc/self/fail-nth", O_RDWR);
	bool worked, struck = true;
	int tries = 0;

	if (argc < 3)
		errx(2, "usage: fail_each UNDO ACTION ARGUMENT...");

	while (struck) {
		if (dprintf(fd, "%d", ++tries) < 0)
			err(1, "/proc/self/fail-nth");
		worked = act(argv + 2);
		struck = disarm(fd);
		if (system(argv[1]))
			errx(1, "'%s' failed after try %d", argv[1], tries);
	}
	if (!worked)
		errx(1, "%s fails even when no allocation does", argv[2]);
	printf("%d\n", tries);
	return 0;
}
