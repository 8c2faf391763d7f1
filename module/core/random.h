/* SPDX-License-Identifier: GPL-2.0 */
/* Jitter for samples: cheap, and no secret. */
#ifndef _NMIPROF_RANDOM_H
#define _NMIPROF_RANDOM_H

#include <linux/math64.h>

/* NMI context.  @state belongs to this CPU. */
static __always_inline u64 np_random_below(u32 *state, u64 limit)
{
	*state = *state * 1664525 + 1013904223;
	return mul_u64_u32_shr(limit, *state, 32);
}

#endif
