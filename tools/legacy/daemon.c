// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "legacy/daemon.h"
#include "legacy/event_spec.h"
#include "legacy/legacy.h"
#include "legacy/settings.h"
#include "legacy/store.h"
#include "lib/base/create.h"

#define SHUTDOWN_SECONDS 15
#define ORDER_SECONDS 120

static const struct sockaddr_un address = { AF_UNIX, DAEMON_SOCKET };

struct daemon {
	const struct settings *settings;
	struct profile profile;
	struct session *session;
	/* There is one while it samples; each start begins a new recording. */
	struct recording_writer *writer;
	int output;
	int listener, signals, timer, log;
	bool write_failed, ending;
};

void daemon_prepare(const struct settings *settings,
		    struct session_options *options, struct profile *profile,
		    bool loudly)
{
	const struct strtab *events = &settings->events;
	char *separate = separate_format(settings->separate);

	for (uint32_t i = 0; !i || i < events->nr_strings; i++) {
		struct event_spec spec = event_spec_parse(
			events->nr_strings ? events->strings[i] : DEFAULT_EVENT,
			true);

		if (settings->kernel_only) {
			spec.kernel = true;
			spec.user = false;
		}
		event_spec_apply(&spec, options, profile, loudly);
	}
	options->depth = settings->depth;
	options->buffer_size = settings->buffer_size;
	options->cpu_buffer_size = settings->cpu_buffer_size;
	profile_set_info(profile, INFO_SEPARATE, separate);
	profile_set_info(profile, INFO_VMLINUX, settings->vmlinux);
	profile_set_info(profile, INFO_IMAGES, settings->images);
	free(separate);
}

/* For scripts that look; nothing here depends on these files. */
static void leave_note(const struct daemon *daemon, const char *name,
		       int number)
{
	char *path = xasprintf("%s/%s", daemon->settings->session_dir, name);
	int fd;

	remove_file(path);
	fd = number ? create_file(path, O_EXCL, 0644) : -1;
	if (fd >= 0) {
		dprintf(fd, "%d\n", number);
		close(fd);
	}
	free(path);
}

static void check_written(struct daemon *daemon, int result)
{
	if (result && !daemon->write_failed)
		warn("cannot write the samples");
	daemon->write_failed |= result;
}

static void begin_recording(struct daemon *daemon)
{
	const struct itimerspec second = { { 1, 0 }, { 1, 0 } };
	char *path = store_path(daemon->settings->session_dir, STORE_CURRENT);
	struct profile *profile = &daemon->profile;

	profile_forget_locations(profile);
	memset(profile->tally, 0, sizeof(profile->tally));
	for (uint32_t i = 0; i < profile->nr_events; i++)
		profile->events[i].samples = 0;
	profile->start_ns = time(NULL) * 1000000000ULL;
	daemon->output = store_add(path);
	daemon->writer = recording_writer_new(daemon->output, profile);
	daemon->write_failed = false;
	timerfd_settime(daemon->timer, 0, &second, NULL);
	free(path);
}

static void end_recording(struct daemon *daemon)
{
	const struct profile *profile = &daemon->profile;
	const struct itimerspec never = {};

	timerfd_settime(daemon->timer, 0, &never, NULL);
	session_collect_all(daemon->session);
	check_written(daemon, recording_finish(daemon->writer));
	check_written(daemon, close(daemon->output));
	daemon->writer = NULL;
	dprintf(daemon->log,
		"Nr. samples stored: %" PRIu64 "\nNr. samples lost: %" PRIu64
		"\n",
		profile_samples(profile), profile_lost(profile));
}

static void dump(struct daemon *daemon, void (*collect)(struct session *))
{
	if (!daemon->writer)
		return;
	collect(daemon->session);
	check_written(daemon, recording_flush(daemon->writer));
}

static void stop(struct daemon *daemon)
{
	if (!daemon->writer)
		return;
	session_stop(daemon->session);
	end_recording(daemon);
}

/* All is let go before the answer, so that rmmod may follow at once. */
static void shut_down(struct daemon *daemon)
{
	stop(daemon);
	session_close(daemon->session);
	unlink(DAEMON_SOCKET);
	unlink(DAEMON_SETTINGS);
	leave_note(daemon, "lock", 0);
	dprintf(daemon->log, "oprofiled stopped\n");
	daemon->ending = true;
}

static enum daemon_state carry_out(struct daemon *daemon, char order)
{
	if (order == ORDER_START && !daemon->writer) {
		begin_recording(daemon);
		session_start(daemon->session);
	} else if (order == ORDER_REOPEN && daemon->writer) {
		end_recording(daemon);
		begin_recording(daemon);
	} else if (order == ORDER_STOP) {
		stop(daemon);
	} else if (order == ORDER_DUMP) {
		dump(daemon, session_collect_all);
		if (daemon->write_failed)
			return DAEMON_FAILED;
		leave_note(daemon, "complete_dump", 1);
	} else if (order == ORDER_SHUTDOWN) {
		shut_down(daemon);
		return DAEMON_ABSENT;
	}
	return daemon->writer ? DAEMON_RUNNING : DAEMON_PAUSED;
}

/* Standard error is the client until this. */
static void answer(const struct daemon *daemon, enum daemon_state state)
{
	const char end[2] = { 0, state };

	send(STDERR_FILENO, end, sizeof(end), MSG_NOSIGNAL);
	dup2(daemon->log, STDERR_FILENO);
}

static void set_timeout(int socket, int seconds)
{
	const struct timeval timeout = { .tv_sec = seconds };

	setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
}

static void serve(struct daemon *daemon)
{
	int client = accept4(daemon->listener, NULL, NULL, SOCK_CLOEXEC);
	char order;

	if (client < 0)
		return;
	set_timeout(client, 1);
	if (read(client, &order, 1) == 1 && dup2(client, STDERR_FILENO) >= 0)
		answer(daemon, carry_out(daemon, order));
	close(client);
}

static void take_signal(struct daemon *daemon)
{
	struct signalfd_siginfo info;

	if (read(daemon->signals, &info, sizeof(info)) == sizeof(info))
		carry_out(daemon, info.ssi_signo == SIGHUP ? ORDER_REOPEN :
							     ORDER_SHUTDOWN);
}

static void step(struct daemon *daemon)
{
	struct pollfd fds[] = {
		{ daemon->timer, POLLIN, 0 },
		{ daemon->listener, POLLIN, 0 },
		{ daemon->signals, POLLIN, 0 },
	};
	uint64_t ticks;

	session_poll(daemon->session, fds, ARRAY_SIZE(fds), -1);
	if (fds[0].revents && read(daemon->timer, &ticks, sizeof(ticks)) > 0)
		dump(daemon, session_collect);
	/* Someone else may have written 0 to /dev/oprofile/enable. */
	if (!session_is_running(daemon->session))
		stop(daemon);
	if (fds[1].revents)
		serve(daemon);
	else if (fds[2].revents)
		take_signal(daemon);
}

/* A pipe of the caller's that stayed open would hang "$(opcontrol --start)". */
static void detach(int starter)
{
	int null = open("/dev/null", O_RDWR);

	if (null < 0 || dup2(null, STDIN_FILENO) < 0 ||
	    dup2(null, STDOUT_FILENO) < 0 || dup2(starter, STDERR_FILENO) < 0 ||
	    setsid() < 0 || chdir("/"))
		die_errno("cannot leave the terminal");
	closefrom(STDERR_FILENO + 1);
	prctl(PR_SET_NAME, "oprofiled");
}

static void open_files(struct daemon *daemon)
{
	char *samples = store_path(daemon->settings->session_dir, "");
	char *log = store_path(daemon->settings->session_dir, DAEMON_LOG);
	sigset_t handled;

	make_directories(samples);
	daemon->log = create_file(log, O_APPEND, 0644);
	if (daemon->log < 0)
		die_errno("cannot write %s", escape(log));
	free(samples);
	free(log);

	sigemptyset(&handled);
	sigaddset(&handled, SIGHUP);
	sigaddset(&handled, SIGINT);
	sigaddset(&handled, SIGTERM);
	sigprocmask(SIG_SETMASK, &handled, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	daemon->signals = signalfd(-1, &handled, 0);
	daemon->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
	if (daemon->signals < 0 || daemon->timer < 0)
		die_errno("cannot wait for signals and time");
}

static void listen_for_orders(struct daemon *daemon)
{
	settings_save(daemon->settings, DAEMON_SETTINGS);
	unlink(DAEMON_SOCKET);
	daemon->listener = socket(AF_UNIX, SOCK_STREAM, 0);
	if (daemon->listener < 0 ||
	    bind(daemon->listener, (const struct sockaddr *)&address,
		 sizeof(address)) ||
	    chmod(DAEMON_SOCKET, 0600) || listen(daemon->listener, SOMAXCONN))
		die_errno("cannot listen on " DAEMON_SOCKET);
}

static void run(const struct settings *settings, int starter)
{
	static struct daemon daemon;
	struct session_options options = { .in_oprofilefs = true };

	daemon.settings = settings;
	detach(starter);
	daemon_prepare(settings, &options, &daemon.profile, false);
	open_files(&daemon);
	daemon.session = session_open(&options, &daemon.profile);
	listen_for_orders(&daemon);
	leave_note(&daemon, "lock", getpid());
	dprintf(daemon.log, "oprofiled started\n");
	answer(&daemon, DAEMON_PAUSED);
	while (!daemon.ending)
		step(&daemon);
}

/* Passes messages on.  Sets errno to EAGAIN if the daemon took too long. */
static enum daemon_state read_answer(int socket)
{
	enum daemon_state state = DAEMON_ABSENT;
	unsigned char byte;

	errno = 0;
	while (read(socket, &byte, 1) == 1) {
		if (!byte)
			return read(socket, &byte, 1) == 1 ? byte : state;
		fputc(byte, stderr);
		state = DAEMON_FAILED;
	}
	return state;
}

void daemon_start(const struct settings *settings)
{
	int pair[2];
	pid_t pid;

	fflush(stdout);
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
		die_errno("Couldn't start oprofiled");
	pid = fork();
	if (pid < 0)
		die_errno("Couldn't start oprofiled");
	if (!pid) {
		run(settings, pair[1]);
		exit(EXIT_SUCCESS);
	}
	close(pair[1]);
	if (read_answer(pair[0]) != DAEMON_PAUSED)
		die("Couldn't start oprofiled");
	close(pair[0]);
}

enum daemon_state daemon_order(enum daemon_order order, pid_t *pid)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	enum daemon_state state = DAEMON_ABSENT;
	socklen_t size = sizeof(struct ucred);
	struct ucred peer = {};
	char byte = order;

	if (fd < 0)
		die_errno("cannot make a socket");
	if (!connect(fd, (const struct sockaddr *)&address, sizeof(address)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	    send(fd, &byte, 1, MSG_NOSIGNAL) == 1) {
		set_timeout(fd, order == ORDER_SHUTDOWN ? SHUTDOWN_SECONDS :
							  ORDER_SECONDS);
		state = read_answer(fd);
		if (errno == EAGAIN &&
		    (order != ORDER_SHUTDOWN || peer.pid <= 0))
			die("the daemon does not answer; --shutdown ends it");
		if (errno == EAGAIN) {
			warnx("the daemon does not answer, and is killed");
			kill(peer.pid, SIGKILL);
			state = read_answer(fd);
		}
	}
	if (pid)
		*pid = peer.pid;
	close(fd);
	return state;
}
