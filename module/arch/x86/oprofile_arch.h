/* SPDX-License-Identifier: GPL-2.0 */
/* What module/record/ needs to know about x86. */
#ifndef _NMIPROF_OPROFILE_ARCH_H
#define _NMIPROF_OPROFILE_ARCH_H

#include <linux/mm_types.h>
#include <linux/processor.h>

/*
 * Tells whether code has been unmapped from an address space since it was last
 * seen.  @id is never used again, and code that has run cannot go without a TLB
 * flush, which raises @generation.  False if there is no telling.  NMI context.
 */
static inline bool np_mm_stamp(struct mm_struct *mm, u64 *id, u64 *generation)
{
	*id = mm->context.ctx_id;
	*generation = atomic64_read(&mm->context.tlb_gen);
	return true;
}

/* OProfile's name for a CPU whose counters we can program. */
static inline const char *np_oprofile_cpu_type(void)
{
	if (boot_cpu_data.x86_vendor != X86_VENDOR_AMD &&
	    boot_cpu_data.x86_vendor != X86_VENDOR_HYGON)
		return "i386/arch_perfmon";

	switch (boot_cpu_data.x86) {
	case 0x06:
		return "i386/athlon";
	case 0x0f:
		return "x86-64/hammer";
	case 0x10:
		return "x86-64/family10";
	case 0x11:
		return "x86-64/family11h";
	case 0x12:
		return "x86-64/family12h";
	case 0x14:
		return "x86-64/family14h";
	default:
		/* The last that the old tools know. */
		return "x86-64/family15h";
	}
}

/* The raw code for the files of a counter's directory. */
static inline u64 np_oprofile_raw_event(unsigned long event,
					unsigned long unit_mask,
					unsigned long extra)
{
	const u32 edge_invert_cmask = BIT(18) | BIT(23) | GENMASK(31, 24);

	return (event & 0xff) | (u64)(event & 0xf00) << 24 |
	       (unit_mask & 0xff) << 8 | (extra & edge_invert_cmask);
}

#endif
