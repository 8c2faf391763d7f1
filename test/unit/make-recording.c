// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the recording that standard input describes, a line of words at a
 * time, in which %XX stands for a byte:
 *
 *	event NAME PERIOD HZ		"cpu-clock" and "wall-clock" are clocks
 *	info KEY VALUE
 *	tally NAME VALUE
 *	task PID TID CPU COMM EXE	for the samples that follow
 *	cgroup PATH			and so are these four
 *	state NAME
 *	stack END			"whole", "no_rule"...
 *	time NS [SPAN-NS]		a span of 250 ms unless given
 *	command LINE			of the task's process
 *	ask				reads command lines, as the recorder does
 *	sample EVENT COUNT FRAME...	innermost first
 *	name				names locations, as the recorder does
 *	flush				ends a gzip member
 *	crash				exits without finishing
 *
 * A frame is IMAGE|OFFSET[|SYMBOL[|START]], in hex.  An image is a path,
 * [kernel], [vdso], [anon] or [MODULE], with =BUILD-ID after it if need be.  A
 * file that exists supplies its own build ID.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/client/command_lines.h"
#include "lib/pprof/recording_format.h"
#include "lib/profile/cgroup.h"
#include "lib/symbols/namer.h"
#include "lib/base/util.h"

static struct profile profile = { .start_ns = 1000000000ULL * 1000000000 };
static struct context task = CONTEXT_UNKNOWN;

static char *decode(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (in[0] == '%' && in[1] && in[2]) {
			*out++ = (char)strtoul((char[]){ in[1], in[2], 0 },
					       NULL, 16);
			in += 2;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return text;
}

static char *word(char **line)
{
	if (!*line)
		die("a line is too short");
	return decode(strsep(line, " "));
}

static uint64_t number(char **line)
{
	return strtoull(word(line), NULL, 10);
}

static uint32_t add_mapping(char *image)
{
	struct mapping mapping = { .path = decode(strsep(&image, "=")) };
	char build_id[BUILD_ID_SIZE];
	int fd;

	mapping.build_id = image;
	if (!strcmp(mapping.path, "[kernel]")) {
		mapping.kind = MAPPING_KERNEL;
	} else if (!strcmp(mapping.path, "[vdso]")) {
		mapping.kind = MAPPING_VDSO;
	} else if (!strcmp(mapping.path, "[anon]")) {
		mapping.kind = MAPPING_ANON;
		mapping.pid = task.pid;
	} else if (mapping.path[0] == '[') {
		mapping.kind = MAPPING_MODULE;
	} else if (!image) {
		fd = open(mapping.path, O_RDONLY | O_NONBLOCK);
		if (fd >= 0) {
			mapping_identify(&mapping, fd, build_id);
			close(fd);
		}
	}
	return profile_add_mapping(&profile, &mapping);
}

static uint32_t add_frame(char *frame)
{
	uint32_t mapping = add_mapping(strsep(&frame, "|"));
	uint64_t offset, start;
	uint32_t location;
	char *symbol;

	if (!frame)
		die("a frame has no offset");
	offset = strtoull(strsep(&frame, "|"), NULL, 16);
	location = profile_add_location(&profile, mapping, offset);
	symbol = strsep(&frame, "|");
	start = frame ? strtoull(frame, NULL, 16) : offset;
	if (symbol)
		location_set_symbol(&profile, location, decode(symbol), start);
	return location;
}

static void add_sample(char *line)
{
	uint32_t frames[PROFILE_MAX_DEPTH];
	uint32_t event = number(&line);
	uint64_t count = number(&line);
	unsigned int depth = 0;

	while (line && depth < PROFILE_MAX_DEPTH)
		frames[depth++] = add_frame(strsep(&line, " "));
	profile_add_sample(&profile, event,
			   profile_add_context(&profile, &task), frames, depth,
			   count);
}

static void add_event(char *line)
{
	struct event event = { .name = word(&line) };

	event.clock = !strcmp(event.name, "cpu-clock") ||
		      !strcmp(event.name, EVENT_WALL_CLOCK);
	event.period = number(&line);
	event.hz = number(&line);
	profile_add_event(&profile, &event);
}

static void set_task(char *line)
{
	static char *copy;

	free(copy);
	copy = xstrdup(line);
	line = copy;
	task.pid = number(&line);
	task.tid = number(&line);
	task.cpu = number(&line);
	task.comm = word(&line);
	task.exe = word(&line);
}

static void set_cgroup(char *line)
{
	static char container[CONTAINER_NAME_SIZE], *copy;

	free(copy);
	copy = xstrdup(word(&line));
	task.cgroup = copy;
	task.container = container_of_cgroup(copy, container);
}

static int find_name(const char *const *names, int count, const char *name)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(names[i], name))
			return i;
	die("what is '%s'?", name);
}

static void set_time(char *line)
{
	task.time_ns = number(&line);
	task.span_ns = line ? number(&line) : TIME_QUANTUM_NS;
}

static void set_tally(char *line)
{
	const char *name = word(&line);

	for (int i = 0; i < NR_TALLIES; i++)
		if (!strcmp(name, tally_names[i]))
			profile.tally[i] = strtoull(line, NULL, 10);
}

static void set_info(char *line)
{
	const char *key = word(&line);

	profile_set_info(&profile, key, decode(line));
}

static void name(struct namer *namer, struct workers *workers)
{
	int64_t deadline = now_ms() + 60000;

	namer_ask(namer, true);
	while (workers_wait(workers, deadline))
		;
	namer_settle(namer, true);
}

static void ask(struct workers *workers)
{
	static struct command_lines lines = { .profile = &profile };
	int64_t deadline = now_ms() + 60000;

	lines.workers = workers;
	command_lines_ask(&lines);
	while (workers_wait(workers, deadline))
		;
	command_lines_end_round(&lines);
}

int main(void)
{
	struct live_files files = { .profile = &profile,
				    .workers = workers_new() };
	struct namer *namer = namer_new(&files);
	struct recording_writer *writer =
		recording_writer_new(STDOUT_FILENO, &profile);
	char *text = NULL;
	size_t room = 0;

	while (getline(&text, &room, stdin) > 0) {
		char *line = text + strspn(text, "\t");
		const char *verb;

		line[strcspn(line, "\n")] = '\0';
		verb = word(&line);
		if (!strcmp(verb, "name"))
			name(namer, files.workers);
		else if (!strcmp(verb, "ask"))
			ask(files.workers);
		else if (!strcmp(verb, "crash"))
			_exit(0);
		else if (!strcmp(verb, "flush") && recording_flush(writer))
			die_errno("cannot write");
		else if (!line)
			continue;
		else if (!strcmp(verb, "sample"))
			add_sample(line);
		else if (!strcmp(verb, "event"))
			add_event(line);
		else if (!strcmp(verb, "task"))
			set_task(line);
		else if (!strcmp(verb, "command"))
			profile_add_command(
				&profile,
				&(struct command_line){ task.pid, task.exe,
							decode(line) });
		else if (!strcmp(verb, "cgroup"))
			set_cgroup(line);
		else if (!strcmp(verb, "state"))
			task.state =
				find_name(state_names, NR_THREAD_STATES, line);
		else if (!strcmp(verb, "stack"))
			task.stack_end =
				find_name(stack_end_names, NR_STACK_ENDS, line);
		else if (!strcmp(verb, "time"))
			set_time(line);
		else if (!strcmp(verb, "tally"))
			set_tally(line);
		else if (!strcmp(verb, "info"))
			set_info(line);
		else
			die("what is '%s'?", verb);
	}
	if (recording_finish(writer))
		die_errno("cannot write");
	workers_free(files.workers);
	namer_free(namer);
	live_files_free(&files);
	return 0;
}
