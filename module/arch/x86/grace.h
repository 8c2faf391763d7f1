/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An NMI does not say where it came from, so a handler can do the work of one
 * that has yet to arrive.  That one then finds nothing to do, and unclaimed it
 * would be logged, or would panic the machine.  The kernel excuses it only if
 * it follows at once.  A grace lets a handler claim a few such stragglers.
 */
#ifndef _NMIPROF_X86_GRACE_H
#define _NMIPROF_X86_GRACE_H

#include <linux/jiffies.h>
#include <asm/nmi.h>

struct np_grace {
	unsigned long until;
	unsigned int nmis;
};

/* NMI context, or interrupts off on the CPU that owns @grace. */
static inline void np_grace_grant(struct np_grace *grace, unsigned int nmis)
{
	WRITE_ONCE(grace->until, jiffies + HZ);
	WRITE_ONCE(grace->nmis, max(grace->nmis, nmis));
}

/* NMI context.  The handler's verdict on an NMI that brought it no work. */
static inline int np_grace_claim(struct np_grace *grace)
{
	if (!grace->nmis || time_after(jiffies, grace->until)) {
		grace->nmis = 0;
		return NMI_DONE;
	}
	grace->nmis--;
	return NMI_HANDLED;
}

#endif
