// SPDX-License-Identifier: GPL-2.0
/*
 * Among a thousand busy threads, even nice -20 waits seconds for a turn.  A
 * real-time task does not, but it would push a lone workload off its CPU, so that
 * class is kept for a crowd.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/base/priority.h"

/* Runnable threads for each CPU that we may use. */
#define CROWD 32

/* The descriptor is open once the priority has been raised. */
static int load_fd = -1;
static bool is_real_time, was_real_time;

static bool set_policy(int policy)
{
	const struct sched_param lowest = { sched_get_priority_min(policy) };

	return !sched_setscheduler(0, policy | SCHED_RESET_ON_FORK, &lowest);
}

void priority_raise(void)
{
	if (getpriority(PRIO_PROCESS, 0) ||
	    sched_getscheduler(0) != SCHED_OTHER ||
	    setpriority(PRIO_PROCESS, 0, PRIO_MIN))
		return;
	set_policy(SCHED_OTHER);
	load_fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
}

static bool is_crowded(void)
{
	char text[128] = "";
	int runnable;
	cpu_set_t ours;

	return pread(load_fd, text, sizeof(text) - 1, 0) > 0 &&
	       sscanf(text, "%*s %*s %*s %d", &runnable) == 1 &&
	       runnable > CROWD && !sched_getaffinity(0, sizeof(ours), &ours) &&
	       runnable > CROWD * CPU_COUNT(&ours);
}

void priority_adjust(void)
{
	bool crowded = load_fd >= 0 && is_crowded();

	if (crowded != is_real_time &&
	    set_policy(crowded ? SCHED_RR : SCHED_OTHER))
		is_real_time = crowded;
	was_real_time |= is_real_time;
}

void priority_lend(pid_t child)
{
	if (was_real_time)
		setpriority(PRIO_PROCESS, child, is_real_time ? PRIO_MIN : 0);
}
