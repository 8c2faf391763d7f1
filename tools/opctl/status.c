// SPDX-License-Identifier: GPL-2.0
/* opctl status */
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/fields.h"
#include "lib/client/module.h"
#include "opctl/commands.h"

static const char help[] =
	"Usage: opctl status\n"
	"Show what the module is doing: the histogram, recording and counters.\n\n"
	"  -h, --help  print this\n\n"
	"Example:\n"
	"  opctl status | grep reason\n";

static void print_section(const char *title, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	if (!file) {
		printf("\n%s: cannot read %s: %m\n", title, path);
		return;
	}
	printf("\n%s (%s):\n", title, path);
	while (getline(&line, &size, file) > 0) {
		char *value = line;
		const char *key;

		line[strcspn(line, "\n")] = '\0';
		key = strsep(&value, " ");
		printf("  %-18s %s\n", escape(key), escape(value ?: ""));
	}
	free(line);
	fclose(file);
}

static void print_recorders(void)
{
	FILE *file = fopen(NMIPROF_PROC "/recorders", "re");
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return;
	for (int i = 0; getline(&line, &size, file) > 0; i++) {
		if (!i)
			puts("\nRecorders (pid uid state source events taken stored lost name):");
		line[strcspn(line, "\n")] = '\0';
		printf("  %s\n", escape(line));
	}
	free(line);
	fclose(file);
}

int cmd_status(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int c = getopt_long(argc, argv, "h", options, NULL);
	char *version;

	if (c == 'h') {
		fputs(help, stdout);
		return EXIT_SUCCESS;
	}
	if (c != -1)
		usage_error(NULL);
	if (optind < argc)
		usage_error("unexpected argument '%s'", escape(argv[optind]));

	module_load();
	if (!geteuid())
		oprofilefs_mount();

	version = read_first_line("/sys/module/nmiprof/version");
	printf("nmiprof %s is loaded\n", version ? escape(version) : "module");
	free(version);
	print_section("Histogram", NMIPROF_PROC "/status");
	if (oprofilefs_is_mounted())
		print_section("Recording", OPROFILEFS "/status");
	else
		puts("\nRecording: " OPROFILEFS " is not mounted");
	print_recorders();
	print_section("Counters", NMIPROF_PROC "/perfctr/info");
	return EXIT_SUCCESS;
}
