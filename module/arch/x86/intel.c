// SPDX-License-Identifier: GPL-2.0
/* Intel's architectural performance monitoring, version 1 and later. */
#include <linux/bitfield.h>
#include <linux/perf_event.h>

#include "arch/x86/intel_cores.h"
#include "arch/x86/registers.h"
#include "compat/x86.h"

#define PERFMON_LEAF 0xa
#define EAX_VERSION GENMASK(7, 0)
#define EAX_COUNTERS GENMASK(15, 8)
#define EAX_WIDTH GENMASK(23, 16)
#define EAX_EVENTS GENMASK(31, 24)
#define EDX_FIXED_COUNTERS GENMASK(4, 0)
#define EDX_FIXED_WIDTH GENMASK(12, 5)

#define SELECT_MSR 0x186
#define COUNTER_MSR 0xc1
#define FIXED_COUNTER_MSR 0x309
#define GLOBAL_CONTROL_MSR 0x38f
#define STATUS_CLEAR_MSR 0x390
#define RDPMC_FIXED BIT(30)

/* The addresses above reach no further than this. */
#define MAX_GENERAL 8
/* Many model-specific events count only on the first four. */
#define UNRESTRICTED_COUNTERS GENMASK(3, 0)

/* No general counter has this code: it only names a fixed counter. */
#define REF_CYCLES 0x0300

static const u16 fixed_events[] = { 0x00c0, 0x003c, REF_CYCLES };

/* In the order of their "missing" bits in CPUID. */
static const struct {
	u16 id;
	u16 code;
} architectural[] = {
	{ PERF_COUNT_HW_CPU_CYCLES, 0x003c },
	{ PERF_COUNT_HW_INSTRUCTIONS, 0x00c0 },
	{ PERF_COUNT_HW_BUS_CYCLES, 0x013c },
	{ PERF_COUNT_HW_CACHE_REFERENCES, 0x4f2e },
	{ PERF_COUNT_HW_CACHE_MISSES, 0x412e },
	{ PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0x00c4 },
	{ PERF_COUNT_HW_BRANCH_MISSES, 0x00c5 },
};

static u32 missing_events;

static int intel_generic(u64 id, u64 *select)
{
	unsigned int i;

	if (id == PERF_COUNT_HW_REF_CPU_CYCLES) {
		*select = REF_CYCLES;
		return 0;
	}
	for (i = 0; i < ARRAY_SIZE(architectural); i++) {
		if (architectural[i].id == id) {
			*select = architectural[i].code;
			return missing_events & BIT(i) ? -ENOENT : 0;
		}
	}
	return -EOPNOTSUPP;
}

static bool is_architectural(u64 select)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(architectural); i++)
		if (architectural[i].code == select)
			return true;
	return false;
}

/* Event 0 names a fixed counter by its unit mask.  Two have a general code. */
static u64 intel_translate(u64 config)
{
	const u64 code = SELECT_EVENT | SELECT_UNIT_MASK;
	unsigned int fixed = FIELD_GET(SELECT_UNIT_MASK, config) - 1;

	if (config & SELECT_EVENT || fixed >= ARRAY_SIZE(fixed_events))
		return config;
	return (config & ~code) | fixed_events[fixed];
}

static const char *intel_place(struct np_pmu_code *code)
{
	unsigned int i, nr_fixed = np_pmu_info.nr - np_pmu_info.nr_general;
	u8 event = FIELD_GET(SELECT_EVENT, code->select);
	u8 unit_mask = FIELD_GET(SELECT_UNIT_MASK, code->select);
	const char *obstacle = np_intel_obstacle(event, unit_mask);

	if (obstacle)
		return obstacle;
	if (!event && unit_mask)
		code->counters = 0;
	else if (!is_architectural(code->select))
		code->counters &= UNRESTRICTED_COUNTERS;
	for (i = 0; i < nr_fixed; i++)
		if (fixed_events[i] == code->select)
			code->counters |= BIT(np_pmu_info.nr_general + i);
	return NULL;
}

static void __init add_counter(u32 select_msr, u32 counter_msr, u32 rdpmc)
{
	np_x86_pmu.select_msr[np_pmu_info.nr] = select_msr;
	np_x86_pmu.counter_msr[np_pmu_info.nr] = counter_msr;
	np_pmu_info.rdpmc[np_pmu_info.nr++] = rdpmc;
}

/* On a hybrid CPU this leaf gives what both kinds of core have. */
void __init np_intel_detect(void)
{
	unsigned int version, width, nr_fixed, i;
	u32 eax, ebx, ecx, edx;

	if (!boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		return;
	cpuid(PERFMON_LEAF, &eax, &ebx, &ecx, &edx);
	version = FIELD_GET(EAX_VERSION, eax);
	width = FIELD_GET(EAX_WIDTH, eax);
	if (width < 32 || width > 64 ||
	    FIELD_GET(EAX_EVENTS, eax) < ARRAY_SIZE(architectural))
		return;

	scnprintf(np_pmu_info.name, sizeof(np_pmu_info.name),
		  "Intel architectural v%u", version);
	np_pmu_info.mask = GENMASK_ULL(width - 1, 0);
	np_pmu_info.nr_general =
		min_t(u32, FIELD_GET(EAX_COUNTERS, eax), MAX_GENERAL);
	for (i = 0; i < np_pmu_info.nr_general; i++)
		add_counter(SELECT_MSR + i, COUNTER_MSR + i, i);

	if (version >= 2) {
		np_x86_pmu.global_control_msr = GLOBAL_CONTROL_MSR;
		np_x86_pmu.status_clear_msr = STATUS_CLEAR_MSR;
		nr_fixed = min_t(u32, FIELD_GET(EDX_FIXED_COUNTERS, edx),
				 ARRAY_SIZE(fixed_events));
		if (FIELD_GET(EDX_FIXED_WIDTH, edx) != width)
			nr_fixed = 0;
		for (i = 0; i < nr_fixed; i++)
			add_counter(0, FIXED_COUNTER_MSR + i, RDPMC_FIXED | i);
		np_x86_pmu.global_bits = (BIT_ULL(np_pmu_info.nr_general) - 1) |
					 (BIT_ULL(nr_fixed) - 1)
						 << FIXED_GLOBAL_SHIFT;
	}

	missing_events = ebx;
	np_x86_pmu.raw_bits = SELECT_WHAT;
	np_x86_pmu.generic = intel_generic;
	np_x86_pmu.place = intel_place;
	np_x86_pmu.translate = intel_translate;
	np_intel_identify(version);
}
