// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/client/module.h"
#include "lib/client/pipeline.h"
#include "lib/client/session.h"

/* A megabyte: seconds of samples, for when naming or the disk holds us up. */
#define DEFAULT_CPU_BUFFER_SIZE 65536
/* So that a flood of samples cannot keep the caller from its other work. */
#define READS_IN_A_PUMP 64
#define PINNED_PATH_SIZE sizeof(OPROFILEFS "/files/ffffffffffffffff")

struct cookie_list {
	uint64_t *cookies;
	size_t nr;
};

struct session {
	struct profile *profile;
	struct pipeline *pipeline;
	int fd, dump_fd;
	bool running;

	/* Announced since the last collection, and in the one before. */
	struct cookie_list pinned, pinned_earlier;

	int pidfds[NP_STREAM_MAX_TARGETS];
	unsigned int nr_pids;
};

static const char *pinned_path(char path[PINNED_PATH_SIZE], uint64_t cookie)
{
	snprintf(path, PINNED_PATH_SIZE, OPROFILEFS "/files/%" PRIx64, cookie);
	return path;
}

static int open_pinned(uint64_t cookie, void *arg __maybe_unused)
{
	char path[PINNED_PATH_SIZE];

	return open(pinned_path(path, cookie), O_PATH | O_CLOEXEC);
}

/* A file's first sample may come a moment after its record, so be late. */
static void drop_pins(struct session *session)
{
	struct cookie_list done = session->pinned_earlier;
	char path[PINNED_PATH_SIZE];

	for (size_t i = 0; i < done.nr; i++)
		unlink(pinned_path(path, done.cookies[i]));
	free(done.cookies);
	session->pinned_earlier = session->pinned;
	session->pinned = (struct cookie_list){};
}

static void file_announced(uint64_t cookie, void *arg)
{
	struct session *session = arg;

	*ARRAY_APPEND(session->pinned.cookies, session->pinned.nr) = cookie;
}

static void put_pids(FILE *out, const char *key,
		     const struct session_options *options)
{
	for (unsigned int i = 0; i < options->nr_pids; i++)
		fprintf(out, "%s%d", i ? "," : key, options->pids[i]);
}

/* The settings belong to our descriptor, so a crash leaves none behind. */
static void configure(int fd, const struct session_options *options)
{
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	fprintf(out, "backtrace_depth=%u cpu_buffer_size=%" PRIu64,
		options->depth,
		options->cpu_buffer_size ?: DEFAULT_CPU_BUFFER_SIZE);
	if (options->buffer_size)
		fprintf(out, " buffer_size=%" PRIu64, options->buffer_size);
	if (options->source)
		fprintf(out, " source=%s", options->source);
	if (options->hz)
		fprintf(out, " hz=%u", options->hz);
	for (unsigned int i = 0; i < options->nr_events; i++) {
		const struct session_event *event = &options->events[i];

		fprintf(out, "%s%s", i ? "," : " events=", event->name);
		if (event->period)
			fprintf(out, "/%" PRIu64, event->period);
	}
	put_pids(out, " pid=", options);
	put_pids(out, " children=", options);
	if (options->own_children)
		fprintf(out, " children=%d", getpid());
	xclose_memstream(out);

	if (write(fd, text, size) < 0)
		oprofilefs_die("sample");
	free(text);
}

static int open_process(pid_t pid)
{
	int fd = syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0 && errno == ESRCH)
		die("there is no process %d", pid);
	if (fd < 0 && (errno == EINVAL || errno == ENOENT))
		die("%d is a thread; give the number of its process", pid);
	if (fd < 0)
		die_errno("cannot watch process %d", pid);
	return fd;
}

static void describe_cpu(struct profile *profile)
{
	char *model = read_cpuinfo("model name");

	if (model)
		profile_set_info(profile, INFO_CPU, model);
	free(model);
}

struct session *session_open(const struct session_options *options,
			     struct profile *profile)
{
	struct session *session = xcalloc(1, sizeof(*session));
	const struct pipeline_options processing = {
		.paths = options->paths,
		.open_cookie = open_pinned,
		.announced = file_announced,
		.arg = session,
	};

	for (unsigned int i = 0; i < options->nr_pids; i++)
		session->pidfds[session->nr_pids++] =
			open_process(options->pids[i]);
	session->profile = profile;
	session->pipeline = pipeline_new(profile, &processing);
	describe_cpu(profile);

	/* The module goes by ancestry, so orphans must stay ours. */
	if (options->own_children && prctl(PR_SET_CHILD_SUBREAPER, 1))
		die_errno("cannot follow the command's descendants");

	oprofilefs_mount();
	session->fd =
		open(OPROFILEFS "/stream", O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (session->fd < 0 && (errno == EPERM || errno == EACCES))
		die("cannot sample: permission denied; run as root, or with CAP_PERFMON, outside any user namespace");
	if (session->fd < 0)
		oprofilefs_die("sample");
	configure(session->fd, options);
	session->dump_fd = open(OPROFILEFS "/dump", O_WRONLY | O_CLOEXEC);
	if (session->dump_fd < 0)
		die_errno("cannot open " OPROFILEFS "/dump");
	return session;
}

void session_close(struct session *session)
{
	for (unsigned int i = 0; i < session->nr_pids; i++)
		close(session->pidfds[i]);
	close(session->dump_fd);
	close(session->fd);
	pipeline_free(session->pipeline);
	free(session->pinned.cookies);
	free(session->pinned_earlier.cookies);
	free(session);
}

/* False if there is nothing to read for now. */
static bool read_some(struct session *session)
{
	size_t room;
	void *space = pipeline_space(session->pipeline, &room);
	ssize_t size = read(session->fd, space, room);
	const char *error;

	if (size < 0 && errno != EAGAIN && errno != EINTR)
		die_errno("cannot read " OPROFILEFS "/stream");
	if (size >= 0)
		session->running = size;
	error = size > 0 ? pipeline_decode(session->pipeline, size) : NULL;
	if (error)
		die("cannot decode " OPROFILEFS "/stream: %s", error);
	return size > 0;
}

void session_pump(struct session *session)
{
	for (int i = 0; i < READS_IN_A_PUMP && read_some(session); i++)
		;
	pipeline_pump(session->pipeline);
}

void session_start(struct session *session)
{
	if (write_text(OPROFILEFS "/enable", "1"))
		oprofilefs_die("start sampling");
	session->running = true;
	session_pump(session);
}

void session_stop(struct session *session)
{
	if (write_text(OPROFILEFS "/enable", "0"))
		oprofilefs_die("stop sampling");
	while (read_some(session))
		;
	session->running = false;
}

bool session_is_running(const struct session *session)
{
	return session->running;
}

int session_fd(const struct session *session)
{
	return session->running ? session->fd : -1;
}

int session_names_fd(const struct session *session)
{
	return pipeline_fd(session->pipeline);
}

static void catch_up(struct session *session)
{
	if (session->running && write(session->dump_fd, "1", 1) < 0 &&
	    errno != EINTR)
		die_errno("cannot write " OPROFILEFS "/dump");
	for (int i = 0; i < READS_IN_A_PUMP && read_some(session); i++)
		;
}

void session_collect(struct session *session)
{
	catch_up(session);
	pipeline_collect(session->pipeline);
	drop_pins(session);
}

void session_collect_all(struct session *session)
{
	catch_up(session);
	pipeline_collect_all(session->pipeline);
	drop_pins(session);
}

int session_target_fd(const struct session *session)
{
	for (unsigned int i = 0; i < session->nr_pids; i++) {
		struct pollfd exited = { session->pidfds[i], POLLIN, 0 };

		if (poll(&exited, 1, 0) <= 0)
			return exited.fd;
	}
	return -1;
}

bool session_targets_are_gone(const struct session *session)
{
	return session->nr_pids && session_target_fd(session) < 0;
}
