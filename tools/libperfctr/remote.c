// SPDX-License-Identifier: GPL-2.0
/* rvperfctr: the counters of another thread, which need not be stopped. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "libperfctr/thread.h"

struct rvperfctr {
	int fd;
	int pid;
};

struct rvperfctr *rvperfctr_open(int pid)
{
	struct rvperfctr *remote;

	if (pid <= 0) {
		nmiprof_fail(ESRCH, "there is no task %d", pid);
		return NULL;
	}
	remote = malloc(sizeof(*remote));
	if (!remote)
		return NULL;
	remote->pid = pid;
	remote->fd = nmiprof_thread_open(pid, pid, true);
	if (remote->fd >= 0)
		return remote;
	free(remote);
	return NULL;
}

void rvperfctr_close(struct rvperfctr *remote)
{
	close(remote->fd);
	free(remote);
}

int rvperfctr_pid(const struct rvperfctr *remote)
{
	return remote->pid;
}

int rvperfctr_info(const struct rvperfctr *remote, struct perfctr_info *info)
{
	return perfctr_info(remote->fd, info);
}

int rvperfctr_control(const struct rvperfctr *remote,
		      const struct vperfctr_control *control)
{
	return _vperfctr_control(remote->fd, control);
}

int rvperfctr_read_ctrs(const struct rvperfctr *remote,
			struct perfctr_sum_ctrs *sum)
{
	return _vperfctr_read_sum(remote->fd, sum);
}

int rvperfctr_read_state(const struct rvperfctr *remote,
			 struct perfctr_sum_ctrs *sum,
			 struct vperfctr_control *control)
{
	return nmiprof_thread_read(remote->fd, sum, control) < 0 ? -1 : 0;
}

int rvperfctr_stop(const struct rvperfctr *remote)
{
	return nmiprof_thread_stop(remote->fd);
}

int rvperfctr_iresume(const struct rvperfctr *remote)
{
	return nmiprof_thread_iresume(remote->fd);
}

int rvperfctr_unlink(const struct rvperfctr *remote)
{
	return nmiprof_write(remote->fd, "unlink");
}
