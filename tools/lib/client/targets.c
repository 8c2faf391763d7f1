// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <poll.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/fields.h"
#include "lib/base/util.h"
#include "lib/client/targets.h"
#include "lib/profile/cgroup.h"

/* The third line of /proc/TID/status lies within this. */
#define STATUS_HEAD_SIZE 256

static void put_list(FILE *out, const char *key, const struct task_list *list)
{
	for (unsigned int i = 0; i < list->nr; i++)
		fprintf(out, "%s%d", i ? "," : key, list->numbers[i]);
}

static uint64_t number_of_user(const char *user)
{
	const struct passwd *entry;
	uint64_t number;

	if (parse_u64(user, 10, &number))
		return number;
	entry = getpwnam(user);
	if (!entry)
		die("there is no user '%s'", escape(user));
	return entry->pw_uid;
}

/* The module parts its settings at white space. */
static void put_octal_escaped(FILE *out, const char *text)
{
	for (const unsigned char *c = (const void *)text; *c; c++)
		fprintf(out,
			*c > ' ' && *c < 0x7f && *c != '\\' ? "%c" : "\\%03o",
			*c);
}

void targets_put_settings(FILE *out, const struct targets *targets)
{
	put_list(out, " pid=", &targets->processes);
	put_list(out, targets->descendants ? " descendants=" : " children=",
		 &targets->processes);
	put_list(out, " tid=", &targets->threads);
	if (targets->own_commands)
		fprintf(out, " commands=%d", getpid());
	if (targets->user)
		fprintf(out, " uid=%" PRIu64, number_of_user(targets->user));
	if (targets->cgroup) {
		fputs(" cgroup=", out);
		put_octal_escaped(out, cgroup_from_root(targets->cgroup));
	}
	if (targets->cpus) {
		fputs(" cpus=", out);
		put_octal_escaped(out, targets->cpus);
	}
}

char *targets_describe(const struct targets *targets)
{
	char *text, *description;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	put_list(out, ", pid ", &targets->processes);
	if (targets->descendants)
		fputs(" with descendants", out);
	put_list(out, ", tid ", &targets->threads);
	if (targets->user)
		fprintf(out, ", user %s", targets->user);
	if (targets->cgroup)
		fprintf(out, ", cgroup %s", cgroup_from_root(targets->cgroup));
	if (targets->cpus)
		fprintf(out, ", CPU %s", targets->cpus);
	xclose_memstream(out);
	description = xstrdup(size ? text + strlen(", ") : "");
	free(text);
	return description;
}

static bool is_listed(const struct task_list *list, uint64_t number)
{
	for (unsigned int i = 0; i < list->nr; i++)
		if ((uint64_t)list->numbers[i] == number)
			return true;
	return false;
}

static unsigned int count_unlisted(const char *path,
				   const struct task_list *list)
{
	char *line = read_first_line(path), *rest = line, *word;
	unsigned int count = 0;
	uint64_t number;

	while ((word = strsep(&rest, " ")))
		count += parse_u64(word, 10, &number) &&
			 !is_listed(list, number);
	free(line);
	return count;
}

static unsigned int count_unlisted_children(pid_t pid,
					    const struct task_list *list)
{
	char *pattern = xasprintf("/proc/%d/task/*/children", pid);
	unsigned int count = 0;
	glob_t found = {};

	glob(pattern, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		count += count_unlisted(found.gl_pathv[i], list);
	globfree(&found);
	free(pattern);
	/* We may be among them ourselves. */
	return count - (count && pid == getppid());
}

void targets_warn_of_children(const struct targets *targets)
{
	const struct task_list *list = &targets->processes;

	for (unsigned int i = 0; !targets->descendants && i < list->nr; i++) {
		unsigned int count =
			count_unlisted_children(list->numbers[i], list);

		if (count)
			warnx("process %d has %u %s already, which -p leaves out; add --descendants",
			      list->numbers[i], count,
			      count == 1 ? "child" : "children");
	}
}

static int open_process(pid_t pid)
{
	int fd = syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0 && errno == ESRCH)
		die("there is no process %d", pid);
	if (fd < 0 && (errno == EINVAL || errno == ENOENT))
		die("%d is a thread; give the number of its process, or use -t",
		    pid);
	if (fd < 0)
		die_errno("cannot watch process %d", pid);
	return fd;
}

/* A thread has no pidfd before Linux 6.9.  Its "stat" would wait for an exec. */
static int open_thread(pid_t tid)
{
	char *path = xasprintf("/proc/%d/status", tid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT)
		die("there is no thread %d", tid);
	if (fd < 0)
		die_errno("cannot watch thread %d", tid);
	free(path);
	return fd;
}

static bool thread_has_exited(int fd)
{
	char head[STATUS_HEAD_SIZE] = "";

	return pread(fd, head, sizeof(head) - 1, 0) <= 0 ||
	       strstr(head, "\nState:\tZ");
}

void target_watch_open(struct target_watch *watch,
		       const struct targets *targets)
{
	watch->nr_processes = targets->processes.nr;
	watch->nr_threads = targets->threads.nr;
	for (unsigned int i = 0; i < watch->nr_processes; i++)
		watch->processes[i] =
			open_process(targets->processes.numbers[i]);
	for (unsigned int i = 0; i < watch->nr_threads; i++)
		watch->threads[i] = open_thread(targets->threads.numbers[i]);
}

void target_watch_close(struct target_watch *watch)
{
	while (watch->nr_processes)
		close(watch->processes[--watch->nr_processes]);
	while (watch->nr_threads)
		close(watch->threads[--watch->nr_threads]);
}

int target_watch_fd(const struct target_watch *watch)
{
	for (unsigned int i = 0; i < watch->nr_processes; i++) {
		struct pollfd exited = { watch->processes[i], POLLIN, 0 };

		if (poll(&exited, 1, 0) <= 0)
			return exited.fd;
	}
	return -1;
}

bool target_watch_is_over(const struct target_watch *watch)
{
	for (unsigned int i = 0; i < watch->nr_threads; i++)
		if (!thread_has_exited(watch->threads[i]))
			return false;
	return (watch->nr_processes || watch->nr_threads) &&
	       target_watch_fd(watch) < 0;
}
