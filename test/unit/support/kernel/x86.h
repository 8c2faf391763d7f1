/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU, for the module's x86 code in user space.  The program supplies its registers. */
#ifndef NMIPROF_TEST_X86_H
#define NMIPROF_TEST_X86_H

#include "kernel.h"

#include "lib/base/util.h"

/* This file stands in for that one. */
#define _NMIPROF_COMPAT_X86_H

#define s16 int16_t
#define __init
#define __read_mostly
#define __ro_after_init
#define noinline
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#define barrier()
#define preempt_disable()
#define preempt_enable()
#define fsleep(...)
#define READ_ONCE(variable) (variable)
#define WRITE_ONCE(variable, value) ((variable) = (value))
#define max(a, b) ((a) > (b) ? (a) : (b))

#define BIT_ULL(n) (1ULL << (n))
#define GENMASK_ULL(high, low) ((BIT_ULL(high) * 2 - 1) & -BIT_ULL(low))
#define for_each_set_bit(bit, word, nr)                    \
	for (unsigned long left = *(word) & (BIT(nr) - 1); \
	     left && ((bit) = __builtin_ctzl(left), true); left &= left - 1)

#define DEFINE_PER_CPU(type, name) __typeof__(type)(name)
#define this_cpu_ptr(pointer) (pointer)
#define this_cpu_read(variable) (variable)
#define this_cpu_and(variable, mask) ((variable) &= (mask))
#define this_cpu_or(variable, mask) ((variable) |= (mask))
#define __this_cpu_read(variable) (variable)
#define __this_cpu_write(variable, value) ((variable) = (value))

#define HZ 1000
#define time_after(a, b) ((long)((b) - (a)) < 0)
static unsigned long jiffies;

#define NMI_DONE 0
#define NMI_HANDLED 1
#define register_nmi_handler(...) 0
#define unregister_nmi_handler(...)
#define reserve_perfctr_nmi(...) true
#define reserve_evntsel_nmi(...) true
#define release_perfctr_nmi(...)
#define release_evntsel_nmi(...)

#define APIC_LVTPC 0x340
#define APIC_DM_NMI 0x400
#define native_wrmsrq wrmsrq_safe
static int wrmsrq_safe(u32 msr, u64 value);
static int rdmsrq_safe(u32 msr, u64 *value);
static u64 native_read_pmc(u32 counter);
static void np_apic_write(u32 reg, u32 value);

struct x86_cpu_id {
	unsigned int vendor, family, model;
	unsigned long driver_data;
};

#define INTEL 0
#define X86_MATCH_VENDOR_FAM_MODEL(vendor, family, model, data) \
	{                                                       \
		vendor, family, model, data                     \
	}
#define boot_cpu_has(...) false
static unsigned int cpu_model;

static inline const struct x86_cpu_id *
x86_match_cpu(const struct x86_cpu_id *id)
{
	while (id->model && id->model != cpu_model)
		id++;
	return id->model ? id : NULL;
}

#endif
