/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call stacks of the task that was interrupted.  Both walkers are safe in NMI
 * context.  They store up to @max return addresses, innermost first and without
 * the instruction pointer of @regs itself, and return how many.
 */
#ifndef _NMIPROF_UNWIND_H
#define _NMIPROF_UNWIND_H

struct pt_regs;
struct task_struct;

unsigned int np_unwind_kernel(struct pt_regs *regs, unsigned long *callers,
			      unsigned int max);

/* The same for a task that is on no CPU, and cannot exit meanwhile. */
unsigned int np_unwind_task(struct task_struct *task, unsigned long *callers,
			    unsigned int max);

/* Follows frame pointers, as far as the stack is in memory. */
unsigned int np_unwind_user(struct pt_regs *regs, unsigned long *callers,
			    unsigned int max);

#endif
