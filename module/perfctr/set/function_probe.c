// SPDX-License-Identifier: GPL-2.0
/* A uprobe on the function, and on its return, starts and stops each thread. */
#include <linux/capability.h>
#include <linux/namei.h>
#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/perfctr.h"
#include "perfctr/set/cpu.h"
#include "perfctr/set/function_probe.h"
#include "perfctr/set/tracked_task.h"

struct np_function_probe {
	struct np_uprobe uprobe;
	struct np_set *set;
	struct path path;
	bool open;
};

static struct np_set *set_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct np_function_probe, uprobe.consumer)
		->set;
}

static int on_call(struct uprobe_consumer *consumer,
		   NP_UPROBE_LAST_PARAMETERS(regs))
{
	struct np_set *set = set_of(consumer);

	local_irq_disable();
	if (np_tracked_enter(set, current_user_stack_pointer())) {
		if (READ_ONCE(set->running))
			atomic_long_inc(&set->calls);
		np_cpu_refresh();
	}
	local_irq_enable();
	return 0;
}

static int on_return(struct uprobe_consumer *consumer, unsigned long function,
		     NP_UPROBE_LAST_PARAMETERS(regs))
{
	local_irq_disable();
	if (np_tracked_leave(set_of(consumer), current_user_stack_pointer()))
		np_cpu_refresh();
	local_irq_enable();
	return 0;
}

/* Keeps the breakpoint out of other processes that map the same file. */
static bool is_counted(NP_UPROBE_FILTER_PARAMETERS(consumer, mm))
{
	struct np_set *set = set_of(consumer);
	struct task_struct *process, *thread;
	bool found = false;

	if (mm == current->mm && np_tracked_has(set, current))
		return true;

	rcu_read_lock();
	for_each_process_thread(process, thread)
		if (READ_ONCE(thread->mm) == mm)
			found |= np_tracked_has(set, thread);
	rcu_read_unlock();
	return found;
}

int np_function_probe_create(struct np_set *set, const struct np_spec *spec,
			     const struct file *file, struct np_error *why)
{
	struct np_function_probe *function;
	int err;

	if (!spec->function_path)
		return 0;
	/* A breakpoint in the middle of an instruction corrupts the program. */
	if (!file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return np_fail(why, -EACCES, "function= needs CAP_SYS_ADMIN");
	if (!IS_ENABLED(CONFIG_UPROBES))
		return np_fail(why, -EOPNOTSUPP,
			       "function= needs a kernel with CONFIG_UPROBES");

	function = kzalloc(sizeof(*function), GFP_KERNEL);
	if (!function)
		return np_fail(why, -ENOMEM, "out of memory");
	err = kern_path(spec->function_path, LOOKUP_FOLLOW, &function->path);
	if (err) {
		kfree(function);
		return np_fail(why, err, "cannot find %s", spec->function_path);
	}

	function->set = set;
	function->uprobe.inode = d_real_inode(function->path.dentry);
	function->uprobe.offset = spec->function_offset;
	function->uprobe.consumer.handler = on_call;
	function->uprobe.consumer.ret_handler = on_return;
	function->uprobe.consumer.filter = is_counted;
	set->function = function;

	if (!d_is_reg(function->path.dentry) ||
	    spec->function_offset >= i_size_read(function->uprobe.inode))
		return np_fail(why, -EINVAL, "%s has no code at offset %#llx",
			       spec->function_path, spec->function_offset);
	return 0;
}

int np_function_probe_open(struct np_set *set, struct np_error *why)
{
	int err;

	if (!set->function)
		return 0;
	err = np_uprobe_register(&set->function->uprobe);
	if (err)
		return np_fail(why, err == -ENOMEM ? err : -EINVAL,
			       "the kernel cannot probe that instruction: %pe",
			       ERR_PTR(err));
	set->function->open = true;
	return 0;
}

void np_function_probe_destroy(struct np_set *set)
{
	struct np_function_probe *function = set->function;

	if (!function)
		return;
	if (function->open)
		np_uprobe_unregister(&function->uprobe);
	path_put(&function->path);
	kfree(function);
	set->function = NULL;
}
