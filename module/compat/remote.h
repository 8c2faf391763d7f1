/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels in looking at a task that is not running. */
#ifndef _NMIPROF_COMPAT_REMOTE_H
#define _NMIPROF_COMPAT_REMOTE_H

#include <linux/mm.h>
#include <linux/stacktrace.h>

#include "features.h"

/* Needs the mmap_lock.  NULL if the page is not in memory. */
static inline struct page *np_get_remote_page(struct mm_struct *mm,
					      unsigned long address)
{
	struct page *page;
	long nr;

	/* 6.5 dropped the array of VMAs. */
#ifdef HAVE_GUP_WITHOUT_VMAS
	nr = get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, &page, NULL);
#else
	nr = get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, &page, NULL,
				   NULL);
#endif
	return nr == 1 ? page : NULL;
}

/* 6.8 exported it. */
static inline unsigned int np_stack_trace_save_tsk(struct task_struct *task,
						   unsigned long *callers,
						   unsigned int max)
{
#ifdef HAVE_STACK_TRACE_SAVE_TSK
	return stack_trace_save_tsk(task, callers, max, 0);
#else
	return 0;
#endif
}

#endif
