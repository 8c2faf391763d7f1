// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "fleet/options.h"
#include "lib/base/escape.h"
#include "lib/base/file.h"

#define SECRET_LIMIT 4096

void usage_error(const char *format, ...)
{
	va_list arguments;

	if (format) {
		va_start(arguments, format);
		vwarnx(format, arguments);
		va_end(arguments);
	}
	fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
	exit(EXIT_FAILURE);
}

char *read_whole(const char *path)
{
	char *error, *text;
	size_t size;

	text = read_file(path, &size, &error);
	if (!text)
		die("%s", error);
	return text;
}

char *read_secret(const char *path)
{
	char *text = read_whole(path), *secret = skip_byte_order_mark(text);
	struct stat status;
	size_t length;

	secret += strspn(secret, " \t\r\n");
	length = strlen(secret);
	while (length && isspace((unsigned char)secret[length - 1]))
		length--;
	if (!length || length > SECRET_LIMIT)
		die("%s must hold one line, of 1 to %d bytes", escape(path),
		    SECRET_LIMIT);
	for (size_t i = 0; i < length; i++)
		if (iscntrl((unsigned char)secret[i]))
			die("%s must hold one line, with no control character",
			    escape(path));
	if (!stat(path, &status) && status.st_mode & 0004)
		warnx("every user can read %s", escape(path));
	secret = xstrndup(secret, length);
	free(text);
	return secret;
}

void fleet_option(struct fleet_options *options, int option, const char *help)
{
	struct recorder_options *sampling = &options->sampling;

	switch (option) {
	case 'F':
		sampling->hz =
			parse_option_number("-F", optarg, 1, FLEET_MAX_HZ);
		break;
	case 'G':
		if (!is_cgroup_path(optarg))
			usage_error("'%s' is not the path of a cgroup",
				    escape(optarg));
		sampling->cgroup = optarg;
		break;
	case OPTION_CALL_GRAPH:
		sampling->frame_pointers = !strcmp(optarg, "fp");
		if (!sampling->frame_pointers && strcmp(optarg, "dwarf") != 0)
			usage_error("--call-graph takes dwarf or fp, not '%s'",
				    escape(optarg));
		break;
	case OPTION_SOURCE:
		if (!*optarg || optarg[strcspn(optarg, " \t\r\n")])
			usage_error("'%s' is not a source", escape(optarg));
		sampling->source = optarg;
		break;
	case OPTION_RUN_AS:
		options->user = optarg;
		break;
	case OPTION_TOKEN_FILE:
		options->token = read_secret(optarg);
		break;
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	default:
		usage_error(NULL);
	}
}
