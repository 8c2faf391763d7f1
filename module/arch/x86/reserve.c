// SPDX-License-Identifier: GPL-2.0
/* The kernel's reservation of the counters' registers. */
#include <linux/preempt.h>
#include <asm/nmi.h>

#include "arch/x86/registers.h"
#include "compat/x86.h"

static void release_first(unsigned int nr)
{
	while (nr--) {
		release_evntsel_nmi(np_x86_pmu.select_msr[nr]);
		release_perfctr_nmi(np_x86_pmu.counter_msr[nr]);
	}
}

/* perf takes all or none, so this also keeps it off the fixed counters. */
bool np_registers_reserve(void)
{
	unsigned int i;

	for (i = 0; i < np_pmu_info.nr_general; i++) {
		if (!reserve_perfctr_nmi(np_x86_pmu.counter_msr[i]))
			goto taken;
		if (!reserve_evntsel_nmi(np_x86_pmu.select_msr[i])) {
			release_perfctr_nmi(np_x86_pmu.counter_msr[i]);
			goto taken;
		}
	}
	return true;

taken:
	release_first(i);
	return false;
}

void np_registers_release(void)
{
	release_first(np_pmu_info.nr_general);
}

static bool keeps_a_value(u32 msr)
{
	const u64 pattern = 0x5a5a;
	u64 value;

	return !wrmsrq_safe(msr, pattern) && !rdmsrq_safe(msr, &value) &&
	       !wrmsrq_safe(msr, 0) && value == pattern;
}

/* A hypervisor may announce more counters than it has. */
unsigned long np_counters_working(unsigned long running)
{
	unsigned long working = 0;

	for (unsigned int i = 0; i < np_pmu_info.nr; i++)
		if (!(running & BIT(i)) &&
		    keeps_a_value(np_x86_pmu.counter_msr[i]))
			working |= BIT(i);
	return working;
}

bool __init np_counters_present(void)
{
	bool present;

	/* They are there if somebody is using them. */
	if (!np_registers_reserve())
		return true;

	preempt_disable();
	present = np_counters_found_running() || np_counters_working(0);
	preempt_enable();
	np_registers_release();
	return present;
}
