// SPDX-License-Identifier: GPL-2.0
/*
 * CR4.PCE lets user mode use RDPMC.  The kernel works it out when a CPU loads an
 * address space, also from the administrator's choice in sysfs, and a module
 * cannot set it.  So a worker on each CPU loads another address space and then
 * ours, and looks at the result.
 */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include <asm/special_insns.h>

#include "counting.h"

/* A real-time task can keep a worker off its CPU for ever. */
#define PATIENCE HZ

struct reload {
	struct work_struct work;
	struct completion done;
	struct mm_struct *mm;
	bool queued;
	bool allowed;
};

static struct mm_struct *get_other_mm(const struct mm_struct *ours)
{
	struct mm_struct *mm = NULL;
	struct task_struct *task;

	rcu_read_lock();
	for_each_process(task) {
		if (READ_ONCE(task->mm) != ours)
			mm = get_task_mm(task);
		if (mm)
			break;
	}
	rcu_read_unlock();
	return mm;
}

static void reload_here(struct work_struct *work)
{
	struct reload *reload = container_of(work, struct reload, work);
	struct mm_struct *other = get_other_mm(reload->mm);

	if (other) {
		kthread_use_mm(other);
		kthread_unuse_mm(other);
		mmput(other);
	}
	kthread_use_mm(reload->mm);
	reload->allowed = __read_cr4() & X86_CR4_PCE;
	kthread_unuse_mm(reload->mm);
	complete(&reload->done);
}

/*
 * This runs under mmap_lock, so it cannot hold off CPU hotplug.  It need not: a
 * CPU that comes or goes meanwhile loads the address space afresh.
 */
bool np_rdpmc_apply(void)
{
	struct reload *reloads;
	long patience = PATIENCE;
	bool allowed = true;
	int cpu;

	reloads = kvcalloc(nr_cpu_ids, sizeof(*reloads), GFP_KERNEL);
	if (!reloads)
		return false;

	for_each_online_cpu(cpu) {
		struct reload *reload = &reloads[cpu];

		INIT_WORK(&reload->work, reload_here);
		init_completion(&reload->done);
		reload->mm = current->mm;
		reload->queued =
			queue_work_on(cpu, system_highpri_wq, &reload->work);
	}
	for_each_possible_cpu(cpu) {
		struct reload *reload = &reloads[cpu];

		if (!reload->queued)
			continue;
		patience = wait_for_completion_timeout(&reload->done, patience);
		cancel_work_sync(&reload->work);
		allowed &= reload->allowed;
	}
	kvfree(reloads);
	return allowed;
}

void np_rdpmc_scrub(void)
{
	if (!current->mm)
		return;
	np_rdpmc_get(current->mm);
	np_rdpmc_apply();
	np_rdpmc_put(current->mm);
}
