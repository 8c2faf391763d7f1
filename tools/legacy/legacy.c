// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "legacy/legacy.h"
#include "lib/base/create.h"
#include "uapi/version.h"

static void print_version(void)
{
	/* Scripts look for "oprofile" and a version, to choose their options. */
	printf("%s: oprofile %s (nmiprof " NMIPROF_VERSION ")\n",
	       program_invocation_short_name,
	       strcmp(program_invocation_short_name, "opcontrol") ? "1.4.0" :
								    "0.9.9");
}

static bool is_any_of(const char *text, const char *one, const char *other)
{
	return !strcmp(text, one) || !strcmp(text, other);
}

int legacy_getopt(int argc, char **argv, const char *letters,
		  const struct option *options, const char *help)
{
	char letter[3] = "-";
	const char *last;
	int c, which = 0, before = optind ?: 1;

	opterr = 0;
	c = getopt_long(argc, argv, letters, options, &which);
	if (!c)
		die("--%s is not supported", options[which].name);
	if (c != '?' && c != ':')
		return c;

	last = argv[optind - 1];
	if (c == ':')
		usage_error("%s needs a value", escape(last));
	if (optopt == '?' || optopt == 'h' ||
	    (!optopt && is_any_of(last, "--help", "--usage"))) {
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	}
	if (optopt == 'v' || (!optopt && !strcmp(last, "--version"))) {
		print_version();
		exit(EXIT_SUCCESS);
	}
	letter[1] = optopt;
	/* In the midst of a cluster, optind has not moved. */
	if (optopt && (optind == before || strncmp(last, "--", 2) != 0))
		last = letter;
	usage_error("Unknown option \"%s\"", escape(last));
}

void list_add(struct strtab *list, const char *items)
{
	char *copy = xstrdup(items), *rest = copy;

	while (rest)
		strtab_add(list, strsep(&rest, ","));
	free(copy);
}

bool list_matches(const struct strtab *list, const char *text)
{
	for (uint32_t i = 0; i < list->nr_strings; i++)
		if (!strcmp(list->strings[i], text) ||
		    !fnmatch(list->strings[i], text, 0))
			return true;
	return false;
}

uint64_t parse_c_number(const char *what, const char *text)
{
	uint64_t number;

	if (!parse_u64(text, 0, &number))
		die("%s must be a number, not '%s'", what, escape(text));
	return number;
}

double parse_percent(const char *what, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || !is_any_of(end, "", "%") ||
	    !(percent >= 0 && percent <= 100))
		die("%s must be a percentage from 0 to 100, not '%s'", what,
		    escape(text));
	return percent;
}

char *absolute_path(const char *path)
{
	char *directory, *whole;

	if (*path == '/')
		return xstrdup(path);
	directory = getcwd(NULL, 0);
	if (!directory)
		die_errno("cannot find the current directory");
	whole = xasprintf("%s/%s", strcmp(directory, "/") ? directory : "",
			  path);
	free(directory);
	return whole;
}

void make_directories(const char *path)
{
	int directory = open_directory(path, true);

	if (directory < 0)
		die_errno("cannot make %s", escape(path));
	close(directory);
}
