// SPDX-License-Identifier: GPL-2.0
/* The module's perfctr files. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libperfctr/files.h"
#include "libperfctr/include/perfctr-region.h"

#define MACHINE_DIR "/proc/nmiprof/perfctr"
#define OPROFILEFS_DIR "/dev/oprofile/perfctr"

static __thread char last_error[512];

const char *perfctr_error(void)
{
	return last_error;
}

int nmiprof_fail(int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(last_error, sizeof(last_error), format, arguments);
	va_end(arguments);
	errno = error;
	return -1;
}

static int open_in_task(pid_t pid, pid_t tid, const char *name, int flags)
{
	char task[32], path[96];
	int fd;

	if (tid)
		snprintf(task, sizeof(task), "%d/task/%d", pid, tid);
	else
		snprintf(task, sizeof(task), "%d", pid);

	/* /proc may belong to another PID namespace, but thread-self holds. */
	if (tid == gettid())
		snprintf(path, sizeof(path), "/proc/thread-self/perfctr/%s",
			 name);
	else
		snprintf(path, sizeof(path), "/proc/%s/perfctr/%s", task, name);
	fd = open(path, flags);
	if (fd >= 0 || errno != ENOENT)
		return fd;

	snprintf(path, sizeof(path), OPROFILEFS_DIR "/%s/%s", task, name);
	return open(path, flags);
}

static int explain_open(pid_t task)
{
	int error = errno;

	if (error == EACCES)
		return nmiprof_fail(error, "counting needs CAP_PERFMON%s",
				    task ? ", or the module's allow_users=1" :
					   " for the machine");
	if (error != ENOENT)
		return nmiprof_fail(error, "%s", strerror(error));
	if (access(MACHINE_DIR, F_OK))
		return nmiprof_fail(ENODEV, "the nmiprof module is not loaded");
	if (access("/proc/self/perfctr", F_OK) && access(OPROFILEFS_DIR, F_OK))
		return nmiprof_fail(
			ENOENT,
			"this kernel has no /proc/<pid>/perfctr: mount oprofilefs on /dev/oprofile");
	return nmiprof_fail(ESRCH, "there is no task %d", task);
}

int nmiprof_open(pid_t pid, pid_t tid, const char *name, int flags)
{
	char path[64];
	int fd;

	if (pid) {
		fd = open_in_task(pid, tid, name, flags | O_CLOEXEC);
	} else {
		snprintf(path, sizeof(path), MACHINE_DIR "/%s", name);
		fd = open(path, flags | O_CLOEXEC);
	}
	return fd < 0 ? explain_open(tid ? tid : pid) : fd;
}

int nmiprof_write(int fd, const char *text)
{
	const char *sentence = NULL;
	char *state;
	int error;

	if (write(fd, text, strlen(text)) >= 0)
		return 0;

	/* The sentence is the last line that the descriptor reads. */
	error = errno;
	state = nmiprof_read_all(fd);
	if (state && *state) {
		state[strlen(state) - 1] = '\0';
		sentence = strrchr(state, '\n');
		sentence = sentence ? sentence + 1 : state;
	}
	if (sentence && !strncmp(sentence, "error ", strlen("error ")))
		nmiprof_fail(error, "%s", sentence + strlen("error "));
	else
		nmiprof_fail(error, "%s", strerror(error));
	free(state);
	errno = error;
	return -1;
}

/* The coverage is read as two integers, so that no locale can change it. */
bool nmiprof_parse_row(char *line, struct nmiprof_row *row)
{
	unsigned long percent;

	row->name = strsep(&line, " ");
	if (!line)
		return false;
	row->count = strtoull(line, &line, 10);
	percent = strtoul(line, &line, 10);
	if (*line != '.')
		return false;
	row->coverage =
		(double)(percent * 100 + strtoul(line + 1, &line, 10)) / 100;
	row->from_tsc = !strcmp(line, " tsc");
	row->in_turns = *line && !row->from_tsc;
	row->covered = strtoull(line, &line, 10);
	row->time = strtoull(line, &line, 10);
	return true;
}

static bool begins_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

void nmiprof_parse_state(char *text, struct nmiprof_state *state)
{
	memset(state, 0, sizeof(*state));

	while (text && !begins_with(text, "cpu ") &&
	       !begins_with(text, "task ")) {
		char *line = strsep(&text, "\n");
		struct nmiprof_row row;

		if (begins_with(line, "note ")) {
			line += strlen("note ");
			state->status = strsep(&line, " ");
			state->note = line;
		} else if (begins_with(line, "error ") ||
			   !nmiprof_parse_row(line, &row)) {
			continue;
		} else if (!strcmp(row.name, "calls")) {
			state->calls = row.count;
		} else if (!strcmp(row.name, "uncounted-tasks")) {
			state->uncounted_tasks = row.count;
		} else if (state->nr_rows <= NMIPROF_MAX_EVENTS) {
			state->rows[state->nr_rows++] = row;
			if (!strcmp(row.name, "tsc"))
				state->tsc = row.count;
		}
	}
	state->rest = text;
}

int nmiprof_read_state(int fd, char buffer[NMIPROF_STATE_SIZE],
		       struct nmiprof_state *state)
{
	ssize_t size = pread(fd, buffer, NMIPROF_STATE_SIZE - 1, 0);

	if (size < 0)
		return -1;
	buffer[size] = '\0';
	nmiprof_parse_state(buffer, state);
	return 0;
}

char *nmiprof_read_all(int fd)
{
	size_t size = 0, room = NMIPROF_STATE_SIZE;
	char *text = NULL;

	for (;; room *= 2) {
		char *larger = realloc(text, room);
		ssize_t got;

		if (!larger)
			break;
		text = larger;
		got = pread(fd, text + size, room - size - 1, (off_t)size);
		if (got < 0)
			break;
		size += got;
		if (size < room - 1) {
			text[size] = '\0';
			return text;
		}
	}
	free(text);
	return NULL;
}
