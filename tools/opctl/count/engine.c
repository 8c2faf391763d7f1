// SPDX-License-Identifier: GPL-2.0
/* Each task, or the machine, gets a private set: it ends when we do. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <perfctr-region.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/client/module.h"
#include "libperfctr/files.h"
#include "opctl/child.h"
#include "opctl/count/engine.h"
#include "opctl/count/function.h"
#include "opctl/count/package.h"

#define NS_PER_MS 1000000ULL
/* How often to look whether tasks that are not our children have ended. */
#define WATCH_NS (100 * NS_PER_MS)

#define SHORTEST_TURN_NS NS_PER_MS
#define LONGEST_TURN_NS (20 * NS_PER_MS)
/* A turn is this small a part of the run so far, and of an interval. */
#define TURNS_IN_STRETCH 32
/* But it lasts so many times as long as the change of turn did. */
#define TURN_TO_CHANGE 10

/**
 * struct run - one call of count_run()
 * @nr_events: of the request's, those that are being counted
 * @turn_ends_ns: UINT64_MAX if the events fit at once
 * @child: its pid is 0 if there is no command, or it has been waited for
 * @previous: the counts at the end of the last interval
 */
struct run {
	const struct count_request *request;
	size_t nr_events;
	int *sets;
	size_t nr_sets;
	struct package_counters packages;
	uint64_t turn_ends_ns;
	struct child child;
	sigset_t signals;
	uint64_t start_ns;
	struct count_result previous;
	struct count_outcome outcome;
};

static uint64_t now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static bool counts_command(const struct count_request *request)
{
	return !request->machine && !request->nr_pids;
}

static char *control_text(const struct run *run,
			  const struct function_site *site)
{
	static const char *const splits[] = {
		[COUNT_TOTAL_ONLY] = "",
		[COUNT_BY_CPU] = " by=cpu",
		[COUNT_BY_PACKAGE] = " by=cpu",
		[COUNT_BY_PROCESS] = " by=process",
		[COUNT_BY_THREAD] = " by=thread",
	};
	const struct count_request *request = run->request;
	char *text = NULL;
	size_t size;
	FILE *words = xopen_memstream(&text, &size);

	fprintf(words, "private stopped%s", splits[request->split]);
	if (counts_command(request))
		fputs(" from=exec", words);
	if (request->cpus)
		fprintf(words, " cpus=%s", request->cpus);
	if (request->no_inherit && !request->machine)
		fputs(" inherit=0", words);
	if (request->source)
		fprintf(words, " source=%s", request->source);
	if (request->function)
		fprintf(words, " function=/proc/self/fd/%d:%#" PRIx64, site->fd,
			site->offset);
	if (request->turns)
		fputs(" turns", words);
	for (size_t i = 0; request->turns && i < request->nr_groups; i++)
		fprintf(words, " together=%#x",
			request->groups[i] & ((1U << run->nr_events) - 1));
	/* A package's event is not the module's to count, but keeps its place. */
	for (size_t i = 0; i < run->nr_events; i++)
		fprintf(words, " %s",
			request->of_package[i] ? "tsc" : request->events[i]);
	xclose_memstream(words);
	return text;
}

/* All sets must have the same events, so only the first may leave any out. */
static bool can_do_with_fewer(const struct run *run, int error)
{
	const struct count_request *request = run->request;

	return (error == ENOSPC || error == ENODEV || error == EOPNOTSUPP) &&
	       !run->nr_sets &&
	       run->nr_events > request->nr_events - request->nr_optional;
}

static void program_set(struct run *run, int fd,
			const struct function_site *site)
{
	for (;;) {
		char *text = control_text(run, site);
		int error = nmiprof_write(fd, text) ? errno : 0;

		free(text);
		if (!error)
			return;
		if (!can_do_with_fewer(run, error))
			die("cannot count: %s", escape(perfctr_error()));
		warnx("leaving out %s: %s",
		      run->request->events[--run->nr_events],
		      escape(perfctr_error()));
	}
}

static void add_set(struct run *run, pid_t pid, pid_t tid)
{
	const struct count_request *request = run->request;
	int fd = nmiprof_open(pid, tid, "control", O_RDWR);
	struct function_site site = { .fd = -1 };

	if (fd < 0 && errno == ENOENT) {
		oprofilefs_mount();
		fd = nmiprof_open(pid, tid, "control", O_RDWR);
	}
	if (fd < 0)
		die("cannot count: %s", perfctr_error());

	if (request->function && pid)
		site = function_find(
			request->function,
			counts_command(request) ? request->argv[0] : NULL, pid);
	program_set(run, fd, &site);
	if (site.fd >= 0)
		close(site.fd);
	*ARRAY_APPEND(run->sets, run->nr_sets) = fd;
}

static bool is_repeated(const pid_t *pids, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (pids[i] == pids[index])
			return true;
	return false;
}

static void add_sets(struct run *run)
{
	const struct count_request *request = run->request;

	if (request->machine)
		add_set(run, 0, 0);
	else if (counts_command(request))
		add_set(run, run->child.pid, 0);

	for (size_t i = 0; !request->machine && i < request->nr_pids; i++)
		if (!is_repeated(request->pids, i))
			add_set(run, request->pids[i],
				request->threads ? request->pids[i] : 0);
}

/* Returns whether any of the sets has a task left. */
static bool tell_sets(const struct run *run, const char *word)
{
	bool alive = false;

	for (size_t i = 0; i < run->nr_sets; i++) {
		if (!nmiprof_write(run->sets[i], word))
			alive = true;
		else if (errno != ESRCH)
			die("cannot %s counting: %s", word,
			    escape(perfctr_error()));
	}
	return alive;
}

static void read_sets(const struct run *run, struct count_result *result)
{
	*result = (struct count_result){
		.nr_events = run->nr_events,
		.nanoseconds = now_ns() - run->start_ns,
	};
	for (size_t i = 0; i < run->nr_sets; i++) {
		char *text = nmiprof_read_all(run->sets[i]);

		if (!text)
			die_errno("cannot read the counts");
		result_add_state(result, text);
		free(text);
	}
	if (run->request->split == COUNT_BY_PACKAGE)
		for (size_t i = 0; i < result->nr_rows; i++)
			result->rows[i].id = package_of(result->rows[i].id);
	result_merge_rows(result, compare_row_keys);
	package_counters_read(&run->packages, result);
}

static bool takes_turns(const struct run *run)
{
	struct count_result result;

	if (!run->request->turns)
		return false;
	read_sets(run, &result);
	free(result.rows);
	return result.in_turns;
}

/*
 * Turns are short at first, so that a short command has them all, and then grow,
 * to disturb it less.  They vary, so as not to fall into step with it.
 */
static void next_turn(struct run *run)
{
	uint64_t interval = run->request->interval_ms * NS_PER_MS;
	uint64_t busy = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t stretch = now_ns() - run->start_ns, length;

	tell_sets(run, "next");
	if (interval)
		stretch = MIN(stretch, interval);
	length = MAX(stretch / TURNS_IN_STRETCH, SHORTEST_TURN_NS);
	length = MIN(length, LONGEST_TURN_NS);
	length = MAX(length, (clock_ns(CLOCK_THREAD_CPUTIME_ID) - busy) *
				     TURN_TO_CHANGE);
	run->turn_ends_ns = now_ns() + length / 2 + lrand48() % length;
}

/* Returns whether to go on. */
static bool end_interval(struct run *run)
{
	struct count_result now, interval;
	bool more;

	read_sets(run, &now);
	result_subtract(&interval, &now, &run->previous);
	more = run->request->on_interval(&interval, run->request->data);
	free(interval.rows);
	free(run->previous.rows);
	run->previous = now;
	return more;
}

/* Waits until @deadline at the latest.  Returns whether to go on. */
static bool await_signal(struct run *run, uint64_t deadline)
{
	uint64_t now = now_ns(), left = deadline > now ? deadline - now : 0;
	const struct timespec timeout = { (time_t)(left / NS_PER_SECOND),
					  (long)(left % NS_PER_SECOND) };
	pid_t child = run->child.pid;
	siginfo_t info;

	if (sigtimedwait(&run->signals, &info,
			 deadline == UINT64_MAX ? NULL : &timeout) < 0)
		return true;

	if (info.si_signo == SIGCHLD) {
		if (!child ||
		    waitpid(child, &run->outcome.status, WNOHANG) != child)
			return true;
		run->child.pid = 0;
		return false;
	}

	run->outcome.interrupted = true;
	if (child)
		child_pass_on(child, info.si_signo, info.si_code);
	return child;
}

/* Returns false if it was on_interval that ended the count. */
static bool await_end(struct run *run)
{
	const struct count_request *request = run->request;
	uint64_t interval = request->interval_ms * NS_PER_MS;
	uint64_t due = interval ? run->start_ns + interval : UINT64_MAX;
	bool watching = !request->argv && !request->machine;

	for (;;) {
		uint64_t look = watching ? now_ns() + WATCH_NS : UINT64_MAX;

		if (!await_signal(run,
				  MIN(MIN(look, due), run->turn_ends_ns)) ||
		    (watching && !tell_sets(run, "resume")))
			return true;
		if (now_ns() >= run->turn_ends_ns)
			next_turn(run);
		if (!interval || now_ns() < due)
			continue;
		if (!end_interval(run))
			return false;
		due += ((now_ns() - due) / interval + 1) * interval;
	}
}

static void block_signals(struct run *run, sigset_t *old)
{
	sigemptyset(&run->signals);
	sigaddset(&run->signals, SIGCHLD);
	sigaddset(&run->signals, SIGINT);
	sigaddset(&run->signals, SIGTERM);
	if (!signal_is_ignored(SIGHUP))
		sigaddset(&run->signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &run->signals, old);
}

static void release_command(struct run *run)
{
	int status;

	if (child_release(&run->child))
		return;
	waitpid(run->child.pid, &status, 0);
	exit(child_exit_status(status));
}

static void warn_of_uncounted(const struct count_result *result)
{
	if (!result->uncounted_tasks)
		return;
	if (!result->tsc)
		die("nothing was counted: a set-uid program needs CAP_PERFMON");
	warnx("the counts lack %" PRIu64
	      " of the tasks: they ran a set-uid program, or were over the module's limit",
	      result->uncounted_tasks);
}

struct count_outcome count_run(const struct count_request *request,
			       struct count_result *result)
{
	struct run run = { .request = request,
			   .nr_events = request->nr_events };
	sigset_t old_mask;
	bool in_turns, wants_rest;

	if (request->argv)
		child_check(request->argv[0]);
	module_load();
	block_signals(&run, &old_mask);
	if (request->argv)
		child_start(&run.child, request->argv, &old_mask, false);

	add_sets(&run);
	package_counters_open(&run.packages, request->of_package,
			      run.nr_events);
	in_turns = takes_turns(&run);
	tell_sets(&run, "resume");
	package_counters_enable(&run.packages, true);
	run.start_ns = now_ns();
	run.turn_ends_ns = in_turns ? run.start_ns + SHORTEST_TURN_NS :
				      UINT64_MAX;
	if (request->argv)
		release_command(&run);

	wants_rest = await_end(&run) && request->interval_ms;
	tell_sets(&run, "stop");
	package_counters_enable(&run.packages, false);
	read_sets(&run, result);
	if (wants_rest)
		end_interval(&run);
	warn_of_uncounted(result);

	for (size_t i = 0; i < run.nr_sets; i++)
		close(run.sets[i]);
	free(run.sets);
	package_counters_close(&run.packages);
	free(run.previous.rows);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	if (run.child.pid)
		waitpid(run.child.pid, &run.outcome.status, 0);
	return run.outcome;
}
