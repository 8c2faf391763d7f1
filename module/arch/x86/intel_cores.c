// SPDX-License-Identifier: GPL-2.0
/*
 * What differs between Intel's cores.  A model-specific event is programmed
 * directly only where the kernel's driver would do nothing special for it.
 */
#include <linux/cache.h>
#include <linux/init.h>
#include <linux/kernel.h>
#include <asm/cpu_device_id.h>
#include <asm/cpufeature.h>

#include "arch/x86/intel_cores.h"
#include "arch/x86/registers.h"

enum generation {
	CORE2 = BIT(0),
	NEHALEM = BIT(1), /* and Westmere */
	SANDY_BRIDGE = BIT(2), /* and Ivy Bridge */
	HASWELL = BIT(3),
	BROADWELL = BIT(4),
	SKYLAKE = BIT(5), /* and all others up to perfmon v5, Atoms included */
	LION_COVE = BIT(6), /* perfmon v6 and later */

	SANDY_TO_HASWELL = SANDY_BRIDGE | HASWELL,
	SANDY_TO_BROADWELL = SANDY_TO_HASWELL | BROADWELL,
	FROM_SKYLAKE = SKYLAKE | LION_COVE,
	FROM_SANDY = SANDY_TO_BROADWELL | FROM_SKYLAKE,
	ALL = CORE2 | NEHALEM | FROM_SANDY,
};

/* By number, since the kernel renamed its constants in 6.10. */
#define MODEL(number, generation) \
	X86_MATCH_VENDOR_FAM_MODEL(INTEL, 6, number, generation)

static const struct x86_cpu_id models[] __initconst = {
	MODEL(0x0f, CORE2),	   MODEL(0x16, CORE2),
	MODEL(0x17, CORE2),	   MODEL(0x1d, CORE2),
	MODEL(0x1a, NEHALEM),	   MODEL(0x1e, NEHALEM),
	MODEL(0x1f, NEHALEM),	   MODEL(0x2e, NEHALEM),
	MODEL(0x25, NEHALEM),	   MODEL(0x2c, NEHALEM),
	MODEL(0x2f, NEHALEM),	   MODEL(0x2a, SANDY_BRIDGE),
	MODEL(0x2d, SANDY_BRIDGE), MODEL(0x3a, SANDY_BRIDGE),
	MODEL(0x3e, SANDY_BRIDGE), MODEL(0x3c, HASWELL),
	MODEL(0x3f, HASWELL),	   MODEL(0x45, HASWELL),
	MODEL(0x46, HASWELL),	   MODEL(0x3d, BROADWELL),
	MODEL(0x47, BROADWELL),	   MODEL(0x4f, BROADWELL),
	MODEL(0x56, BROADWELL),	   {}
};

#define ANY_MASK (-1)

static const char offcore[] = "an offcore event needs a second register";
static const char second_msr[] = "it needs a second register";
static const char choosy[] =
	"only the kernel's driver knows which counters take it";
static const char erratum[] =
	"only the kernel's driver works around its erratum";

/* Each covers the events from @first to @last. */
static const struct obstacle {
	u8 generations;
	u8 first, last;
	s16 unit_mask;
	const char *text;
} obstacles[] = {
	{ ALL, 0xb7, 0xb7, ANY_MASK, offcore },
	{ ALL, 0xbb, 0xbb, ANY_MASK, offcore },
	{ SKYLAKE, 0x2a, 0x2b, 0x01, offcore },
	{ LION_COVE, 0x2a, 0x2b, ANY_MASK, offcore },
	{ LION_COVE, 0x4f, 0x4f, ANY_MASK, offcore },
	{ LION_COVE, 0xd6, 0xd6, ANY_MASK, offcore },

	/* Load latency, the front end, and snoops. */
	{ NEHALEM, 0x0b, 0x0b, 0x10, second_msr },
	{ FROM_SANDY, 0xcd, 0xcd, 0x01, second_msr },
	{ FROM_SKYLAKE, 0xd0, 0xd0, 0x05, second_msr },
	{ FROM_SKYLAKE, 0xc6, 0xc6, ANY_MASK, second_msr },
	{ FROM_SKYLAKE, 0xad, 0xad, 0x40, second_msr },
	{ FROM_SKYLAKE, 0xc2, 0xc2, 0x04, second_msr },
	{ FROM_SKYLAKE, 0x27, 0x27, 0x01, second_msr },
	{ FROM_SKYLAKE, 0x27, 0x27, 0x02, second_msr },

	{ CORE2, 0x10, 0x14, ANY_MASK, choosy },
	{ CORE2, 0x18, 0x19, ANY_MASK, choosy },
	{ CORE2, 0xa1, 0xa1, ANY_MASK, choosy },
	{ CORE2, 0xc9, 0xc9, ANY_MASK, choosy },
	{ CORE2, 0xcb, 0xcb, ANY_MASK, choosy },
	{ NEHALEM, 0x40, 0x43, ANY_MASK, choosy },
	{ NEHALEM, 0x4e, 0x4e, ANY_MASK, choosy },
	{ NEHALEM, 0x51, 0x51, ANY_MASK, choosy },
	{ NEHALEM, 0x60, 0x60, ANY_MASK, choosy },
	{ NEHALEM, 0x63, 0x63, ANY_MASK, choosy },
	{ NEHALEM, 0xb3, 0xb3, ANY_MASK, choosy },
	{ NEHALEM | SANDY_TO_BROADWELL | LION_COVE, 0x48, 0x48, ANY_MASK,
	  choosy },
	{ SANDY_TO_BROADWELL | LION_COVE, 0xa3, 0xa3, ANY_MASK, choosy },
	{ FROM_SANDY, 0xc0, 0xc0, 0x01, choosy },
	{ FROM_SANDY, 0xcd, 0xcd, ANY_MASK, choosy },
	{ FROM_SKYLAKE, 0xa4, 0xa4, 0x04, choosy },
	{ FROM_SKYLAKE, 0xa4, 0xa4, 0x08, choosy },
	{ FROM_SKYLAKE, 0xce, 0xce, ANY_MASK, choosy },
	{ LION_COVE, 0x75, 0x75, 0x01, choosy },
	{ LION_COVE, 0xa4, 0xa4, 0x10, choosy },
	{ LION_COVE, 0xb1, 0xb1, 0x01, choosy },

	/* BJ122, BV98 and HSD29. */
	{ SANDY_TO_HASWELL, 0xd0, 0xd3, ANY_MASK, erratum },
};

static enum generation generation __ro_after_init;

const char *np_intel_obstacle(u8 event, u8 unit_mask)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(obstacles); i++) {
		const struct obstacle *known = &obstacles[i];

		if (known->generations & generation && event >= known->first &&
		    event <= known->last &&
		    (known->unit_mask == ANY_MASK ||
		     known->unit_mask == unit_mask))
			return known->text;
	}
	return NULL;
}

void __init np_intel_identify(unsigned int perfmon_version)
{
	const struct x86_cpu_id *model = x86_match_cpu(models);

	if (model)
		generation = model->driver_data;
	else
		generation = perfmon_version >= 6 ? LION_COVE : SKYLAKE;

	if (generation & (NEHALEM | HASWELL))
		np_x86_pmu.min_period = 32;
	/* With this microcode, a transaction corrupts counter 3. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT))
		np_x86_pmu.unusable = BIT(3);
	if (generation == LION_COVE)
		np_x86_pmu.doubt =
			"from perfmon v6 the kernel's reservation cannot keep perf off the counters";
	else if (generation == NEHALEM)
		np_x86_pmu.doubt =
			"only the kernel's driver works around this CPU's counter errata";
}
