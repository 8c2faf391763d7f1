/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The body of two modules that differ in names alone, so that one takes the
 * other's place in memory.  Writing to the parameter "ms" runs TWIN_FUNCTION.
 */
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/sched.h>

static __attribute__((noipa)) void TWIN_FUNCTION(unsigned long turns)
{
	while (turns--)
		barrier();
}

static int run(const char *text, const struct kernel_param *param)
{
	unsigned int ms;
	u64 end;

	if (kstrtouint(text, 10, &ms))
		return -EINVAL;
	/* In CPU time, as a recorder may run meanwhile. */
	end = current->se.sum_exec_runtime + (u64)ms * NSEC_PER_MSEC;
	while (READ_ONCE(current->se.sum_exec_runtime) < end) {
		TWIN_FUNCTION(50000);
		cond_resched();
	}
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = run };

module_param_cb(ms, &run_ops, NULL, 0200);

MODULE_DESCRIPTION("One of two modules that share an address");
MODULE_LICENSE("GPL");
