// SPDX-License-Identifier: GPL-2.0
#include <sys/signalfd.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "opctl/child.h"
#include "opctl/record/signals.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static sigset_t handled;

const sigset_t *signals_hold(void)
{
	static sigset_t original;
	static bool held;
	sigset_t blocked;

	if (held)
		return &original;
	held = true;
	sigemptyset(&handled);
	sigaddset(&handled, SIGINT);
	sigaddset(&handled, SIGTERM);
	sigaddset(&handled, SIGCHLD);
	/* A shell ignores SIGINT for any background job; nohup means it. */
	if (!signal_is_ignored(SIGHUP))
		sigaddset(&handled, SIGHUP);

	/* A write that fails is reported, and the command runs on. */
	blocked = handled;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, &original);
	return &original;
}

int signals_open(void)
{
	int fd = signalfd(-1, &handled, SFD_NONBLOCK | SFD_CLOEXEC);

	if (fd < 0)
		die_errno("cannot handle signals");
	return fd;
}

void signals_close(int fd)
{
	struct signalfd_siginfo late;

	/* What they ask for has been done. */
	while (read(fd, &late, sizeof(late)) > 0)
		;
	close(fd);
	sigprocmask(SIG_UNBLOCK, &handled, NULL);
}

/* A signal handler, called each second. */
static void end_if_asked(int alarm_signal __maybe_unused)
{
	static const char message[] =
		"opctl: stopped while the output had no reader\n";
	static int seconds;
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		if (!sigismember(&pending, stop_signals[i]))
			continue;
		if (++seconds < STALL_SECONDS)
			return;
		(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
		_exit(EXIT_SIGNALLED + stop_signals[i]);
	}
}

int signals_guard_open(int (*open_output)(const char *path), const char *path)
{
	const struct sigaction guard = { .sa_handler = end_if_asked,
					 .sa_flags = SA_RESTART };
	const struct itimerval each_second = { { 1, 0 }, { 1, 0 } };
	struct sigaction action;
	struct itimerval timer;
	int fd;

	sigaction(SIGALRM, &guard, &action);
	setitimer(ITIMER_REAL, &each_second, &timer);
	fd = open_output(path);
	setitimer(ITIMER_REAL, &timer, NULL);
	sigaction(SIGALRM, &action, NULL);
	return fd;
}
