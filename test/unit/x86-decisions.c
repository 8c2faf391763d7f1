// SPDX-License-Identifier: GPL-2.0
/* x86-decisions NAME: what the module does on CPUs that the emulator is not. */
#include "support/kernel/x86.h"
#include "support/kernel/linux/bitops.h"

/* The kernel's build does not mind these. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "arch/x86/counters.c"
#include "arch/x86/intel_cores.c"
#include "arch/x86/reserve.c"
/* NOLINTEND(bugprone-suspicious-include) */

#define NR_COUNTERS 4
#define COUNTER_MSR 0xc1
#define SELECT_MSR 0x186
#define STATUS_CLEAR_MSR 0x390
#define COUNTER_MASK GENMASK_ULL(47, 0)
#define PERIOD 1000

#define CHECK(condition) ((condition) ? (void)0 : die("not so: %s", #condition))

static u64 values[NR_COUNTERS];
/* Counters whose registers fault, forget, or overflow while the interrupt is masked. */
static unsigned long absent, forgetful, straggling;
/* A letter for each acknowledgement, load and unmasking. */
static char steps[32];

static void note_step(char step)
{
	if (strlen(steps) < sizeof(steps) - 1)
		steps[strlen(steps)] = step;
}

static int wrmsrq_safe(u32 msr, u64 value)
{
	u32 counter = msr - COUNTER_MSR;

	if (msr == STATUS_CLEAR_MSR)
		note_step('a');
	if (counter >= NR_COUNTERS)
		return 0;
	note_step('l');
	values[counter] = forgetful & BIT(counter) ? 0 : value;
	return absent & BIT(counter) ? -1 : 0;
}

static int rdmsrq_safe(u32 msr, u64 *value)
{
	*value = msr - COUNTER_MSR < NR_COUNTERS ? values[msr - COUNTER_MSR] :
						   0;
	return 0;
}

static u64 native_read_pmc(u32 counter)
{
	return values[counter];
}

static void np_apic_write(u32 reg, u32 value)
{
	note_step('u');
	if (straggling)
		values[__ffs(straggling)] = 0;
}

static void become(unsigned int model, unsigned int perfmon_version)
{
	np_pmu_info = (struct np_pmu_info){ .nr = NR_COUNTERS,
					    .nr_general = NR_COUNTERS,
					    .mask = COUNTER_MASK };
	np_x86_pmu =
		(struct np_x86_pmu){ .status_clear_msr = STATUS_CLEAR_MSR };
	for (unsigned int i = 0; i < NR_COUNTERS; i++) {
		np_pmu_info.rdpmc[i] = i;
		np_x86_pmu.counter_msr[i] = COUNTER_MSR + i;
		np_x86_pmu.select_msr[i] = SELECT_MSR + i;
	}
	cpu_model = model;
	np_intel_identify(perfmon_version);
}

/* From the constraints and extra registers of the kernel's arch/x86/events/intel/core.c. */
static void codes(void)
{
	static const struct {
		unsigned int model, version;
		u16 special[16], plain[4];
	} cores[] = {
		/* Core 2 */
		{ 0x0f,
		  2,
		  { 0x10, 0x11, 0x12, 0x13, 0x14, 0x18, 0x19, 0xa1, 0xc9,
		    0xcb },
		  { 0x48, 0x1c0 } },
		/* Nehalem, Westmere */
		{ 0x1a,
		  3,
		  { 0x40, 0x43, 0x48, 0x4e, 0x51, 0x63, 0x1b7, 0x100b },
		  { 0x10, 0x10b } },
		{ 0x2c,
		  3,
		  { 0x51, 0x60, 0x63, 0xb3, 0x1b7, 0x1bb, 0x100b },
		  { 0x1c0 } },
		/* Sandy Bridge, Haswell, Broadwell */
		{ 0x2a,
		  3,
		  { 0x148, 0x2a3, 0x6a3, 0x1c0, 0x1cd, 0x2cd, 0x1b7, 0x81d0 },
		  { 0x151 } },
		{ 0x3c,
		  3,
		  { 0x148, 0x8a3, 0xca3, 0x1c0, 0x1cd, 0x1bb, 0x1d1 },
		  { 0x1c6 } },
		{ 0x3d, 3, { 0x148, 0x8a3, 0x1c0, 0x1cd }, { 0x81d0 } },
		/* Skylake, Golden Cove, Lion Cove */
		{ 0x5e,
		  4,
		  { 0x1c0, 0x1cd, 0x1c6, 0x1b7, 0x1bb },
		  { 0x148, 0x8a3 } },
		{ 0x8f,
		  5,
		  { 0x4a4, 0x8a4, 0x2cd, 0xce, 0x12a, 0x12b, 0x40ad, 0x4c2 },
		  { 0x1a4, 0x2c2 } },
		{ 0xbd,
		  6,
		  { 0x4a4, 0x2cd, 0x148, 0x175, 0x8a3, 0xca3, 0x10a4, 0x1b1,
		    0x1cd },
		  { 0x1a4 } },
		/* Crestmont */
		{ 0xaf, 5, { 0x1b7, 0x2b7, 0x5d0, 0x127, 0x227 }, { 0x81d0 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cores); i++) {
		become(cores[i].model, cores[i].version);
		for (const u16 *code = cores[i].special; *code; code++)
			if (!np_intel_obstacle(*code & 0xff, *code >> 8))
				die("model %#x programs r%x directly",
				    cpu_model, *code);
		for (const u16 *code = cores[i].plain; *code; code++)
			if (np_intel_obstacle(*code & 0xff, *code >> 8))
				die("model %#x refuses r%x", cpu_model, *code);
		CHECK(!np_intel_obstacle(0xc0, 0) &&
		      !np_intel_obstacle(0x2e, 0x41));
	}
}

static u32 reload(struct np_overflow *overflow, struct pt_regs *regs)
{
	return PERIOD;
}

static struct np_overflow sampler = { .handler = reload };

static u64 first_period(unsigned int model, u32 asked)
{
	become(model, 3);
	np_pmu_arm(0, SELECT_ENABLE, asked, &sampler);
	return -values[0] & COUNTER_MASK;
}

static void periods(void)
{
	CHECK(first_period(0x1a, 2) == 32);
	CHECK(first_period(0x3c, 2) == 32);
	CHECK(first_period(0x3c, 33) == 33);
	CHECK(first_period(0x5e, 2) == 2);
}

static void probing(void)
{
	become(0x5e, 4);
	absent = BIT(1);
	forgetful = BIT(3);
	CHECK(np_counters_working(0) == (BIT(0) | BIT(2)));

	values[2] = 7;
	CHECK(np_counters_working(BIT(2)) == BIT(0));
	CHECK(values[0] == 0 && values[2] == 7);
}

/* Two counters are armed, and the first has overflowed.  Returns how many were served. */
static int interrupt(void)
{
	become(0x5e, 4);
	np_pmu_arm(0, SELECT_ENABLE, PERIOD, &sampler);
	np_pmu_arm(1, SELECT_ENABLE, PERIOD, &sampler);
	values[0] = 0;
	memset(steps, 0, sizeof(steps));
	return counters_nmi(0, NULL);
}

static void unmasking(void)
{
	CHECK(interrupt() == 1 && !strcmp(steps, "alu"));
	straggling = BIT(1);
	CHECK(interrupt() == 2 && !strcmp(steps, "alul"));
}

static void late_nmis(void)
{
	CHECK(interrupt() == 1);
	CHECK(counters_nmi(0, NULL) == NMI_DONE);

	for (unsigned int ms = 99; ms <= 101; ms += 2) {
		np_x86_pmu.slow_nmi = true;
		values[0] = 0;
		CHECK(counters_nmi(0, NULL) == 1);
		jiffies += ms;
		CHECK(counters_nmi(0, NULL) ==
		      (ms < 100 ? NMI_HANDLED : NMI_DONE));
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*check)(void);
	} decisions[] = {
		{ "codes", codes },	    { "periods", periods },
		{ "probing", probing },	    { "unmasking", unmasking },
		{ "late-nmis", late_nmis },
	};

	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(decisions); i++) {
		if (strcmp(argv[1], decisions[i].name))
			continue;
		decisions[i].check();
		return 0;
	}
	errx(2, "usage: x86-decisions NAME");
}
