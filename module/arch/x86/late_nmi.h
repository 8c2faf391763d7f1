/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An NMI does not say where it came from, so a handler can do the work of one
 * that has yet to arrive.  That one then finds nothing to do, and unclaimed it
 * would be logged, or would panic the machine.  The kernel excuses it only if
 * it follows at once.  So a handler notes how many such NMIs to expect.
 */
#ifndef _NMIPROF_X86_LATE_NMI_H
#define _NMIPROF_X86_LATE_NMI_H

#include <linux/jiffies.h>
#include <asm/nmi.h>

/* As in the kernel's driver for AMD.  Meanwhile an operator's NMI can be lost. */
#define NP_LATE_NMI_WINDOW (HZ / 10)

struct np_late_nmis {
	unsigned long until;
	unsigned int nmis;
};

/* NMI context, or interrupts off on the CPU that owns @late. */
static inline void np_late_nmis_expect(struct np_late_nmis *late,
				       unsigned int nmis)
{
	WRITE_ONCE(late->until, jiffies + NP_LATE_NMI_WINDOW);
	WRITE_ONCE(late->nmis, max(late->nmis, nmis));
}

/* NMI context.  The handler's verdict on an NMI that brought it no work. */
static inline int np_late_nmi_claim(struct np_late_nmis *late)
{
	if (!late->nmis || time_after(jiffies, late->until)) {
		late->nmis = 0;
		return NMI_DONE;
	}
	late->nmis--;
	return NMI_HANDLED;
}

#endif
