// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/base/fields.h"
#include "lib/base/util.h"
#include "lib/client/module.h"
#include "lib/client/watchdog.h"
#include "uapi/watchdog.h"

#define SYSCTL "/proc/sys/kernel/nmi_watchdog"

void watchdog_pause(struct watchdog_pause *pause)
{
	int result;

	module_load();
	pause->fd = open(NMIPROF_PROC "/watchdog", O_WRONLY | O_CLOEXEC);
	if (pause->fd < 0 && errno == ENOENT)
		die("cannot pause the NMI watchdog: the module that is loaded is older than this program; unload it");
	if (pause->fd < 0 && (errno == EACCES || errno == EPERM))
		die("only root can pause the NMI watchdog");
	if (pause->fd < 0)
		die_errno("cannot open " NMIPROF_PROC "/watchdog");
	result = ioctl(pause->fd, NP_IOC_PAUSE_WATCHDOG);
	if (result < 0)
		die_errno("cannot pause the NMI watchdog: " SYSCTL);
	pause->was_on = result;
	if (!pause->was_on)
		close(pause->fd);
}

void watchdog_resume(struct watchdog_pause *pause)
{
	char *state;

	if (!pause->was_on)
		return;
	pause->was_on = false;
	close(pause->fd);
	state = read_first_line(SYSCTL);
	if (state && !strcmp(state, "0"))
		warnx("the NMI watchdog stays paused until the others who use the counters stop; 'opctl status' lists them");
	free(state);
}
