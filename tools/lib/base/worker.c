// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/util.h"
#include "lib/base/worker.h"

#define REQUESTS STDIN_FILENO
#define REPLIES 3

/* As /proc knows it, which may be that of another PID namespace. */
static char parent_name[16];
static int job_file = -1;

int job_open_file(void)
{
	char path[64];

	if (job_file < 0 || !*parent_name) {
		errno = EBADF;
		return -1;
	}
	snprintf(path, sizeof(path), "/proc/%s/fd/%d", parent_name, job_file);
	return open_regular(AT_FDCWD, path, 0);
}

static void receive(void *buffer, size_t size)
{
	while (size) {
		ssize_t got = read(REQUESTS, buffer, size);

		if (got <= 0)
			_exit(EXIT_SUCCESS);
		buffer = (char *)buffer + got;
		size -= got;
	}
}

/* With no signal handlers, a write to a pipe is short only after a SIGSTOP. */
static void reply(const char *bytes, size_t size, bool failed)
{
	struct worker_reply header = { size, failed };
	const struct iovec parts[] = { { &header, sizeof(header) },
				       { (void *)bytes, size } };
	ssize_t sent = writev(REPLIES, parts, ARRAY_SIZE(parts));

	for (sent -= sizeof(header); sent >= 0 && (size_t)sent < size;) {
		bytes += sent;
		size -= sent;
		sent = write(REPLIES, bytes, size);
	}
	if (sent < 0)
		_exit(EXIT_FAILURE);
}

struct result {
	char *bytes;
	size_t size;
};

/* open_memstream() would clear and copy megabytes of tables as it grew. */
static ssize_t add_to_result(void *cookie, const char *bytes, size_t size)
{
	struct result *result = cookie;

	if (size > WORKER_RESULT_LIMIT - result->size)
		return 0;
	memcpy(ARRAY_EXTEND(result->bytes, result->size, size), bytes, size);
	return (ssize_t)size;
}

static void serve(void)
{
	struct worker_request request;
	struct result result = {};
	char *input, *error;
	FILE *out;

	receive(&request, sizeof(request));
	input = xmalloc(request.size);
	receive(input, request.size);
	job_file = request.file;

	out = fopencookie(&result, "w",
			  (cookie_io_functions_t){ .write = add_to_result });
	if (!out)
		die("out of memory");
	error = request.run(input, request.size, out);
	if (!error && (fflush(out) || ferror(out)))
		error = xstrdup("it is too large");
	fclose(out);
	reply(error ?: result.bytes, error ? strlen(error) : result.size,
	      error);
	free(error);
	free(result.bytes);
	free(input);
}

/* die() must not run the parent's exit handlers, nor flush its buffers. */
static void leave(void)
{
	_exit(EXIT_FAILURE);
}

static void keep_only(int requests, int replies)
{
	replies = fcntl(replies, F_DUPFD, REPLIES + 1);
	/* Standard output and error become this too, and so take no writes. */
	for (int fd = 0; fd < REPLIES; fd++)
		dup2(requests, fd);
	if (dup2(replies, REPLIES) < 0 || chdir("/"))
		leave();
	closefrom(REPLIES + 1);
}

static void reset_signals(void)
{
	sigset_t none;

	for (int number = 1; number < SIGSYS; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The limit is on top of what came with the fork. */
static void limit_memory(void)
{
	int fd = open("/proc/self/statm", O_RDONLY);
	struct rlimit limit = {};
	char pages[32] = "";

	setrlimit(RLIMIT_CORE, &limit);
	if (fd >= 0 && read(fd, pages, sizeof(pages) - 1) < 0)
		leave();
	close(fd);
	limit.rlim_cur = limit.rlim_max =
		strtoull(pages, NULL, 10) * getpagesize() + WORKER_MEMORY_LIMIT;
	setrlimit(RLIMIT_AS, &limit);
}

pid_t worker_start(int requests, int replies)
{
	pid_t parent = getpid(), pid;

	memset(parent_name, 0, sizeof(parent_name));
	if (readlink("/proc/self", parent_name, sizeof(parent_name) - 1) < 0)
		*parent_name = '\0';
	pid = fork();
	if (pid)
		return pid;

	atexit(leave);
	keep_only(requests, replies);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		leave();
	prctl(PR_SET_NAME, "opctl-worker");
	setsid();
	reset_signals();
	limit_memory();
	for (;;)
		serve();
}
