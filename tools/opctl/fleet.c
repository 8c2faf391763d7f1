// SPDX-License-Identifier: GPL-2.0
/* opctl serve and opctl push are another program, so that opctl links no HTTP. */
#include <errno.h>
#include <libgen.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "opctl/commands.h"

#define FLEET_PROGRAM "../libexec/opctl-fleet"

static int hand_over(char *command, int argc, char **argv)
{
	char **arguments = xcalloc(argc + 2, sizeof(*arguments));
	char *own = realpath("/proc/self/exe", NULL);

	if (!own)
		die_errno("cannot find this program's directory");
	arguments[0] = xasprintf("%s/" FLEET_PROGRAM, dirname(own));
	arguments[1] = command;
	memcpy(arguments + 2, argv + 1, (argc - 1) * sizeof(*argv));
	execv(arguments[0], arguments);
	if (errno == ENOENT)
		die("there is no %s; install the package nmiprof-fleet, or build with libmicrohttpd and libcurl",
		    escape(arguments[0]));
	die_errno("cannot run %s", escape(arguments[0]));
}

int cmd_push(int argc, char **argv)
{
	return hand_over("push", argc, argv);
}

int cmd_serve(int argc, char **argv)
{
	return hand_over("serve", argc, argv);
}
