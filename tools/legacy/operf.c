// SPDX-License-Identifier: GPL-2.0
/* operf: "opctl record" into a session. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "legacy/event_spec.h"
#include "legacy/legacy.h"
#include "legacy/settings.h"
#include "legacy/store.h"
#include "lib/base/create.h"
#include "lib/client/module.h"
#include "opctl/child.h"
#include "opctl/heading.h"
#include "opctl/record/run.h"
#include "opctl/record/signals.h"

/* More lost than one in this many draws a warning. */
#define LOSS_TOLERATED 10000

static const char help[] =
	"Usage: operf [OPTION]... COMMAND [ARGUMENT]...\n"
	"       operf [OPTION]... --pid PID | --system-wide\n"
	"Take samples for opreport.  See also 'opctl record'.\n\n"
	"  -p, --pid PID                this process, until it exits or Ctrl-C\n"
	"  -s, --system-wide            the machine, until Ctrl-C\n"
	"  -e, --events EVENT,...       NAME:COUNT:MASK:KERNEL:USER; see ophelp\n"
	"  -g, --callgraph              record call stacks\n"
	"  -k, --vmlinux FILE           the kernel, for its lines and instructions\n"
	"  -d, --session-dir DIR        not ./oprofile_data\n"
	"  -a, --append                 add to the earlier samples\n"
	"  -c, --separate-cpu           report each CPU apart\n"
	"  -t, --separate-thread        report each thread apart\n"
	"  -V, --verbose LEVEL          say which source is used, and why\n";

static const struct option options[] = {
	{ "pid", required_argument, NULL, 'p' },
	{ "system-wide", no_argument, NULL, 's' },
	{ "events", required_argument, NULL, 'e' },
	{ "callgraph", no_argument, NULL, 'g' },
	{ "vmlinux", required_argument, NULL, 'k' },
	{ "session-dir", required_argument, NULL, 'd' },
	{ "append", no_argument, NULL, 'a' },
	{ "separate-cpu", no_argument, NULL, 'c' },
	{ "separate-thread", no_argument, NULL, 't' },
	{ "lazy-conversion", no_argument, NULL, 'l' },
	{ "verbose", required_argument, NULL, 'V' },
	{},
};

/* Static, since the engine's callbacks take no argument of ours. */
static struct {
	struct run_options run;
	struct profile profile;
	struct strtab events;
	const char *directory;
	unsigned int separate;
	bool append, verbose;
} operf = {
	.directory = STORE_LOCAL,
	.separate = SEPARATE_LIB | SEPARATE_KERNEL,
};

static void take_option(int option)
{
	struct session_options *session = &operf.run.session;
	char *vmlinux;

	switch (option) {
	case 'p':
		session->targets.processes.numbers[0] =
			parse_option_number("--pid", optarg, 1, INT_MAX);
		session->targets.processes.nr = 1;
		break;
	case 's':
		operf.run.all = true;
		break;
	case 'e':
		list_add(&operf.events, optarg);
		break;
	case 'g':
		session_ask_for_stacks(session);
		break;
	case 'k':
		vmlinux = find_vmlinux(optarg);
		profile_set_info(&operf.profile, INFO_VMLINUX, vmlinux);
		free(vmlinux);
		break;
	case 'd':
		operf.directory = optarg;
		break;
	case 'a':
		operf.append = true;
		break;
	case 'c':
		operf.separate |= SEPARATE_CPU;
		break;
	case 't':
		operf.separate |= SEPARATE_THREAD;
		break;
	case 'l':
		warnx("--lazy-conversion is not needed: there is nothing to convert");
		break;
	default:
		operf.verbose = true;
	}
}

/* Options that few programs but operf would have. */
static bool looks_like_ours(char *const *word)
{
	static const char *const prefixes[] = {
		"--event",	 "--callgraph", "--vmlinux",
		"--system-wide", "--separate-", "--session-dir",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(*word, prefixes[i], strlen(prefixes[i])))
			return true;
	return !strcmp(word[0], "-e") && word[1] && strchr(word[1], ':') &&
	       strspn(word[1], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") ==
		       strcspn(word[1], ":");
}

static void choose_target(char **command)
{
	bool has_pid = operf.run.session.targets.processes.nr;

	if (has_pid && operf.run.all)
		usage_error("give --pid or --system-wide, not both");
	if (!*command && !has_pid && !operf.run.all)
		usage_error("give a command, --pid or --system-wide");
	if (!*command)
		return;
	if (!child_can_run(*command))
		exit(EXIT_FAILURE);
	operf.run.argv = command;
	for (char **word = command + 1; *word; word++)
		if (looks_like_ours(word))
			warnx("%s goes to %s; options for operf come before the command",
			      escape(*word), escape(*command));
}

static void choose_events(void)
{
	if (!operf.events.nr_strings)
		strtab_add(&operf.events, DEFAULT_EVENT);
	module_load();
	for (uint32_t i = 0; i < operf.events.nr_strings; i++) {
		struct event_spec spec =
			event_spec_parse(operf.events.strings[i], true);

		event_spec_apply(&spec, &operf.run.session, &operf.profile,
				 true);
	}
}

static int open_output(const char *current)
{
	char *previous = store_path(operf.directory, "previous");

	if (!operf.append && !store_is_empty(current)) {
		store_remove(previous);
		if (rename(current, previous))
			die_errno("cannot keep the earlier samples as %s",
				  escape(previous));
	}
	free(previous);
	return store_add(current);
}

static void announce(const struct profile *profile)
{
	if (operf.verbose || profile->events[0].clock)
		warnx("sampling on the %s source: %s",
		      profile_info(profile, INFO_SOURCE),
		      escape(profile_info(profile, INFO_REASON) ?: "as asked"));
	if (!operf.run.argv)
		printf("operf: Press Ctl-c or 'kill -SIGINT %d' to stop profiling\n",
		       getpid());
	fflush(stdout);
	warnx("Profiler started");
}

static void write_log(void)
{
	const struct profile *profile = &operf.profile;
	char *path = store_path(operf.directory, "operf.log");
	int fd = create_file(path, operf.append ? O_APPEND : O_TRUNC, 0644);
	FILE *log = fd < 0 ? NULL : fdopen(fd, "w");
	uint64_t lost = profile_lost(profile);

	if (log)
		fprintf(log,
			"Nr. samples stored: %" PRIu64
			"\nNr. samples lost: %" PRIu64 "\n",
			profile_samples(profile), lost);
	if (!log || fclose(log))
		warn("cannot write %s", escape(path));
	if (lost * LOSS_TOLERATED > profile_samples(profile)) {
		fprintf(stderr,
			"WARNING: Lost samples detected! See %s for details.\n",
			escape(path));
		heading_warn_losses(profile);
	}
	free(path);
}

/* Ctrl-C is the usual way to end a profile. */
static bool command_failed(int status)
{
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT) {
		warnx("the command was killed by signal %d", WTERMSIG(status));
		return true;
	}
	if (WIFEXITED(status) && WEXITSTATUS(status))
		warnx("the command exited with status %d", WEXITSTATUS(status));
	return WIFEXITED(status) && WEXITSTATUS(status);
}

int cmd_operf(int argc, char **argv)
{
	char *separate;
	int c, status;
	bool failed;

	signals_hold();
	while ((c = legacy_getopt(argc, argv, "+:p:se:gk:d:actlV:", options,
				  help)) != -1)
		take_option(c);
	choose_target(argv + optind);
	choose_events();
	separate = separate_format(operf.separate);
	profile_set_info(&operf.profile, INFO_SEPARATE, separate);
	free(separate);

	operf.run.path = store_path(operf.directory, STORE_CURRENT);
	operf.run.open_output = open_output;
	operf.run.started = announce;
	status = record_run(&operf.run, &operf.profile, &failed);
	write_log();
	failed |= command_failed(status);
	fputs("\nProfiling done.\n", stderr);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
