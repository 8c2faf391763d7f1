// SPDX-License-Identifier: GPL-2.0
/* Runs a command as the guest's unprivileged user; busybox has no such applet. */

#include <err.h>
#include <grp.h>
#include <unistd.h>

#define USER_ID 1000

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: as_user COMMAND [ARGUMENT]...");
	if (setgroups(0, NULL) || setgid(USER_ID) || setuid(USER_ID))
		err(126, "cannot drop privilege");
	execvp(argv[1], argv + 1);
	err(127, "%s", argv[1]);
}
