/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels that concern the x86 counters and NMIs. */
#ifndef _NMIPROF_COMPAT_X86_H
#define _NMIPROF_COMPAT_X86_H

#include <linux/syscore_ops.h>
#include <asm/apic.h>
#include <asm/irq_vectors.h>
#include <asm/msr.h>
#include <asm/processor.h>

#include "features.h"

/* The CPUID functions moved here in 6.16. */
#ifdef HAVE_CPUID_API_H
#include <asm/cpuid/api.h>
#endif

/* Renamed in 6.16. */
#ifndef HAVE_WRMSRQ_SAFE
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#define native_wrmsrq native_wrmsrl
#endif

/* From 6.6, apic_write() is a static call that modules cannot reach. */
static inline void np_apic_write(u32 reg, u32 value)
{
	apic->write(reg, value);
}

/* struct syscore came in 6.19, and was backported to 6.12. */
#ifdef HAVE_REGISTER_SYSCORE
#define NP_SYSCORE_ARGS void *data
#define NP_DEFINE_SYSCORE(name, ...)                                  \
	static const struct syscore_ops name##_ops = { __VA_ARGS__ }; \
	static struct syscore name = { .ops = &name##_ops }
#else
#define NP_SYSCORE_ARGS void
#define NP_DEFINE_SYSCORE(name, ...) \
	static struct syscore_ops name = { __VA_ARGS__ }
#define register_syscore register_syscore_ops
#define unregister_syscore unregister_syscore_ops
#endif

#endif
