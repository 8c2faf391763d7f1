/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/x86/user_regs.h.  Of the other architectures, arm64 has these. */
#ifndef _NMIPROF_USER_REGS_H
#define _NMIPROF_USER_REGS_H

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "uapi/stream.h"

#define NP_HAVE_USER_REGS IS_ENABLED(CONFIG_ARM64)

/* Its pt_regs lack one, and its stacks are never copied. */
#ifdef CONFIG_ALPHA
static inline unsigned long user_stack_pointer(struct pt_regs *regs)
{
	return 0;
}
#endif

/* The entry code runs with all interrupts masked. */
static inline struct pt_regs *np_regs_behind(const struct pt_regs *interrupted,
					     struct pt_regs *saved,
					     struct pt_regs *scratch)
{
	return saved;
}

static inline bool np_user_regs(struct pt_regs *regs,
				struct np_stream_stack *stack, u64 *out)
{
#ifdef CONFIG_ARM64
	memcpy(out, regs->regs, sizeof(regs->regs));
	out[31] = regs->sp;
	out[32] = regs->pc;
	stack->abi = NP_ABI_ARM64;
	stack->nr_regs = 33;
	stack->address = regs->sp;
	return !compat_user_mode(regs);
#else
	return false;
#endif
}

static inline unsigned long np_thread_pointer(struct task_struct *task,
					      struct pt_regs *regs)
{
#ifdef CONFIG_ARM64
	return task->thread.uw.tp_value;
#else
	return 0;
#endif
}

static inline unsigned long np_goroutine(struct pt_regs *regs)
{
#ifdef CONFIG_ARM64
	return regs->regs[28];
#else
	return 0;
#endif
}

/* Not copy_from_user_nofault(), whose hardening took a lock until 6.4. */
static inline bool np_copy_user_page(void *to, unsigned long from, size_t size)
{
	const void __user *source = (const void __user *)from;
	struct page *page;
	bool copied;

	pagefault_disable();
	copied = access_ok(source, size) &&
		 !raw_copy_from_user(to, source, size);
	pagefault_enable();

	/* Before ARMv8.1 a page that is old, as after a fork, faults when it is read. */
	if (copied || !IS_ENABLED(CONFIG_ARM64) ||
	    !get_user_page_fast_only(from, 0, &page))
		return copied;
	memcpy_from_page(to, page, offset_in_page(from), size);
	put_page(page);
	return true;
}

static inline const void *np_vdso_image(struct mm_struct *mm, size_t *size)
{
	*size = 0;
	return NULL;
}

#endif
