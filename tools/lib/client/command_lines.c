// SPDX-License-Identifier: GPL-2.0
/* Reading /proc/PID/cmdline takes the process's mmap lock, so a worker does it. */
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/client/command_lines.h"

#define COMM_SIZE 16

struct question {
	uint32_t pid, tid;
	char comm[COMM_SIZE];
};

/* Frees @path.  Returns the bytes read, or 0. */
static size_t read_start(char *path, char *buffer, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, buffer, size);

	if (fd >= 0)
		close(fd);
	free(path);
	return length > 0 ? length : 0;
}

/* Has it neither gone nor become another program since it was sampled? */
static bool is_as_sampled(const struct question *question)
{
	char comm[COMM_SIZE] = "";
	size_t length = read_start(xasprintf("/proc/%u/task/%u/comm",
					     question->pid, question->tid),
				   comm, sizeof(comm));

	if (length && comm[length - 1] == '\n')
		comm[length - 1] = '\0';
	return length && !strncmp(comm, question->comm, COMM_SIZE - 1);
}

static char *read_command_line(const void *input, __maybe_unused size_t size,
			       FILE *out)
{
	const struct question *question = input;
	char line[COMMAND_LINE_LIMIT + 1];
	size_t length = read_start(xasprintf("/proc/%u/cmdline", question->pid),
				   line, sizeof(line));
	bool is_cut = length > COMMAND_LINE_LIMIT;

	if (!is_as_sampled(question))
		return NULL;
	length -= is_cut;
	while (length && !line[length - 1])
		length--;
	for (size_t i = 0; i < length; i++)
		fputc(line[i] ?: ' ', out);
	if (is_cut)
		fputs("...", out);
	return NULL;
}

static void take_line(void *line, size_t size, const char *error, void *arg)
{
	struct command_job *job = arg;

	if (!error && size)
		profile_add_command(job->lines->profile,
				    &(struct command_line){ job->pid, job->exe,
							    line });
	job->lines->nr_jobs--;
	job->lines = NULL;
	free(line);
}

static void submit(struct command_lines *lines, const struct context *context)
{
	struct question question = { .pid = context->pid, .tid = context->tid };
	struct command_job *job = lines->jobs;

	while (job->lines)
		job++;
	*job = (struct command_job){ lines, context->pid, context->exe };
	lines->nr_jobs++;
	snprintf(question.comm, sizeof(question.comm), "%s", context->comm);
	workers_submit(lines->workers,
		       &(struct job){ .run = read_command_line,
				      .input = &question,
				      .input_size = sizeof(question),
				      .file = -1,
				      .pid = context->pid,
				      .done = take_line,
				      .arg = job });
}

static bool was_sampled(const struct sampled_processes *round,
			const struct context *context)
{
	uint32_t hash = command_hash(context->pid, context->exe);

	index_for_each(&round->index, hash, slot)
		if (round->list[slot->id].pid == context->pid &&
		    round->list[slot->id].exe == context->exe)
			return true;
	return false;
}

/* One that missed a whole round is asked about again: its PID may be another's. */
void command_lines_ask(struct command_lines *lines)
{
	const struct profile *profile = lines->profile;
	struct sampled_processes *now = &lines->rounds[0];

	while (lines->nr_contexts_seen < profile->nr_contexts &&
	       lines->nr_jobs < COMMAND_LINE_JOBS) {
		const struct context *context =
			&profile->contexts[lines->nr_contexts_seen++];

		if (!*context->exe || context->pid == PROFILE_NONE ||
		    was_sampled(now, context))
			continue;
		index_add(&now->index, command_hash(context->pid, context->exe),
			  now->count);
		*ARRAY_APPEND(now->list, now->count) =
			(struct command_line){ .pid = context->pid,
					       .exe = context->exe };
		if (!was_sampled(&lines->rounds[1], context))
			submit(lines, context);
	}
}

static void free_round(struct sampled_processes *round)
{
	free(round->list);
	index_free(&round->index);
}

void command_lines_end_round(struct command_lines *lines)
{
	free_round(&lines->rounds[1]);
	lines->rounds[1] = lines->rounds[0];
	lines->rounds[0] = (struct sampled_processes){};
	lines->nr_contexts_seen = 0;
}

void command_lines_free(struct command_lines *lines)
{
	free_round(&lines->rounds[0]);
	free_round(&lines->rounds[1]);
}
