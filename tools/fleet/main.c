// SPDX-License-Identifier: GPL-2.0
/* opctl-fleet: the commands that speak HTTP, so that opctl need not link it. */
#include <errno.h>
#include <signal.h>

#include "fleet/commands.h"
#include "lib/base/util.h"

int main(int argc, char **argv)
{
	bool serve = argc > 1 && !strcmp(argv[1], "serve");

	if (!serve && (argc < 2 || strcmp(argv[1], "push") != 0))
		die("run 'opctl serve' or 'opctl push'");
	argv[1] = serve ? "opctl serve" : "opctl push";
	program_invocation_short_name = argv[1];
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	/* Several processes and threads share it. */
	setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
	return (serve ? cmd_serve : cmd_push)(argc - 1, argv + 1);
}
