// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <trace/events/task.h>

int probe(void (*hook)(void *, struct task_struct *, u64))
{
	return register_trace_task_newtask(hook, NULL);
}
