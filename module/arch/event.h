/* SPDX-License-Identifier: GPL-2.0 */
/* What a counter can be asked to count.  pmu/event.h has the names. */
#ifndef _NMIPROF_ARCH_EVENT_H
#define _NMIPROF_ARCH_EVENT_H

#include <linux/types.h>

#define NP_EVENT_NAME_SIZE 80

/**
 * struct np_event - something that can be counted
 * @name: the canonical spelling, with its modifiers
 * @type: as in struct perf_event_attr, like the next three
 * @config: which event of that type
 * @config1: what it needs in a second register
 * @config2: and in a third
 * @user: count in user mode
 * @kernel: count in kernel mode
 * @precise: perf's precise_ip, from 0 to 3
 * @numbered: it was given by its PMU's numbers, which only the kernel's driver
 *	can judge.  @name is then just a label
 */
struct np_event {
	char name[NP_EVENT_NAME_SIZE];
	u32 type;
	u64 config;
	u64 config1;
	u64 config2;
	bool user;
	bool kernel;
	u8 precise;
	bool numbered;
};

#endif
