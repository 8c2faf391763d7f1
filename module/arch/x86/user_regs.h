/* SPDX-License-Identifier: GPL-2.0 */
/* What copying a user stack needs to know about x86.  All for NMI context. */
#ifndef _NMIPROF_USER_REGS_H
#define _NMIPROF_USER_REGS_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <asm/desc.h>
#include <asm/pgtable_areas.h>
#include <asm/vdso.h>

#include "uapi/stream.h"

#define NP_HAVE_USER_REGS true

/*
 * An NMI can arrive while the entry code is pushing the user's registers to
 * @saved, or popping them.  Those below the stack pointer are then in the CPU, so
 * the two halves are joined in @scratch.  NULL if even the user's instruction and
 * stack pointers are not on the stack.
 */
static inline struct pt_regs *np_regs_behind(const struct pt_regs *interrupted,
					     struct pt_regs *saved,
					     struct pt_regs *scratch)
{
	const struct entry_stack *entry = cpu_entry_stack(smp_processor_id());
	unsigned long sp = interrupted->sp, live = sp - (unsigned long)saved;

	if (sp < TASK_SIZE_MAX || sp - (unsigned long)entry <= sizeof(*entry))
		return NULL;
	if (live > sizeof(*saved))
		return saved;
	if (live > offsetof(struct pt_regs, ip) || !user_64bit_mode(saved))
		return NULL;
	*scratch = *saved;
	memcpy(scratch, interrupted, live);
	return scratch;
}

static inline void np_i386_regs(const struct pt_regs *regs, u64 *out)
{
	const u32 values[] = { regs->ax, regs->cx, regs->dx, regs->bx, regs->sp,
			       regs->bp, regs->si, regs->di, regs->ip };

	for (unsigned int i = 0; i < ARRAY_SIZE(values); i++)
		out[i] = values[i];
}

/* Stores the registers, and sets the ABI, their number and the first address. */
static inline bool np_user_regs(struct pt_regs *regs,
				struct np_stream_stack *stack, u64 *out)
{
#ifdef CONFIG_X86_64
	if (user_64bit_mode(regs)) {
		const unsigned long red_zone = 128;

		out[0] = regs->ax;
		out[1] = regs->dx;
		out[2] = regs->cx;
		out[3] = regs->bx;
		out[4] = regs->si;
		out[5] = regs->di;
		out[6] = regs->bp;
		out[7] = regs->sp;
		out[8] = regs->r8;
		out[9] = regs->r9;
		out[10] = regs->r10;
		out[11] = regs->r11;
		out[12] = regs->r12;
		out[13] = regs->r13;
		out[14] = regs->r14;
		out[15] = regs->r15;
		out[16] = regs->ip;
		stack->abi = NP_ABI_X86_64;
		stack->nr_regs = 17;
		stack->address = regs->sp - red_zone;
		return true;
	}
#endif
	np_i386_regs(regs, out);
	stack->abi = NP_ABI_I386;
	stack->nr_regs = 9;
	stack->address = (u32)regs->sp;
	return !v8086_mode(regs);
}

static inline unsigned long np_thread_pointer(struct task_struct *task,
					      struct pt_regs *regs)
{
#ifdef CONFIG_X86_64
	if (user_64bit_mode(regs))
		return task->thread.fsbase;
#endif
	return get_desc_base(&task->thread.tls_array[0]);
}

/* The register in which Go keeps the running goroutine, or 0. */
static inline unsigned long np_goroutine(struct pt_regs *regs)
{
#ifdef CONFIG_X86_64
	if (user_64bit_mode(regs))
		return regs->r14;
#endif
	return 0;
}

/* From current, if the page is in memory. */
static inline bool np_copy_user_page(void *to, unsigned long from, size_t size)
{
	return !copy_from_user_nmi(to, (const void __user *)from, size);
}

/* The ELF file that is @mm's vDSO.  It lasts as long as the kernel. */
static inline const void *np_vdso_image(struct mm_struct *mm, size_t *size)
{
	const struct vdso_image *image = mm->context.vdso_image;

	*size = image ? image->size : 0;
	return image ? image->data : NULL;
}

#endif
