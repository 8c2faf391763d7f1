// SPDX-License-Identifier: GPL-2.0
/* Which counters this CPU has, and what it calls each event. */
#include <linux/perf_event.h>
#include <asm/tsc.h>

#include "arch/event.h"
#include "arch/x86/registers.h"
#include "compat/x86.h"
#include "core/error.h"

void __init np_pmu_init(void)
{
	u8 vendor = boot_cpu_data.x86_vendor;

	if (vendor == X86_VENDOR_INTEL)
		np_intel_detect();
	else if (vendor == X86_VENDOR_AMD || vendor == X86_VENDOR_HYGON)
		np_amd_detect();

	if (!np_pmu_info.nr_general || !boot_cpu_has(X86_FEATURE_APIC) ||
	    !np_counters_present()) {
		np_pmu_info = (struct np_pmu_info){ .name = "none" };
		np_x86_pmu.doubt = NULL;
	}
}

const char *np_pmu_doubt(void)
{
	return np_x86_pmu.doubt;
}

unsigned int np_pmu_khz(void)
{
	return tsc_khz;
}

int np_pmu_require(struct np_error *why)
{
	if (np_pmu_info.nr)
		return 0;
	return np_fail(
		why, -ENODEV, "%s",
		boot_cpu_has(X86_FEATURE_HYPERVISOR) ?
			"this virtual machine has no PMU" :
			"this CPU has no PMU of a kind that nmiprof programs");
}

u64 np_pmu_translate(u64 config)
{
	return np_x86_pmu.translate ? np_x86_pmu.translate(config) : config;
}

/* AnyThread does, and so may any bit that is not known here. */
bool np_pmu_raw_sees_others(u64 config)
{
	return (config & ~(SELECT_WHAT | SELECT_HOW | SELECT_EVENT_HIGH)) ||
	       (np_x86_pmu.is_shared && np_x86_pmu.is_shared(config));
}

static int find_select(u64 *select, const struct np_event *event,
		       struct np_error *why)
{
	int err = -EOPNOTSUPP;

	if (event->type == PERF_TYPE_RAW) {
		/* Codes from libpfm4 and the like come with these set. */
		*select = np_pmu_translate(event->config) & ~SELECT_HOW;
		if (*select & ~np_x86_pmu.raw_bits)
			return np_fail(why, err,
				       "%s sets the unsupported bits %#llx",
				       event->name,
				       *select & ~np_x86_pmu.raw_bits);
		return 0;
	}

	if (event->type == PERF_TYPE_HARDWARE)
		err = np_x86_pmu.generic(event->config, select);
	if (err == -ENOENT)
		return np_fail(why, err, "this CPU cannot count %s",
			       event->name);
	if (err)
		return np_fail(why, err,
			       "nmiprof has no code for %s on this CPU",
			       event->name);
	return 0;
}

int np_pmu_encode(struct np_pmu_code *code, const struct np_event *event,
		  struct np_error *why)
{
	const char *refusal;
	int err;

	err = np_pmu_require(why) ?: find_select(&code->select, event, why);
	if (err)
		return err;

	code->counters = GENMASK(np_pmu_info.nr_general - 1, 0);
	refusal = np_x86_pmu.place(code);
	code->counters &= ~np_x86_pmu.unusable;
	if (!refusal && !code->counters)
		refusal = "no counter of this CPU takes it";
	if (refusal)
		return np_fail(why, -EOPNOTSUPP, "%s: %s", event->name,
			       refusal);

	code->select |= SELECT_ENABLE | (event->user ? SELECT_USER : 0) |
			(event->kernel ? SELECT_KERNEL : 0);
	return 0;
}
