// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel_stat.h>
#include <linux/tick.h>
#include <linux/timekeeping.h>

#include "record/stats.h"

/* As /proc/stat has it, with the wait for I/O. */
static u64 cpu_idle_ns(unsigned int cpu)
{
	u64 idle_us = get_cpu_idle_time_us(cpu, NULL);
	const u64 *cpustat = kcpustat_cpu(cpu).cpustat;

	if (idle_us == U64_MAX)
		return cpustat[CPUTIME_IDLE] + cpustat[CPUTIME_IOWAIT];
	return (idle_us + get_cpu_iowait_time_us(cpu, NULL)) * NSEC_PER_USEC;
}

void np_stats_advance_time(struct np_drain_stats *stats,
			   struct np_buffers *buffers)
{
	u64 now = ktime_get_ns(), span = now - stats->last_ns;
	unsigned int cpu;

	for_each_cpu_and(cpu, cpu_online_mask, buffers->cpus) {
		u64 *last = &np_buffer_of(buffers, cpu)->idle_ns;
		u64 total = cpu_idle_ns(cpu);
		/* A CPU that was offline comes back with any figure. */
		u64 idle = clamp_t(s64, total - *last, 0, span);

		stats->idle_ns += idle;
		stats->busy_ns += span - idle;
		*last = total;
	}
	stats->elapsed_ns += span;
	stats->last_ns = now;
}

void np_stats_reset(struct np_drain_stats *stats, struct np_buffers *buffers)
{
	np_stats_advance_time(stats, buffers);
	*stats = (struct np_drain_stats){ .last_ns = stats->last_ns };
}

void np_stats_sum(const struct np_drain_stats *drain,
		  struct np_buffers *buffers, u64 counts[NP_NR_COUNTS])
{
	memset(counts, 0, NP_NR_COUNTS * sizeof(*counts));
	counts[NP_COUNT_ELAPSED_NS] = drain->elapsed_ns;
	counts[NP_COUNT_BUSY_NS] = drain->busy_ns;
	counts[NP_COUNT_IDLE_NS] = drain->idle_ns;
	counts[NP_COUNT_STORED] = drain->stored;
	counts[NP_COUNT_CUT_STACKS] = drain->bt_no_mapping;
	counts[NP_COUNT_LOST_EVENT_BUFFER] = drain->lost_overflow;
	counts[NP_COUNT_LOST_NO_MAPPING] = drain->no_mapping;
	counts[NP_COUNT_LOST_NO_MEMORY] = drain->no_memory;

	for (unsigned int i = 0; i < np_nr_writers(); i++) {
		const struct np_cpu_buffer *buffer = np_buffer_of(buffers, i);
		struct np_cpu_stats s;

		if (!buffer)
			continue;
		/* They are exact once sampling has stopped. */
		s = data_race(buffer->stats);
		counts[NP_COUNT_LOST_NO_MEMORY] += s.no_memory;
		counts[NP_COUNT_TAKEN] +=
			(u64)s.received + s.throttled + s.overrun;
		counts[NP_COUNT_LATE] += (u64)s.late + s.overrun;
		counts[NP_COUNT_CUT_STACKS] += s.backtrace_aborted;
		counts[NP_COUNT_LOST_CPU_BUFFER] += s.lost_overflow;
		counts[NP_COUNT_LOST_NO_MM] += s.no_mm;
		counts[NP_COUNT_LOST_INVALID_PC] += s.invalid_eip;
		counts[NP_COUNT_LOST_THROTTLED] += s.throttled;
		counts[NP_COUNT_LOST_OVERRUN] += s.overrun;
		counts[NP_COUNT_LOST_NESTED] += s.nested;
	}
}
