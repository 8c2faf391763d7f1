// SPDX-License-Identifier: GPL-2.0
/* Mapping the page from which a thread reads its own counts. */
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "compat/perfctr.h"
#include "counting.h"
#include "perfctr/fs/page.h"
#include "perfctr/set/cpu.h"

static void rdpmc_vma_open(struct vm_area_struct *vma)
{
	np_rdpmc_get(vma->vm_mm);
}

static void rdpmc_vma_close(struct vm_area_struct *vma)
{
	np_rdpmc_put(vma->vm_mm);
}

static const struct vm_operations_struct rdpmc_vm_ops = {
	.open = rdpmc_vma_open,
	.close = rdpmc_vma_close,
};

static bool is_own_thread(const struct np_subject *subject)
{
	struct task_struct *task;
	bool own;

	if (subject->scope != NP_THREAD)
		return false;
	rcu_read_lock();
	task = pid_task(subject->pid, PIDTYPE_PID);
	own = task && same_thread_group(task, current);
	rcu_read_unlock();
	return own;
}

static int alloc_shared(struct np_page *page)
{
	struct nmiprof_page *shared;

	BUILD_BUG_ON(sizeof(*shared) > PAGE_SIZE);
	shared = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!shared)
		return -ENOMEM;
	shared->version = NMIPROF_PAGE_VERSION;
	shared->mask = np_pmu_info.mask;
	if (cmpxchg(&page->shared, NULL, shared))
		free_page((unsigned long)shared);
	return 0;
}

int np_page_mmap(struct np_page *page, const struct np_subject *subject,
		 struct vm_area_struct *vma)
{
	int err;

	if (vma->vm_pgoff || vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EPERM;
	if (!np_page_mapped(page) && alloc_shared(page))
		return -ENOMEM;

	np_vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE);
	err = vm_insert_page(vma, vma->vm_start, virt_to_page(page->shared));
	if (err || !is_own_thread(subject))
		return err;

	if (np_pmu_info.nr) {
		vma->vm_ops = &rdpmc_vm_ops;
		np_rdpmc_get(vma->vm_mm);
		WRITE_ONCE(page->rdpmc, np_rdpmc_apply());
	}

	/* Another thread's page is filled in when that is next switched in. */
	local_irq_disable();
	np_cpu_refresh();
	local_irq_enable();
	return 0;
}

void np_page_free(struct np_page *page)
{
	free_page((unsigned long)page->shared);
}
