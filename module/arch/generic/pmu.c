// SPDX-License-Identifier: GPL-2.0
/*
 * Outside x86 the counters are the kernel's, and no CPU sends another an NMI.
 * Encoding and reserving refuse, so nothing else here has work to do.
 */
#include "arch/nmi.h"
#include "arch/pmu.h"
#include "arch/precise.h"
#include "core/error.h"

struct np_pmu_info np_pmu_info = { .name = "none" };

static int x86_only(struct np_error *why)
{
	return np_fail(why, -ENODEV, "that source exists only on x86");
}

int np_pmu_encode(struct np_pmu_code *code, const struct np_event *event,
		  struct np_error *why)
{
	return x86_only(why);
}

int np_pmu_reserve(struct np_error *why)
{
	return x86_only(why);
}

int np_pmu_claim(const struct np_pmu_code *code, struct np_error *why)
{
	return x86_only(why);
}

int np_nmi_register(int (*handler)(struct pt_regs *regs))
{
	return -ENODEV;
}

bool np_precise_is_ibs(void)
{
	return false;
}

/* ARM's driver would take the modifier, and ignore it. */
int np_precise_get(struct np_error *why)
{
	return np_fail(why, -EOPNOTSUPP, "precise samples exist only on x86");
}

void np_precise_put(void)
{
}

struct pt_regs *np_precise_interrupted(void)
{
	return NULL;
}

u64 np_pmu_translate(u64 config)
{
	return config;
}

bool np_pmu_raw_sees_others(u64 config)
{
	return false;
}

const char *np_pmu_doubt(void)
{
	return NULL;
}

unsigned int np_pmu_khz(void)
{
	return 0;
}

unsigned long np_pmu_free_counters(void)
{
	return 0;
}

u64 np_pmu_read(unsigned int counter)
{
	return 0;
}

void np_pmu_count(unsigned int counter, u64 select)
{
}

void np_pmu_arm(unsigned int counter, u64 select, u32 period,
		struct np_overflow *overflow)
{
}

void np_pmu_reselect(unsigned int counter, u64 select)
{
}

void np_pmu_stop(unsigned int counter)
{
}

void np_pmu_set_counting_client(const struct np_counting_client *client)
{
}

void np_pmu_unclaim(unsigned int counter)
{
}

void np_pmu_release(void)
{
}

void np_pmu_cpu_up(void)
{
}

void np_pmu_cpu_down(void)
{
}

void np_pmu_init(void)
{
}

void np_nmi_unregister(void)
{
}

void np_nmi_send(unsigned int cpu)
{
}

void np_nmi_withdraw(void)
{
}
