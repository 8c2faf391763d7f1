// SPDX-License-Identifier: GPL-2.0
/* Chooses a command, by the program's name or by its first argument. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/escape.h"
#include "opctl/commands.h"
#include "opctl/perf_habits.h"
#include "uapi/version.h"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
};

static const struct command subcommands[] = {
	{ "record", cmd_record, "sample a command, processes or the machine" },
	{ "report", cmd_report, "show where the time went" },
	{ "top", cmd_top, "show the hottest functions, live" },
	{ "annotate", cmd_annotate, "show a function by line and instruction" },
	{ "flame", cmd_flame, "draw the stacks as a flame graph" },
	{ "diff", cmd_diff, "show what changed between two recordings" },
	{ "export", cmd_export,
	  "write plain pprof, folded stacks or gmon.out" },
	{ "script", cmd_script, "print each sample, as perf script does" },
	{ "count", cmd_count, "count events, exactly" },
	{ "events", cmd_events, "list what this machine can count" },
	{ "merge", cmd_merge, "sum recordings, or repair a torn one" },
	{ "import", cmd_import,
	  "convert perf script's text, folded stacks or a capture" },
	{ "serve", cmd_serve, "answer Parca, Alloy and pprof over HTTP" },
	{ "push", cmd_push, "record for good, and send it to Pyroscope" },
	{ "status", cmd_status, "show what the module is doing" },
	{ "selftest", cmd_selftest,
	  "check this machine against known answers" },
	{},
};

static const struct command perf_names[] = {
	{ "list", cmd_events, NULL },
	{ "stat", cmd_stat, NULL },
	{},
};

/* Each is "opctl NAME", and all but opcontrol a link too: OLD_NAMES in rules.mk. */
static const struct command old_names[] = {
	{ "perfex", cmd_perfex, NULL },
	{ "ocount", cmd_ocount, NULL },
	{ "op_help", cmd_op_help, NULL },
	{ "op_import", cmd_op_import, NULL },
	{ "op_merge", cmd_op_merge, NULL },
	{ "op_time", cmd_op_time, NULL },
	{ "op_to_source", cmd_op_to_source, NULL },
	{ "opannotate", cmd_opannotate, NULL },
	{ "opcontrol", cmd_opcontrol, NULL },
	{ "operf", cmd_operf, NULL },
	{ "ophelp", cmd_ophelp, NULL },
	{ "opreport", cmd_opreport, NULL },
	{ "oprofpp", cmd_oprofpp, NULL },
	{},
};

/* The subcommand that is running, if one is. */
static const char *running_name;
static char **running_argv;

void usage_error(const char *format, ...)
{
	va_list arguments;

	if (format) {
		va_start(arguments, format);
		vwarnx(format, arguments);
		va_end(arguments);
	} else if (running_name) {
		advise_on_perf_option(running_name, running_argv);
	}
	fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
	exit(EXIT_FAILURE);
}

static void print_help(FILE *out)
{
	fputs("Usage: opctl COMMAND [OPTION]...\n"
	      "Profile programs and the kernel with the nmiprof module.\n\n",
	      out);
	for (const struct command *c = subcommands; c->name; c++)
		fprintf(out, "  %-10s %s\n", c->name, c->summary);
	fputs("\nExample:\n"
	      "  opctl record -g ./prog && opctl report\n\n"
	      "'opctl COMMAND --help' lists the options of a command.\n"
	      "'opctl stat' and 'opctl list' are perf's names for count and events.\n",
	      out);
}

static const struct command *find(const struct command *table, const char *name)
{
	for (; table->name; table++)
		if (!strcmp(table->name, name))
			return table;
	return NULL;
}

static int run_subcommand(const char *name, int argc, char **argv)
{
	const struct command *command = find(subcommands, name) ?:
						find(perf_names, name);
	const char *advice = advice_on_perf_command(name);
	static char title[32];

	if (!command)
		usage_error("'%s' is not a command%s%s", escape(name),
			    advice ? "; " : "", advice ?: "");
	running_name = name;
	running_argv = argv;
	snprintf(title, sizeof(title), "opctl %s", name);
	program_invocation_short_name = title;
	argv[0] = title;
	return command->run(argc, argv);
}

static int run(int argc, char **argv)
{
	const struct command *old =
		find(old_names, program_invocation_short_name);
	char *help[3] = { NULL, "--help", NULL };

	if (old) {
		argv[0] = program_invocation_short_name;
		return old->run(argc, argv);
	}
	old = argc < 2 ? NULL : find(old_names, argv[1]);
	if (old) {
		program_invocation_short_name = argv[1];
		return old->run(argc - 1, argv + 1);
	}
	if (argc < 2) {
		print_help(stderr);
		return EXIT_FAILURE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V") ||
	    !strcmp(argv[1], "version")) {
		puts("opctl (nmiprof) " NMIPROF_VERSION);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "help") && argc > 2 && *argv[2] != '-')
		return run_subcommand(argv[2], 2, help);
	if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") ||
	    !strcmp(argv[1], "-h")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	return run_subcommand(argv[1], argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	if (fflush(stdout))
		die_errno("cannot write the output");
	if (ferror(stdout))
		die("cannot write the output");
	return status;
}
