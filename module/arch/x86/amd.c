// SPDX-License-Identifier: GPL-2.0
/* AMD's counters, from the K7 to PerfMonV2, and Hygon's. */
#include <linux/perf_event.h>

#include "arch/x86/registers.h"
#include "compat/x86.h"

#define K7_SELECT_MSR 0xc0010000
#define K7_COUNTER_MSR 0xc0010004
#define K7_COUNTERS 4
/* These alternate: select, counter, select... */
#define CORE_SELECT_MSR 0xc0010200
#define CORE_COUNTER_MSR 0xc0010201
#define CORE_COUNTERS 6
#define GLOBAL_CONTROL_MSR 0xc0000301
#define STATUS_CLEAR_MSR 0xc0000302

#define PERFMON_LEAF 0x80000022
#define EAX_PERFMON_V2 BIT(0)
#define EBX_COUNTERS GENMASK(3, 0)

#define COUNTER_WIDTH 48

enum generation {
	K7,
	ZEN1,
	ZEN2,
	ZEN4,
	GENERATIONS
};

static const u64 generic_codes[PERF_COUNT_HW_MAX][GENERATIONS] = {
	[PERF_COUNT_HW_CPU_CYCLES] = { 0x76, 0x76, 0x76, 0x76 },
	[PERF_COUNT_HW_INSTRUCTIONS] = { 0xc0, 0xc0, 0xc0, 0xc0 },
	[PERF_COUNT_HW_CACHE_REFERENCES] = { 0x077d, 0xff60, 0xff60, 0xff60 },
	[PERF_COUNT_HW_CACHE_MISSES] = { 0x077e, 0x0964, 0x0964, 0x0964 },
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = { 0xc2, 0xc2, 0xc2, 0xc2 },
	[PERF_COUNT_HW_BRANCH_MISSES] = { 0xc3, 0xc3, 0xc3, 0xc3 },
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = { 0xd0, 0x0287, 0xa9, 0xa9 },
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = { 0xd1, 0x0187 },
	[PERF_COUNT_HW_REF_CPU_CYCLES] = { [ZEN4] = 0x100000120 },
};

/* Zen 3 has the codes of Zen 2, and Hygon those of Zen 1. */
static enum generation generation(void)
{
	u8 model = boot_cpu_data.x86_model;
	bool early = model < 0x30 || (model >= 0x50 && model < 0x60);

	switch (boot_cpu_data.x86) {
	case 0 ... 0x16:
		return K7;
	case 0x17:
		return early ? ZEN1 : ZEN2;
	case 0x18:
		return ZEN1;
	case 0x19:
		return model < 0x10 || (model >= 0x20 && model < 0x60) ? ZEN2 :
									 ZEN4;
	default:
		return ZEN4;
	}
}

static int amd_generic(u64 id, u64 *select)
{
	*select = generic_codes[id][generation()];
	return *select ? 0 : -EOPNOTSUPP;
}

/* Family 15h wires each group of events to some of the counters. */
static const char *place_family_15h(struct np_pmu_code *code,
				    unsigned int event)
{
	if ((event >= 0x60 && event <= 0x9f) || event == 0xd0 || event == 0xd1)
		code->counters &= GENMASK(2, 0);
	else if (event != 0xc0 && event != 0xc2 && event != 0xc3)
		return "only the kernel's driver knows which counters take it";
	return NULL;
}

/* Up to family 14h, a core's counters also take the northbridge's events. */
static bool amd_is_shared(u64 select)
{
	return generation() == K7 && (select & 0xe0) == 0xe0;
}

static const char *amd_place(struct np_pmu_code *code)
{
	unsigned int event = (code->select & SELECT_EVENT) |
			     (code->select & SELECT_EVENT_HIGH) >> 24;

	if (boot_cpu_data.x86 == 0x15)
		return place_family_15h(code, event);
	if (amd_is_shared(code->select))
		return "uncore events are not supported";
	if (generation() != K7 && event == 0x003)
		return "it needs a pair of counters";
	return NULL;
}

/* No CPUID bit announces the oldest kind; np_counters_present() decides. */
void __init np_amd_detect(void)
{
	bool core = boot_cpu_has(X86_FEATURE_PERFCTR_CORE);
	unsigned int i, nr = core ? CORE_COUNTERS : K7_COUNTERS;
	const char *kind = core ? "PerfCtrExtCore" : "legacy";

	if (boot_cpu_data.x86 < 6)
		return;
	if (core && boot_cpu_data.extended_cpuid_level >= PERFMON_LEAF &&
	    (cpuid_eax(PERFMON_LEAF) & EAX_PERFMON_V2)) {
		kind = "PerfMonV2";
		nr = min_t(u32, cpuid_ebx(PERFMON_LEAF) & EBX_COUNTERS, nr);
		np_x86_pmu.global_control_msr = GLOBAL_CONTROL_MSR;
		np_x86_pmu.status_clear_msr = STATUS_CLEAR_MSR;
		np_x86_pmu.global_bits = BIT_ULL(nr) - 1;
	}

	for (i = 0; i < nr; i++) {
		np_x86_pmu.select_msr[i] = core ? CORE_SELECT_MSR + 2 * i :
						  K7_SELECT_MSR + i;
		np_x86_pmu.counter_msr[i] = core ? CORE_COUNTER_MSR + 2 * i :
						   K7_COUNTER_MSR + i;
		np_pmu_info.rdpmc[i] = i;
	}
	scnprintf(np_pmu_info.name, sizeof(np_pmu_info.name), "%s %s",
		  boot_cpu_data.x86_vendor == X86_VENDOR_HYGON ? "Hygon" :
								 "AMD",
		  kind);
	np_pmu_info.nr = nr;
	np_pmu_info.nr_general = nr;
	np_pmu_info.mask = GENMASK_ULL(COUNTER_WIDTH - 1, 0);

	np_x86_pmu.raw_bits = SELECT_WHAT;
	if (core || boot_cpu_data.x86 >= 0x10)
		np_x86_pmu.raw_bits |= SELECT_EVENT_HIGH;
	np_x86_pmu.slow_nmi = true;
	np_x86_pmu.generic = amd_generic;
	np_x86_pmu.place = amd_place;
	np_x86_pmu.is_shared = amd_is_shared;
}
