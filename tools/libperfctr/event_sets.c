// SPDX-License-Identifier: GPL-2.0
/* The events that every CPU of a type has.  "opctl events" lists the rest. */
#include <stddef.h>

#include "libperfctr/include/libperfctr.h"

#define ANY_COUNTER 0xf

#define FIXED_MASK(value) \
	(&(const struct perfctr_unit_mask){ .default_value = (value) })

#define EVENT(code, mask, name, description)               \
	{                                                  \
		code, ANY_COUNTER, mask, name, description \
	}

static const struct perfctr_event intel_events[] = {
	EVENT(0x3c, NULL, "CPU_CLK_UNHALTED", "Core cycles, while not halted"),
	EVENT(0x3c, FIXED_MASK(0x01), "UNHALTED_REFERENCE_CYCLES",
	      "Reference cycles, while not halted"),
	EVENT(0xc0, NULL, "INST_RETIRED", "Instructions retired"),
	EVENT(0x2e, FIXED_MASK(0x4f), "LLC_REFS",
	      "References to the last-level cache"),
	EVENT(0x2e, FIXED_MASK(0x41), "LLC_MISSES",
	      "Misses in the last-level cache"),
	EVENT(0xc4, NULL, "BR_INST_RETIRED", "Branches retired"),
	EVENT(0xc5, NULL, "BR_MISS_PRED_RETIRED",
	      "Mispredicted branches retired"),
};

static const struct perfctr_event amd_events[] = {
	EVENT(0x76, NULL, "CPU_CLK_UNHALTED", "Core cycles, while not halted"),
	EVENT(0xc0, NULL, "RETIRED_INSTRUCTIONS", "Instructions retired"),
	EVENT(0xc2, NULL, "RETIRED_BRANCHES", "Branches retired"),
	EVENT(0xc3, NULL, "RETIRED_BRANCHES_MISPREDICTED",
	      "Mispredicted branches retired"),
};

#define EVENT_SET(type, prefix, events)                                   \
	{                                                                 \
		type, prefix, NULL, sizeof(events) / sizeof((events)[0]), \
			events                                            \
	}

static const struct perfctr_event_set event_sets[] = {
	{ PERFCTR_X86_GENERIC, "", NULL, 0, NULL },
	EVENT_SET(PERFCTR_X86_INTEL_CORE, "INTEL_", intel_events),
	EVENT_SET(PERFCTR_X86_INTEL_CORE2, "INTEL_", intel_events),
	EVENT_SET(PERFCTR_X86_INTEL_NHLM, "INTEL_", intel_events),
	EVENT_SET(PERFCTR_X86_AMD_FAM10H, "AMD_", amd_events),
};

const struct perfctr_event_set *perfctr_cpu_event_set(unsigned int cpu_type)
{
	for (size_t i = 0; i < sizeof(event_sets) / sizeof(*event_sets); i++)
		if (event_sets[i].cpu_type == cpu_type)
			return &event_sets[i];
	return NULL;
}
