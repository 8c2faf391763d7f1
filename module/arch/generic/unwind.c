// SPDX-License-Identifier: GPL-2.0
/* Call stacks where there is no unwinder that starts from saved registers. */
#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "arch/unwind.h"
#include "compat/remote.h"

/* How far above this function the interrupted frame may lie. */
#define HANDLER_FRAMES 32

/* Walks from here, through the interrupt, to the frame that @regs describes. */
unsigned int np_unwind_kernel(struct pt_regs *regs, unsigned long *callers,
			      unsigned int max)
{
#ifdef CONFIG_STACKTRACE
	unsigned long handler[HANDLER_FRAMES];
	unsigned int i, nr = stack_trace_save(handler, HANDLER_FRAMES, 0);

	for (i = 0; max && i < nr; i++)
		if (handler[i] == instruction_pointer(regs))
			return stack_trace_save(callers, max, i + 1);
#endif
	return 0;
}

unsigned int np_unwind_task(struct task_struct *task, unsigned long *callers,
			    unsigned int max)
{
	return np_stack_trace_save_tsk(task, callers, max);
}

/*
 * Where the ABI has a frame record: the caller's frame pointer, then the return
 * address, at RECORD_OFFSET from the frame pointer.
 */
#if defined(CONFIG_ARM64)
#define RECORD_OFFSET 0
/* Pointer authentication signs the bits above the address. */
#define RETURN_ADDRESS_MASK (TASK_SIZE_64 - 1)
#elif defined(CONFIG_RISCV)
#define RECORD_OFFSET (-2 * sizeof(long))
#define RETURN_ADDRESS_MASK ULONG_MAX
#endif

unsigned int np_unwind_user(struct pt_regs *regs, unsigned long *callers,
			    unsigned int max)
{
	unsigned int nr = 0;
#ifdef RECORD_OFFSET
	unsigned long floor = user_stack_pointer(regs);
	unsigned long fp = frame_pointer(regs);
	unsigned long record[2];

	if (is_compat_task())
		return 0;

	while (nr < max && fp >= floor && IS_ALIGNED(fp, sizeof(long))) {
		const void __user *from = (void __user *)(fp + RECORD_OFFSET);

		if (copy_from_user_nofault(record, from, sizeof(record)) ||
		    record[1] < PAGE_SIZE)
			break;
		callers[nr++] = record[1] & RETURN_ADDRESS_MASK;
		floor = fp + 1;
		fp = record[0];
	}
#endif
	return nr;
}
