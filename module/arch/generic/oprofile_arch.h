/* SPDX-License-Identifier: GPL-2.0 */
/* What module/record/ assumes of other architectures; see arch/x86/. */
#ifndef _NMIPROF_OPROFILE_ARCH_H
#define _NMIPROF_OPROFILE_ARCH_H

#include <linux/mm_types.h>

/* Nothing tells when code is unmapped, so every address is looked up. */
static inline bool np_mm_stamp(struct mm_struct *mm, u64 *id, u64 *generation)
{
	return false;
}

static inline const char *np_oprofile_cpu_type(void)
{
	return "timer";
}

static inline u64 np_oprofile_raw_event(unsigned long event,
					unsigned long unit_mask,
					unsigned long extra)
{
	return event;
}

#endif
