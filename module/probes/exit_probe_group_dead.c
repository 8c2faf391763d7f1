// SPDX-License-Identifier: GPL-2.0
#include <trace/events/sched.h>

void probe(struct task_struct *task)
{
	trace_sched_process_exit(task, true);
}
