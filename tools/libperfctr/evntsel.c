// SPDX-License-Identifier: GPL-2.0
/*
 * The module programs the registers, so of an event select only the event, its
 * filters and its modes are used.  In particular the enable bit is ignored: P6
 * wanted it on the first counter alone, and every other CPU on all of them.
 */
#include <errno.h>
#include <inttypes.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "libperfctr/evntsel.h"
#include "libperfctr/files.h"

#define SELECT_EVENT 0x000000ffU
/* The event, unit mask, edge, invert and counter mask. */
#define SELECT_CONFIG 0xff84ffffU
#define SELECT_USER (1U << 16)
#define SELECT_KERNEL (1U << 17)
#define SELECT_PIN (1U << 19)
#define SELECT_INTERRUPT (1U << 20)
#define SELECT_ANY_THREAD (1U << 21)
/* In AMD's upper half; the rest of that is for hypervisors. */
#define HIGH_EVENT 0xfU

#define FIXED_COUNTER 0x40000000U
#define OFFCORE_EVENT_0 0xb7
#define OFFCORE_EVENT_1 0xbb

static const char *const fixed_events[] = { "instructions", "cycles",
					    "ref-cycles" };

static bool is_intel(void)
{
#ifdef signature_INTEL_ebx
	unsigned int vendor = 0;

	__get_cpuid_max(0, &vendor);
	return vendor == signature_INTEL_ebx;
#else
	return false;
#endif
}

static int check_counter(const struct perfctr_cpu_control *control,
			 unsigned int i)
{
	unsigned int select = control->evntsel[i], map = control->pmc_map[i];
	bool interrupts = i >= control->nractrs;

	if (map >= PERFCTR_MAX_COUNTERS &&
	    map - FIXED_COUNTER >= sizeof(fixed_events) / sizeof(*fixed_events))
		return nmiprof_fail(EINVAL, "there is no counter %#x", map);
	for (unsigned int before = 0; before < i; before++)
		if (control->pmc_map[before] == map)
			return nmiprof_fail(EINVAL, "counter %#x is used twice",
					    map);

	if (select & (SELECT_PIN | SELECT_ANY_THREAD))
		return nmiprof_fail(EPERM, "event %#x sets bit 19 or 21",
				    select);
	if (!(select & (SELECT_USER | SELECT_KERNEL)))
		return nmiprof_fail(
			EINVAL,
			"event %#x counts in neither user mode (bit 16) nor kernel mode (bit 17)",
			select);
	if (!(select & SELECT_INTERRUPT) == interrupts)
		return nmiprof_fail(
			EINVAL,
			"event %#x: bit 20 is for counters that interrupt, and only those",
			select);
	if (interrupts && control->ireset[i] >= 0)
		return nmiprof_fail(EINVAL, "ireset[%u] is not negative", i);
	return 0;
}

static bool is_offcore(const struct perfctr_cpu_control *control,
		       unsigned int select)
{
	unsigned int event = select & SELECT_EVENT;

	return (event == OFFCORE_EVENT_0 && control->nhlm.offcore_rsp[0]) ||
	       (event == OFFCORE_EVENT_1 && control->nhlm.offcore_rsp[1]);
}

static const char *mode_suffix(unsigned int select)
{
	if (!(select & SELECT_KERNEL))
		return ":u";
	return select & SELECT_USER ? "" : ":k";
}

int nmiprof_event_list(const struct perfctr_cpu_control *control,
		       char list[EVENT_LIST_SIZE])
{
	bool intel = is_intel();

	if (control->nractrs > PERFCTR_MAX_COUNTERS ||
	    control->nrictrs > PERFCTR_MAX_COUNTERS - control->nractrs)
		return nmiprof_fail(EINVAL, "there are at most %d counters",
				    PERFCTR_MAX_COUNTERS);

	*list = '\0';
	for (unsigned int i = 0; i < nr_counters(control); i++) {
		unsigned int select = control->evntsel[i];
		unsigned int map = control->pmc_map[i];
		uint64_t config = select & SELECT_CONFIG;

		if (check_counter(control, i))
			return -1;
		if (intel && is_offcore(control, select))
			return nmiprof_fail(EOPNOTSUPP,
					    "offcore events are not supported");
		if (!intel)
			config |=
				(uint64_t)(control->evntsel_high[i] & HIGH_EVENT)
				<< 32;

		if (map >= FIXED_COUNTER)
			list += sprintf(list, "%s",
					fixed_events[map - FIXED_COUNTER]);
		else
			list += sprintf(list, "r%" PRIx64, config);
		list += sprintf(list, "%s", mode_suffix(select));
		if (i >= control->nractrs)
			list += sprintf(list, "/%u",
					-(unsigned int)control->ireset[i]);
		list += sprintf(list, " ");
	}
	return 0;
}
