// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <string.h>

#include "lib/client/oldevents.h"

#define L2_WAS_LAST "it counts misses of the last cache, which L2 then was"
#define LAST_MISSES "it counts misses of the last cache"
#define LAST_REQUESTS "it counts requests to the last cache"
#define NO_STORES "it leaves stores out"
#define ANY_STALL "it counts stalls for any reason"

#define EXACT(...)                       \
	{                                \
		__VA_ARGS__, NULL, false \
	}
#define LOOSE(...)                 \
	{                          \
		__VA_ARGS__, false \
	}
#define CLOCK(...)                      \
	{                               \
		__VA_ARGS__, NULL, true \
	}

const struct old_event old_events[] = {
	EXACT("CPU_CLK_UNHALTED", "cycles",
	      "Cycles while the CPU is not halted", 0x3c, 3000, 0),
	EXACT("cpu_clk_unhalted", "cycles",
	      "Cycles while the CPU is not halted", 0x3c, 3000, 0),
	EXACT("GLOBAL_POWER_EVENTS", "cycles",
	      "Cycles while the CPU is not stopped", 0x1d, 3000, 0x1),
	EXACT("CPU_CYCLES", "cycles", "Cycles", 0xff, 3000, 0),
	EXACT("INST_RETIRED", "instructions", "Instructions completed", 0xc0,
	      3000, 0),
	EXACT("INST_RETIRED_ANY_P", "instructions", "Instructions completed",
	      0xc0, 6000, 0),
	EXACT("INSTR_RETIRED", "instructions", "Instructions completed", 0x23,
	      3000, 0x1),
	EXACT("RETIRED_INSNS", "instructions", "Instructions completed", 0xc0,
	      3000, 0),
	EXACT("RETIRED_INSTRUCTIONS", "instructions", "Instructions completed",
	      0xc0, 3000, 0),
	EXACT("LLC_MISSES", "cache-misses", "Misses of the last level of cache",
	      0x2e, 6000, 0x41),
	EXACT("LLC_REFS", "cache-references",
	      "Requests to the last level of cache", 0x2e, 6000, 0x4f),
	LOOSE("L2_LINES_IN", "cache-misses", "Lines brought into the L2 cache",
	      0x24, 500, 0,
	      L2_WAS_LAST "; for false sharing, try DCU_LINES_IN"),
	LOOSE("L2_LINES_IN", "cache-misses", "Lines brought into the L2 cache",
	      0x24, 500, 0x70,
	      L2_WAS_LAST "; for false sharing, try DCU_LINES_IN"),
	LOOSE("L2_CACHE_MISS", "cache-misses", "Misses of the L2 cache", 0x7e,
	      500, 0, L2_WAS_LAST),
	LOOSE("BSQ_CACHE_REFERENCE", "cache-references",
	      "Cache requests seen by the bus unit", 0x0c, 3000, 0,
	      LAST_REQUESTS),
	LOOSE("BSQ_CACHE_REFERENCE", "cache-references",
	      "Cache requests seen by the bus unit", 0x0c, 3000, 0x73f,
	      LAST_REQUESTS),
	LOOSE("BSQ_CACHE_REFERENCE", "cache-misses",
	      "Cache misses seen by the bus unit", 0x0c, 3000, 0x100,
	      LAST_MISSES),
	LOOSE("BSQ_CACHE_REFERENCE", "cache-misses",
	      "Cache misses seen by the bus unit", 0x0c, 3000, 0x200,
	      LAST_MISSES),
	LOOSE("BSQ_CACHE_REFERENCE", "cache-misses",
	      "Cache misses seen by the bus unit", 0x0c, 3000, 0x300,
	      LAST_MISSES),
	LOOSE("BSQ_CACHE_REFERENCE", "cache-misses",
	      "Cache misses seen by the bus unit", 0x0c, 3000, 0x700,
	      LAST_MISSES),
	LOOSE("DATA_MEM_REFS", "L1-dcache-loads", "Loads and stores", 0x43, 500,
	      0, NO_STORES),
	LOOSE("DATA_CACHE_ACCESSES", "L1-dcache-loads", "Loads and stores",
	      0x40, 500, 0, NO_STORES),
	EXACT("DCU_LINES_IN", "L1-dcache-load-misses",
	      "Lines brought into the L1 data cache", 0x45, 500, 0),
	EXACT("DATA_CACHE_MISSES", "L1-dcache-load-misses",
	      "Misses of the L1 data cache", 0x41, 500, 0),
	LOOSE("DCU_MISS_OUTSTANDING", "stalled-cycles-backend",
	      "Cycles with a miss of the L1 data cache pending", 0x48, 500, 0,
	      ANY_STALL),
	EXACT("BR_INST_RETIRED", "branches", "Branches completed", 0xc4, 500,
	      0),
	EXACT("RETIRED_BRANCHES", "branches", "Branches completed", 0xc2, 500,
	      0),
	EXACT("BR_MISS_PRED_RETIRED", "branch-misses", "Mispredicted branches",
	      0xc5, 500, 0),
	LOOSE("BR_MISS_PRED_TAKEN_RET", "branch-misses",
	      "Mispredicted branches that were taken", 0xca, 500, 0,
	      "it counts branches that were not taken too"),
	EXACT("RETIRED_BRANCHES_MISPREDICTED", "branch-misses",
	      "Mispredicted branches", 0xc3, 500, 0),
	EXACT("RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS", "branch-misses",
	      "Mispredicted branches", 0xc3, 500, 0),
	EXACT("MISPRED_BRANCH_RETIRED", "branch-misses",
	      "Mispredicted branches", 0x02, 3000, 0x1),
	EXACT("IFU_IFETCH", "L1-icache-loads", "Instruction fetches", 0x80, 500,
	      0),
	EXACT("IFU_IFETCH_MISS", "L1-icache-load-misses",
	      "Misses of the instruction cache", 0x81, 500, 0),
	EXACT("ICACHE_MISSES", "L1-icache-load-misses",
	      "Misses of the instruction cache", 0x81, 500, 0),
	EXACT("ITLB_MISS", "iTLB-load-misses", "Misses of the instruction TLB",
	      0x85, 500, 0),
	EXACT("DTLB_MISSES", "dTLB-load-misses", "Misses of the data TLB", 0x08,
	      500, 0x1),
	EXACT("L1_AND_L2_DTLB_MISSES", "dTLB-load-misses",
	      "Misses of the data TLB", 0x46, 500, 0),
	LOOSE("RESOURCE_STALLS", "stalled-cycles-backend",
	      "Cycles stalled for want of a resource", 0xa2, 500, 0, ANY_STALL),
	CLOCK("RTC_INTERRUPTS", "cycles",
	      "Timer interrupts; the count is their rate", 0xff, 2, 0),
	CLOCK("RTC_Interrupts", "cycles",
	      "Timer interrupts; the count is their rate", 0xff, 2, 0),
	CLOCK("TIMER", "cycles", "Timer interrupts", 0x00, 0, 0),
	{},
};

const struct old_event *old_event_find(const char *name)
{
	for (const struct old_event *row = old_events; row->name; row++)
		if (!strcmp(row->name, name))
			return row;
	return NULL;
}

const struct old_event *old_event_with_mask(const struct old_event *event,
					    unsigned int mask)
{
	for (const struct old_event *row = old_event_find(event->name);
	     row->name && !strcmp(row->name, event->name); row++)
		if (row->mask == mask)
			return row;
	/* Scripts write 0 for "no mask", whatever the default was. */
	return mask ? NULL : old_event_find(event->name);
}

void old_event_warn(const struct old_event *event)
{
	if (event->loose)
		warnx("%s is taken as %s, a loose match: %s", event->name,
		      event->generic, event->loose);
}
