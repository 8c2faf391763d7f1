// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel_stat.h>
#include <linux/tick.h>
#include <linux/timekeeping.h>

#include "record/stats.h"

DEFINE_PER_CPU(struct np_cpu_stats, np_cpu_stats);
struct np_drain_stats np_drain_stats;

static DEFINE_PER_CPU(u64, last_idle_ns);
static u64 last_ns, elapsed_ns, busy_ns, idle_ns;

/* As /proc/stat has it, with the wait for I/O. */
static u64 cpu_idle_ns(unsigned int cpu)
{
	u64 idle_us = get_cpu_idle_time_us(cpu, NULL);
	const u64 *cpustat = kcpustat_cpu(cpu).cpustat;

	if (idle_us == U64_MAX)
		return cpustat[CPUTIME_IDLE] + cpustat[CPUTIME_IOWAIT];
	return (idle_us + get_cpu_iowait_time_us(cpu, NULL)) * NSEC_PER_USEC;
}

void np_stats_advance_time(void)
{
	u64 now = ktime_get_ns(), span = now - last_ns;
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		u64 *last = per_cpu_ptr(&last_idle_ns, cpu);
		u64 total = cpu_idle_ns(cpu);
		/* A CPU that was offline comes back with any figure. */
		u64 idle = clamp_t(s64, total - *last, 0, span);

		idle_ns += idle;
		busy_ns += span - idle;
		*last = total;
	}
	elapsed_ns += span;
	last_ns = now;
}

void np_stats_reset(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(np_cpu_stats, cpu) = (struct np_cpu_stats){};
	np_drain_stats = (struct np_drain_stats){};
	np_stats_advance_time();
	elapsed_ns = 0;
	busy_ns = 0;
	idle_ns = 0;
}

void np_stats_sum(u64 counts[NP_NR_COUNTS])
{
	const struct np_drain_stats *drain = &np_drain_stats;
	unsigned int cpu;

	memset(counts, 0, NP_NR_COUNTS * sizeof(*counts));
	counts[NP_COUNT_ELAPSED_NS] = elapsed_ns;
	counts[NP_COUNT_BUSY_NS] = busy_ns;
	counts[NP_COUNT_IDLE_NS] = idle_ns;
	counts[NP_COUNT_STORED] = drain->kernel + drain->modules + drain->user;
	counts[NP_COUNT_CUT_STACKS] = drain->bt_no_mapping;
	counts[NP_COUNT_LOST_EVENT_BUFFER] = drain->lost_overflow;
	counts[NP_COUNT_LOST_NO_MAPPING] = drain->no_mapping;
	counts[NP_COUNT_LOST_NO_MEMORY] = drain->no_memory;

	for_each_possible_cpu(cpu) {
		/* They are exact once sampling has stopped. */
		struct np_cpu_stats s = data_race(per_cpu(np_cpu_stats, cpu));

		counts[NP_COUNT_TAKEN] +=
			(u64)s.received + s.throttled + s.overrun;
		counts[NP_COUNT_LATE] += (u64)s.late + s.overrun;
		counts[NP_COUNT_CUT_STACKS] += s.backtrace_aborted;
		counts[NP_COUNT_LOST_CPU_BUFFER] += s.lost_overflow;
		counts[NP_COUNT_LOST_NO_MM] += s.no_mm;
		counts[NP_COUNT_LOST_INVALID_PC] += s.invalid_eip;
		counts[NP_COUNT_LOST_THROTTLED] += s.throttled;
		counts[NP_COUNT_LOST_OVERRUN] += s.overrun;
	}
}
