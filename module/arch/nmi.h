/* SPDX-License-Identifier: GPL-2.0 */
/* NMIs from one CPU to another.  Only x86 has them. */
#ifndef _NMIPROF_ARCH_NMI_H
#define _NMIPROF_ARCH_NMI_H

#include <linux/types.h>

struct pt_regs;

/*
 * There is one @handler at most.  It runs in NMI context for every NMI, and
 * returns how many requests it found.  Both sleep, and the second waits for it.
 */
int np_nmi_register(int (*handler)(struct pt_regs *regs));
void np_nmi_unregister(void);

void np_nmi_send(unsigned int cpu);

/* Interrupts are off.  The next NMI here may find its request withdrawn. */
void np_nmi_withdraw(void);

#endif
