// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "libperfctr/files.h"
#include "opctl/selftest/trial.h"

static int open_capture(void)
{
	int fd = memfd_create("selftest", MFD_CLOEXEC);

	if (fd < 0)
		die_errno("cannot make a file in memory");
	return fd;
}

static char *read_capture(int fd)
{
	char *text = nmiprof_read_all(fd);

	if (!text)
		die_errno("cannot read a tool's output");
	return text;
}

static void exec_tool(const struct selftest *test, const char *tool,
		      const char *options, char *load)
{
	char *words = xstrdup(options), **argv = NULL;
	size_t argc = 0;

	*ARRAY_APPEND(argv, argc) = xstrdup(tool);
	while (words)
		*ARRAY_APPEND(argv, argc) = strsep(&words, " ");
	*ARRAY_APPEND(argv, argc) = "--";
	*ARRAY_APPEND(argv, argc) = test->opctl;
	*ARRAY_APPEND(argv, argc) = "selftest";
	*ARRAY_APPEND(argv, argc) = "--load";
	*ARRAY_APPEND(argv, argc) = load;
	*ARRAY_APPEND(argv, argc) = NULL;

	setenv("LC_ALL", "C", 1);
	execvp(tool, argv);
	dprintf(STDERR_FILENO, "%s\n",
		errno == ENOENT ? "it is not installed" : strerror(errno));
	_exit(EXIT_FAILURE);
}

/* Returns false if it had to be killed.  Its load soon ends by itself. */
static bool await_tool(pid_t pid, int64_t deadline_ms, int *status)
{
	while (waitpid(pid, status, WNOHANG) != pid) {
		if (now_ms() >= deadline_ms) {
			kill(pid, SIGKILL);
			return false;
		}
		usleep(20000);
	}
	return true;
}

/* perf's first line is a bare "Error:", and ours begins with the command's name. */
static char *first_complaint(const char *messages)
{
	const char *start = strstr(messages, "Error:\n"), *cause;

	start = start ? start + strlen("Error:\n") : messages;
	cause = strstr(start, ": ");
	if (cause && !strncmp(start, "opctl", strlen("opctl")))
		start = cause + strlen(": ");
	return *start ? xstrndup(start, strcspn(start, "\n")) :
			xstrdup("it failed without a word");
}

bool trial_run(struct trial *trial, const struct selftest *test,
	       const char *tool, const char *options, const char *load,
	       unsigned int amount)
{
	int errors = open_capture(), status = 0;
	bool timed_out;
	pid_t pid;

	*trial = (struct trial){ .output = open_capture() };
	fflush(stdout);
	pid = fork();
	if (pid < 0)
		die_errno("cannot start %s", escape(tool));
	if (!pid) {
		dup2(trial->output, STDOUT_FILENO);
		dup2(errors, STDERR_FILENO);
		exec_tool(test, tool, options,
			  xasprintf("%s=%u", load, amount));
	}

	timed_out = !await_tool(pid, test->deadline_ms, &status);
	trial->messages = read_capture(errors);
	close(errors);
	lseek(trial->output, 0, SEEK_SET);
	if (timed_out)
		trial->failure = xstrdup("the minute ran out");
	else if (WIFSIGNALED(status))
		trial->failure = xstrdup(strsignal(WTERMSIG(status)));
	else if (status)
		trial->failure = first_complaint(trial->messages);
	trial->refused = trial->failure && !timed_out && WIFEXITED(status);
	return !trial->failure;
}

void trial_free(struct trial *trial)
{
	close(trial->output);
	free(trial->messages);
	free(trial->failure);
}

char *trial_text(const struct trial *trial)
{
	return read_capture(trial->output);
}

static void begin_line(const struct selftest *test, const char *outcome,
		       const char *what)
{
	printf("%-4s  %-8s  %-26s  ", outcome, test->subject, what);
}

void score_figure(struct selftest *test, const char *what, double got,
		  double wanted, double percent_allowed)
{
	bool right = fabs(got - wanted) <= wanted * percent_allowed / 100;

	++*(right ? &test->passed : &test->failed);
	begin_line(test, right ? "ok" : "FAIL", what);
	printf("%.0f, for %.0f +-%g%%\n", got, wanted, percent_allowed);
}

void score_failure(struct selftest *test, const char *what, const char *why)
{
	test->failed++;
	begin_line(test, "FAIL", what);
	puts(escape(why));
}

void score_skip(struct selftest *test, const char *what, const char *why)
{
	test->skipped++;
	begin_line(test, "skip", what);
	puts(escape(why));
}

void score_refusal(struct selftest *test, const char *what,
		   const struct trial *trial)
{
	if (trial->refused)
		score_skip(test, what, trial->failure);
	else
		score_failure(test, what, trial->failure);
}
