// SPDX-License-Identifier: GPL-2.0
/* Samples CPU 0 through the kernel's driver, and does nothing: the least it costs. */

#include <linux/module.h>

#include "compat/perf.h"

static unsigned int period = 100000;
module_param(period, uint, 0444);
MODULE_PARM_DESC(period, "cycles from one sample to the next");

static struct perf_event *cycles;

/* NMI context. */
static void ignore(struct perf_event *event, struct perf_sample_data *data,
		   struct pt_regs *regs)
{
}

static int __init empty_handler_init(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = period,
		.pinned = 1,
	};

	cycles = perf_event_create_kernel_counter(&attr, 0, NULL, ignore, NULL);
	return PTR_ERR_OR_ZERO(cycles);
}
module_init(empty_handler_init);

static void __exit empty_handler_exit(void)
{
	perf_event_release_kernel(cycles);
}
module_exit(empty_handler_exit);

MODULE_DESCRIPTION("An overflow handler that does nothing");
MODULE_LICENSE("GPL");
