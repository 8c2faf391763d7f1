// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/child.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
/* What execvp() searches when PATH is not set. */
#define DEFAULT_PATH "/bin:/usr/bin"

static int report_failure(const char *name, int error)
{
	warnx("cannot run %s: %s", escape(name),
	      error == ENOENT && !strchr(name, '/') ? "command not found" :
						      strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int check_file(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno;
	return S_ISREG(status.st_mode) && !access(path, X_OK) ? 0 : EACCES;
}

static int search_path(const char *name, char **found)
{
	char *copy = xstrdup(getenv("PATH") ?: DEFAULT_PATH), *rest = copy;
	const char *directory;
	int error = ENOENT;

	while (error && (directory = strsep(&rest, ":"))) {
		char *path =
			xasprintf("%s/%s", *directory ? directory : ".", name);
		int result = check_file(path);

		if (!result || (result == EACCES && !access(path, F_OK)))
			error = result;
		if (result)
			free(path);
		else
			*found = path;
	}
	free(copy);
	return error;
}

/* 0, or the exit status that a shell would give, having said why. */
static int locate(const char *name, char **path)
{
	int error;

	*path = strchr(name, '/') ? xstrdup(name) : NULL;
	error = *path ? check_file(*path) : search_path(name, path);
	return error ? report_failure(name, error) : 0;
}

char *child_find(const char *name)
{
	char *path;
	int status = locate(name, &path);

	if (status)
		exit(status);
	return path;
}

bool child_can_run(const char *name)
{
	char *path;
	int status = locate(name, &path);

	free(path);
	return !status;
}

void child_check(const char *name)
{
	free(child_find(name));
}

static void run(const struct child *child, char *const argv[],
		const sigset_t *mask, bool quiet)
{
	char byte;
	int status;

	if (read(child->go[0], &byte, 1) != 1)
		_exit(EXIT_FAILURE);
	if (quiet)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (mask)
		sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(argv[0], argv);
	status = report_failure(argv[0], errno);
	_exit(write(child->failed[1], &byte, 1) == 1 ? status : EXIT_FAILURE);
}

void child_start(struct child *child, char *const argv[], const sigset_t *mask,
		 bool quiet)
{
	/* If SIGCHLD came to us ignored, there would be no status to collect. */
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);

	if (pipe2(child->go, O_CLOEXEC) || pipe2(child->failed, O_CLOEXEC))
		die_errno("cannot start %s", escape(argv[0]));
	child->pid = fork();
	if (child->pid < 0)
		die_errno("cannot start %s", escape(argv[0]));
	if (!child->pid) {
		close(child->go[1]);
		signal(SIGCHLD, inherited);
		run(child, argv, mask, quiet);
	}
	close(child->failed[1]);
}

bool child_release(struct child *child)
{
	char byte = 0;
	/*
	 * Our own reading end keeps SIGPIPE away.  A successful exec closes the
	 * other pipe without a word.
	 */
	bool running = write(child->go[1], &byte, 1) == 1 &&
		       !TEMP_FAILURE_RETRY(read(child->failed[0], &byte, 1));

	close(child->go[0]);
	close(child->go[1]);
	close(child->failed[0]);
	return running;
}

int child_exit_status(int wait_status)
{
	if (WIFSIGNALED(wait_status))
		return EXIT_SIGNALLED + WTERMSIG(wait_status);
	return WEXITSTATUS(wait_status);
}

bool signal_is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) &&
	       action.sa_handler == SIG_IGN;
}

void child_pass_on(pid_t pid, int number, int code)
{
	/* It has inherited that, and would run on. */
	if (signal_is_ignored(number))
		kill(pid, SIGTERM);
	else if (code != SI_KERNEL || number != SIGINT)
		kill(pid, number);
}
