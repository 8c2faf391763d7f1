/* SPDX-License-Identifier: GPL-2.0 */
/* What precise events need beside the kernel's driver.  Only x86 has them. */
#ifndef _NMIPROF_ARCH_PRECISE_H
#define _NMIPROF_ARCH_PRECISE_H

#include <linux/types.h>

struct np_error;
struct pt_regs;

/* Whether they come from AMD's IBS, which samples both modes whatever is asked. */
bool np_precise_is_ibs(void);

/* They sleep, and nest.  Between the two, np_precise_interrupted() works. */
int np_precise_get(struct np_error *why);
void np_precise_put(void);

/*
 * In an overflow handler: the registers as the interrupt found them, or NULL.
 * Those that the handler is given have the sample's address in place of theirs.
 */
struct pt_regs *np_precise_interrupted(void);

#endif
