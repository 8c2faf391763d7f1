// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the module under opctl-fleet, so that its tests know every
 * sample.  Each is told of in the file $TAKEN, as "SERIES STACK COUNT", with the
 * names that a server should get.  $SHAPE makes them "wide", "long" or "hostile",
 * or "none", or adds the images of "churn".
 */
#include <stdio.h>

#include "lib/base/util.h"
#include "lib/client/module.h"
#include "lib/client/session.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

struct session {
	struct profile *profile;
	FILE *taken;
	const char *shape;
};

static unsigned int nr_rounds;

static const struct task {
	const char *series, *cgroup, *container, *exe;
} tasks[] = {
	{ "nginx", "/system.slice/nginx.service/worker", "", "/bin/a" },
	{ "getty", "/system.slice/system-getty.slice/getty@tty1.service", "",
	  "/bin/a" },
	{ "session", "/user.slice/user-1000.slice/session-12.scope", "",
	  "/bin/a" },
	{ "pipewire",
	  "/user.slice/user-1000.slice/user@1000.service/app.slice/pipewire.service",
	  "", "/bin/a" },
	{ "container,container=0123456789ab",
	  "/system.slice/docker-" ID ".scope", "0123456789ab", "/bin/a" },
	{ "kernel", "/", "", "" },
	{ "system", "/", "", "/bin/a" },
};

void module_load(void)
{
}

struct session *session_open(const struct session_options *options,
			     struct profile *profile)
{
	struct session *session = xcalloc(1, sizeof(*session));
	struct event event = { "cpu-clock", 1000000000 / options->hz,
			       options->hz, .clock = true };

	if (!strcmp(options->source, "absent"))
		die("there is no such source");
	warnx("a session is open");
	session->profile = profile;
	session->shape = getenv("SHAPE") ?: "";
	session->taken = fopen(getenv("TAKEN") ?: "/dev/null", "ae");
	profile_add_event(profile, &event);
	return session;
}

static uint32_t frame(struct profile *profile, const char *name,
		      uint64_t offset)
{
	struct mapping image = { MAPPING_FILE, .path = "/bin/a" };
	struct function function = { name, name, 16,
				     profile_add_mapping(profile, &image) };
	struct location location = { offset, function.mapping,
				     profile_add_function(profile, &function) };

	return profile_add_named_location(profile, &location);
}

/* @depth frames of @name, under the task @comm. */
static void add(struct session *session, const struct task *task,
		const char *comm, const char *name, unsigned int depth,
		uint64_t count)
{
	struct context context = CONTEXT_UNKNOWN;
	uint32_t frames[PROFILE_MAX_DEPTH];

	context.pid = strcmp(comm, "swapper") != 0;
	context.comm = comm;
	context.exe = task->exe;
	context.cgroup = task->cgroup;
	context.container = task->container;
	for (unsigned int i = 0; i < depth; i++)
		frames[i] = frame(session->profile, name, 16 + i);
	profile_add_sample(session->profile, 0,
			   profile_add_context(session->profile, &context),
			   frames, depth, count);
}

static void add_known(struct session *session, const struct task *task,
		      const char *name, unsigned int count)
{
	add(session, task, "task", name, 1, count);
	fprintf(session->taken, "%s task;%s %u\n", task->series, name, count);
}

static void add_many(struct session *session, int count, int name_length)
{
	for (int i = 0; i < count; i++) {
		char *name = xasprintf("f%0*d", name_length, i);

		add_known(session, tasks, name, 1);
		free(name);
	}
}

static void add_hostile(struct session *session)
{
	static const struct task odd = { "a_b__c_", "/a,b}\377c{", "",
					 "/bin/a" };
	char *name = xasprintf("%070000d", 0);

	add(session, &odd, "\xff\n", "\xc3(", 1, 1);
	fprintf(session->taken, "%s \\xff\\n;\\xc3( 1\n", odd.series);
	add(session, tasks, "task", name, 1, 1);
	fprintf(session->taken, "nginx task;%.900s 1\n", name);
	add(session, tasks, "task", "f", PROFILE_MAX_DEPTH, 1);
	fputs("nginx task", session->taken);
	for (int i = 0; i < 999; i++)
		fputs(";f", session->taken);
	fputs(" 1\n", session->taken);
	session->profile->tally[TALLY_LOST_CPU_BUFFER] += 3;
	free(name);
}

void session_collect(struct session *session)
{
	char *name;

	if (!strcmp(session->shape, "none"))
		return;
	name = xasprintf("round%u", ++nr_rounds);
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++)
		add_known(session, &tasks[i], name, 1 + i);
	add(session, tasks, "swapper", "idle", 1, 1000);
	add(session, tasks, "swapper", name, 1, 1);
	fprintf(session->taken, "nginx swapper;%s 1\n", name);
	if (nr_rounds == 1 && !strcmp(session->shape, "wide"))
		add_many(session, 17000, 1);
	if (nr_rounds == 1 && !strcmp(session->shape, "long"))
		add_many(session, 6000, 800);
	if (nr_rounds == 1 && !strcmp(session->shape, "hostile"))
		add_hostile(session);
	if (!strcmp(session->shape, "churn"))
		for (uint32_t pid = 1; pid < 5000; pid++)
			profile_add_mapping(session->profile,
					    &(struct mapping){ MAPPING_ANON,
							       "[anon]",
							       .pid = pid });
	fflush(session->taken);
	free(name);
}

void session_collect_all(struct session *session)
{
	session_collect(session);
}

void session_ask_for_stacks(struct session_options *options __maybe_unused)
{
}

void session_close(struct session *session)
{
	fclose(session->taken);
	free(session);
}

void session_start(struct session *session __maybe_unused)
{
}

void session_stop(struct session *session __maybe_unused)
{
}

bool session_is_running(const struct session *session __maybe_unused)
{
	return true;
}

bool session_poll(struct session *session __maybe_unused, struct pollfd *fds,
		  size_t nr, int timeout_ms)
{
	return poll(fds, nr, timeout_ms) >= 0;
}
