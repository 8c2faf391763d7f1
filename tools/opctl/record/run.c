// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/pprof/recording.h"
#include "opctl/child.h"
#include "opctl/record/run.h"
#include "opctl/record/signals.h"

#define FLUSH_INTERVAL_MS 1000

struct run {
	const struct run_options *options;
	struct profile *profile;
	struct session *session;
	struct recording_writer *writer;
	int output, signal_fd;
	bool failed;

	pid_t command; /* 0 once it has ended, or if there is none */
	int status;
	/* The last request to stop; its ssi_signo is 0 if there is none. */
	struct signalfd_siginfo stop;
};

static void take_signals(struct run *run)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info))
		if (info.ssi_signo != SIGCHLD)
			run->stop = info;

	/* The command's orphans are ours too. */
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == run->command) {
			run->status = status;
			run->command = 0;
		}
	}
}

/* A pipe that is full must not make us deaf. */
static bool wait_for_output(void *arg)
{
	struct run *run = arg;

	for (;;) {
		struct pollfd fds[] = {
			{ run->output, POLLOUT, 0 },
			{ run->signal_fd, POLLIN, 0 },
		};

		if (!poll(fds, ARRAY_SIZE(fds),
			  run->stop.ssi_signo ? STALL_SECONDS * 1000 : -1))
			return false;
		if (fds[0].revents)
			return true;
		take_signals(run);
	}
}

static void describe_target(const struct run_options *options,
			    struct profile *profile)
{
	const struct targets *targets = &options->session.targets;
	char *text, *given = targets_describe(targets);
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	fputs(given, out);
	for (int i = 0; targets->own_commands && options->argv[i]; i++)
		fprintf(out, "%s%s", i ? " " : "", options->argv[i]);
	xclose_memstream(out);
	if (size)
		profile_set_info(profile, INFO_TARGET, text);
	free(text);
	free(given);
}

static void check_written(struct run *run, int result)
{
	const char *path = run->options->path;

	if (result && !run->failed)
		warn("stopped recording: cannot write %s",
		     strcmp(path, "-") != 0 ? escape(path) : "the recording");
	run->failed |= result;
}

static void start_command(struct run *run)
{
	const struct run_options *options = run->options;
	struct child child;

	if (run->stop.ssi_signo) {
		run->status = W_EXITCODE(0, run->stop.ssi_signo);
		return;
	}
	child_start(&child, options->argv, signals_hold(),
		    !strcmp(options->path, "-"));
	run->command = child.pid;
	child_release(&child);
}

static bool is_over(const struct run *run)
{
	return run->stop.ssi_signo || run->failed ||
	       (run->options->argv && !run->command) ||
	       !session_is_running(run->session) ||
	       session_targets_are_gone(run->session);
}

static void record(struct run *run)
{
	int64_t flush_at = now_ms() + FLUSH_INTERVAL_MS;

	while (!is_over(run)) {
		struct pollfd signals = { run->signal_fd, POLLIN, 0 };
		int64_t left = flush_at - now_ms();

		if (left <= 0) {
			flush_at = now_ms() + FLUSH_INTERVAL_MS;
			session_collect(run->session);
			check_written(run, recording_flush(run->writer));
		}
		session_poll(run->session, &signals, 1, left > 0 ? left : 0);
		if (signals.revents)
			take_signals(run);
	}
}

static uint64_t children_cpu_ns(void)
{
	struct rusage used;

	getrusage(RUSAGE_CHILDREN, &used);
	return (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000000ULL +
	       (used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1000ULL;
}

static void forward_stop(const struct run *run)
{
	if (run->stop.ssi_signo && run->command)
		child_pass_on(run->command, (int)run->stop.ssi_signo,
			      run->stop.ssi_code);
}

static void wait_for_command(struct run *run)
{
	struct pollfd signals = { run->signal_fd, POLLIN, 0 };

	while (run->command) {
		forward_stop(run);
		run->stop.ssi_signo = 0;
		poll(&signals, 1, -1);
		take_signals(run);
	}
}

static void finish(struct run *run, uint64_t cpu_ns_before)
{
	session_stop(run->session);
	session_collect_all(run->session);
	session_close(run->session);
	/* The time of a command that runs on is not known yet. */
	if (run->options->session.targets.own_commands && !run->command)
		run->profile->tally[TALLY_BUSY_NS] +=
			children_cpu_ns() - cpu_ns_before;
	check_written(run, recording_finish(run->writer));
	check_written(run, close(run->output));
}

int record_run(const struct run_options *given, struct profile *profile,
	       bool *failed)
{
	struct run_options options = *given;
	struct run run = { .options = &options, .profile = profile };
	uint64_t cpu_ns_before;

	signals_hold();
	run.signal_fd = signals_open();
	if (options.argv)
		child_check(options.argv[0]);
	options.session.targets.own_commands =
		options.argv && !options.all &&
		!targets_are_given(&options.session.targets);
	describe_target(&options, profile);

	run.session = session_open(&options.session, profile);
	session_start(run.session);
	run.output = signals_guard_open(options.open_output, options.path);
	run.writer = recording_writer_new(run.output, profile);
	recording_writer_wait_by(run.writer, wait_for_output, &run);
	check_written(&run, recording_flush(run.writer));
	if (run.failed)
		exit(EXIT_FAILURE);
	if (options.started)
		options.started(profile);

	take_signals(&run);
	cpu_ns_before = children_cpu_ns();
	if (options.argv)
		start_command(&run);
	record(&run);
	finish(&run, cpu_ns_before);
	wait_for_command(&run);

	signals_close(run.signal_fd);
	*failed = run.failed;
	return run.status;
}
