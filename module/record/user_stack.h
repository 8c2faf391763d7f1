/* SPDX-License-Identifier: GPL-2.0 */
/* Copies a thread's registers and the used part of its stack, for unwinding. */
#ifndef _NMIPROF_USER_STACK_H
#define _NMIPROF_USER_STACK_H

#include "record/record.h"

struct pt_regs;

/* The most that a copy takes beside the stack's bytes. */
#define NP_USER_STACK_OVERHEAD \
	(sizeof(struct np_user_stack) + (NP_STREAM_MAX_REGS + 1) * sizeof(u64))

/**
 * struct np_stack_source - where a copy comes from
 * @task: current, in NMI context; or else one that is not running
 * @mm: its address space
 * @regs: its user registers
 * @limit: the most bytes that are wanted
 * @room: the most that fit
 */
struct np_stack_source {
	struct task_struct *task;
	struct mm_struct *mm;
	struct pt_regs *regs;
	size_t limit;
	size_t room;
};

/* Returns the end of the copy, or NULL if the task is of an unknown kind. */
void *np_user_stack_copy(struct np_user_stack *stack,
			 const struct np_stack_source *source);

#endif
