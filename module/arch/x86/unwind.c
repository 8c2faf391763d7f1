// SPDX-License-Identifier: GPL-2.0
/* Call stacks on x86.  All of this runs in NMI context. */
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include <asm/unwind.h>

#include "arch/unwind.h"

/* An interrupt left this frame, so its address does not follow a call. */
static bool was_interrupted(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	return state->signal;
#else
	return false;
#endif
}

static __always_inline unsigned int
collect(struct unwind_state *state, unsigned long *callers, unsigned int max)
{
	unsigned int nr = 0;

	for (; nr < max && !unwind_done(state); unwind_next_frame(state)) {
		unsigned long address = unwind_get_return_address(state);

		if (!address)
			break;
		/* Readers step back one byte, into what they take for a call. */
		callers[nr++] = address + was_interrupted(state);
	}
	return nr;
}

/* A tracepoint gives only its own frame, and the address that it returns to. */
static noinline unsigned int unwind_from_frame(struct pt_regs *regs,
					       unsigned long *callers,
					       unsigned int max)
{
	struct unwind_state state;

	unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
	if (unwind_get_return_address(&state) == regs->ip)
		unwind_next_frame(&state);
	return collect(&state, callers, max);
}

unsigned int np_unwind_kernel(struct pt_regs *regs, unsigned long *callers,
			      unsigned int max)
{
	struct unwind_state state;

	if (unlikely(!(regs->flags & X86_EFLAGS_FIXED)))
		return unwind_from_frame(regs, callers, max);
	unwind_start(&state, current, regs, NULL);
	return collect(&state, callers, max);
}

unsigned int np_unwind_task(struct task_struct *task, unsigned long *callers,
			    unsigned int max)
{
	struct unwind_state state;

	unwind_start(&state, task, NULL, NULL);
	return collect(&state, callers, max);
}

/* Reads the saved frame pointer and the return address at @fp. */
static bool read_frame(unsigned long fp, bool wide, unsigned long frame[2])
{
	const void __user *from = (const void __user *)fp;
	u32 narrow[2];

	if (wide)
		return !copy_from_user_nmi(frame, from, 2 * sizeof(long));
	if (copy_from_user_nmi(narrow, from, sizeof(narrow)))
		return false;
	frame[0] = narrow[0];
	frame[1] = narrow[1];
	return true;
}

unsigned int np_unwind_user(struct pt_regs *regs, unsigned long *callers,
			    unsigned int max)
{
	bool wide = user_64bit_mode(regs);
	unsigned long floor = wide ? regs->sp : (u32)regs->sp;
	unsigned long fp = wide ? regs->bp : (u32)regs->bp;
	unsigned long frame[2];
	unsigned int nr = 0;

	if (v8086_mode(regs))
		return 0;

	/* Most of what is no frame pointer fails here, which saves a fault. */
	while (nr < max && fp >= floor && IS_ALIGNED(fp, wide ? 8 : 4)) {
		if (!read_frame(fp, wide, frame) || frame[1] < PAGE_SIZE)
			break;
		callers[nr++] = frame[1];
		floor = fp + 1;
		fp = frame[0];
	}
	return nr;
}
