/* SPDX-License-Identifier: GPL-2.0 */
/* What a counter can be asked to count.  pmu/event.h has the names. */
#ifndef _NMIPROF_ARCH_EVENT_H
#define _NMIPROF_ARCH_EVENT_H

#include <linux/types.h>

#define NP_EVENT_NAME_SIZE 40

/**
 * struct np_event - something that a hardware counter can count
 * @name: the canonical spelling, with its ":u" or ":k"
 * @type: PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE or PERF_TYPE_RAW
 * @config: as in struct perf_event_attr
 * @user: count in user mode
 * @kernel: count in kernel mode
 */
struct np_event {
	char name[NP_EVENT_NAME_SIZE];
	u32 type;
	u64 config;
	bool user;
	bool kernel;
};

#endif
