// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/fields.h"
#include "lib/base/priority.h"
#include "lib/base/util.h"
#include "lib/client/module.h"
#include "lib/client/pipeline.h"
#include "lib/client/session.h"
#include "lib/client/watchdog.h"

/* A megabyte: seconds of samples, for when naming or the disk holds us up. */
#define DEFAULT_CPU_BUFFER_SIZE 65536
/* Four each, for copies of stacks: the most that a user may have. */
#define STACKS_CPU_BUFFER_SIZE (1 << 18)
#define STACKS_BUFFER_SIZE (1 << 19)
/* So that a flood of samples cannot keep the caller from its other work. */
#define READS_IN_A_PUMP 64
#define ADJUST_INTERVAL_MS 400

struct session {
	struct pipeline *pipeline;
	struct target_watch targets;
	struct watchdog_pause watchdog;
	int fd;
	bool running;
	int64_t adjust_at;
};

static int open_pinned(uint64_t cookie, void *arg)
{
	const struct session *session = arg;

	return ioctl(session->fd, NP_IOC_FILE, &cookie);
}

/* Dies of a refusal, in errno, with the sentence that the module has for it. */
static void die_refused(int fd, const char *what)
{
	char why[NP_ERROR_SIZE] = "";
	int error = errno;

	ioctl(fd, NP_IOC_ERROR, why);
	die("cannot %s: %s", what, *why ? why : strerror(error));
}

void session_ask_for_stacks(struct session_options *options)
{
	options->stack_bytes = options->stack_bytes ?:
						      SESSION_DEFAULT_STACK_BYTES;
	if (!options->stack_bytes && !options->depth)
		options->depth = SESSION_DEFAULT_DEPTH;
}

static void put_sizes(FILE *out, const struct session_options *options)
{
	uint64_t each = options->stack_bytes ? STACKS_CPU_BUFFER_SIZE :
					       DEFAULT_CPU_BUFFER_SIZE;
	uint64_t shared = options->stack_bytes ? STACKS_BUFFER_SIZE : 0;

	shared = options->buffer_size ?: shared;
	fprintf(out, " cpu_buffer_size=%" PRIu64,
		options->cpu_buffer_size ?: each);
	if (shared)
		fprintf(out, " buffer_size=%" PRIu64, shared);
}

/* The settings belong to our descriptor, so a crash leaves none behind. */
static char *settings_for(const struct session_options *options)
{
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	fprintf(out,
		"brief_pins=1 backtrace_depth=%u stack_bytes=%u timestamps=%d wall=%d idle=%d",
		options->depth, options->stack_bytes, options->timestamps,
		options->wall, options->idle);
	put_sizes(out, options);
	if (options->branches)
		fputs(" branches=1", out);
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
	targets_put_settings(out, &options->targets);
	xclose_memstream(out);
	return text;
}

static int open_stream(bool in_oprofilefs)
{
	const char *path = in_oprofilefs ? OPROFILEFS "/stream" :
					   NMIPROF_PROC "/stream";
	int fd;

	/* Scripts look for our totals in its status. */
	if (in_oprofilefs)
		oprofilefs_mount();
	else
		oprofilefs_try_to_mount();
	fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	if (errno == EPERM || errno == EACCES)
		die("cannot sample: permission denied; run as root, or with CAP_PERFMON, outside any user namespace%s",
		    in_oprofilefs ?
			    "" :
			    ", or have the module loaded with allow_users=1");
	if (in_oprofilefs)
		oprofilefs_die("sample");
	if (errno == EDQUOT || errno == EBUSY)
		die("cannot sample: %s too many recorders; " NMIPROF_PROC
		    "/recorders lists them",
		    errno == EDQUOT ? "you have" : "there are");
	if (errno == ENOENT)
		die("cannot sample: the module that is loaded is older than this program; unload it");
	die_errno("cannot open %s", path);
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
		.max_depth = options->depth ? options->depth + 1 : 0,
		.command_lines = options->command_lines,
		.open_cookie = open_pinned,
		.arg = session,
	};
	char *settings = settings_for(options);

	target_watch_open(&session->targets, &options->targets);
	session->pipeline = pipeline_new(profile, &processing);
	describe_cpu(profile);

	/* The module goes by ancestry, so orphans must stay ours. */
	if (options->targets.own_commands && prctl(PR_SET_CHILD_SUBREAPER, 1))
		die_errno("cannot follow the command's descendants");

	if (options->pause_watchdog)
		watchdog_pause(&session->watchdog);
	session->fd = open_stream(options->in_oprofilefs);
	if (write(session->fd, settings, strlen(settings)) < 0)
		die_refused(session->fd, "sample");
	free(settings);
	priority_raise();
	return session;
}

void session_close(struct session *session)
{
	target_watch_close(&session->targets);
	close(session->fd);
	watchdog_resume(&session->watchdog);
	pipeline_free(session->pipeline);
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
		die_errno("cannot read the module's stream");
	if (size >= 0)
		session->running = size;
	error = size > 0 ? pipeline_decode(session->pipeline, size) : NULL;
	if (error)
		die("cannot decode the module's stream: %s", error);
	return size > 0;
}

static void keep_up(struct session *session)
{
	int64_t now = now_ms();

	if (now < session->adjust_at)
		return;
	session->adjust_at = now + ADJUST_INTERVAL_MS;
	priority_adjust();
}

static void pump(struct session *session)
{
	keep_up(session);
	for (int i = 0; i < READS_IN_A_PUMP && read_some(session); i++)
		;
	pipeline_pump(session->pipeline);
}

void session_start(struct session *session)
{
	if (ioctl(session->fd, NP_IOC_START))
		die_refused(session->fd, "start sampling");
	session->running = true;
	pump(session);
}

void session_stop(struct session *session)
{
	if (ioctl(session->fd, NP_IOC_STOP))
		die_refused(session->fd, "stop sampling");
	while (read_some(session))
		;
	session->running = false;
}

bool session_is_running(const struct session *session)
{
	return session->running;
}

bool session_poll(struct session *session, struct pollfd *fds, size_t nr,
		  int timeout_ms)
{
	enum {
		SAMPLES,
		NAMES,
		TARGET,
		NR_OWN
	};
	struct pollfd all[NR_OWN + SESSION_MAX_FDS] = {
		[SAMPLES] = { session && session->running ? session->fd : -1,
			      POLLIN, 0 },
		[NAMES] = { session ? pipeline_fd(session->pipeline) : -1,
			    POLLIN, 0 },
		[TARGET] = { session ? target_watch_fd(&session->targets) : -1,
			     POLLIN, 0 },
	};
	int ready;

	memcpy(&all[NR_OWN], fds, nr * sizeof(*fds));
	ready = poll(all, NR_OWN + nr, timeout_ms);
	if (ready < 0 && errno != EINTR)
		die_errno("cannot wait for samples");
	memcpy(fds, &all[NR_OWN], nr * sizeof(*fds));
	if (session && (all[SAMPLES].revents || all[NAMES].revents))
		pump(session);
	return ready >= 0;
}

static void catch_up(struct session *session)
{
	if (session->running && ioctl(session->fd, NP_IOC_DUMP))
		die_errno("cannot ask for the samples");
	for (int i = 0; i < READS_IN_A_PUMP && read_some(session); i++)
		;
}

void session_collect(struct session *session)
{
	catch_up(session);
	pipeline_collect(session->pipeline);
}

void session_collect_all(struct session *session)
{
	catch_up(session);
	pipeline_collect_all(session->pipeline);
}

bool session_targets_are_gone(const struct session *session)
{
	return target_watch_is_over(&session->targets);
}
