// SPDX-License-Identifier: GPL-2.0
/* The text of a target's files. */
#include <linux/seq_file.h>

#include "counting.h"
#include "perfctr/fs/show.h"
#include "perfctr/fs/target.h"
#include "perfctr/set/counters.h"
#include "perfctr/set/cpu.h"
#include "perfctr/set/cpu_counts.h"
#include "perfctr/set/rows.h"
#include "perfctr/set/tracked_task.h"

const char *np_graft_status = "no: it needs kprobes, on x86 or arm64";

static const char *state_name(const struct np_set *set)
{
	if (!set)
		return "idle";
	if (np_set_ended(set))
		return "ended";
	if (!set->running)
		return "stopped";
	return READ_ONCE(set->suspended) ? "overflowed" : "running";
}

static void show_reading(struct seq_file *m, const struct np_slot *slot,
			 struct np_reading reading)
{
	unsigned int coverage = np_coverage(reading.time, reading.lost);

	seq_printf(m, "%s %llu %u.%02u%s", slot->item.event.name, reading.count,
		   coverage / 100, coverage % 100,
		   slot->stand_in ? " tsc" : "");
	/* An estimate for a short interval needs more digits than the coverage has. */
	if (slot->set->nr_turns)
		seq_printf(m, " %llu %llu", reading.time - reading.lost,
			   reading.time);
	seq_putc(m, '\n');
}

static void show_each_cpu(struct seq_file *m, const struct np_set *set,
			  const char *prefix)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		if (set->subject.scope == NP_MACHINE &&
		    !cpumask_test_cpu(cpu, set->cpus))
			continue;
		for (unsigned int i = 0; i < set->nr; i++) {
			struct np_reading reading = np_cpu_counts_read(
				np_cpu_counts_of(set, cpu), i);

			if (!reading.time && !cpu_online(cpu))
				continue;
			seq_printf(m, "%s%d ", prefix, cpu);
			show_reading(m, &set->slots[i], reading);
		}
	}
}

void np_show_state(struct seq_file *m, const struct np_target *target)
{
	struct np_set *set = target->set;
	bool has_tsc = false;

	if (!set)
		return;
	np_cpus_fold(set);

	for (unsigned int i = 0; i < set->nr; i++) {
		const struct np_slot *slot = &set->slots[i];

		show_reading(m, slot, np_set_counts_total(set, i));
		has_tsc |= slot->item.kind == NP_TSC && !slot->stand_in;
	}
	if (!has_tsc)
		seq_printf(m, "tsc %llu 100.00\n", np_set_counts_tsc(set));

	if (set->options.in_function)
		seq_printf(m, "calls %lu 100.00\n",
			   atomic_long_read(&set->calls));
	if (atomic_read(&set->uncounted))
		seq_printf(m, "uncounted-tasks %u 100.00\n",
			   atomic_read(&set->uncounted));
	if (set->note)
		seq_printf(m, "note %s %s\n", state_name(set), set->note);
	if (set->options.split == NP_BY_CPU)
		show_each_cpu(m, set, "cpu ");
	np_rows_show(m, set);
}

void np_show_cpus(struct seq_file *m, const struct np_target *target)
{
	if (!target->set)
		return;
	np_cpus_fold(target->set);
	show_each_cpu(m, target->set, "");
}

static void show_counters(struct seq_file *m, const struct np_set *set)
{
	enum np_source_id source = np_hardware_source();

	seq_printf(m, "pmu %s\n", np_pmu_info.name);
	seq_printf(m, "counters %u\n", np_pmu_info.nr);
	seq_printf(m, "general %u\n", np_pmu_info.nr_general);
	if (source == NP_SOURCE_PERF)
		seq_puts(m, "free -\n");
	else
		seq_printf(m, "free %u\n",
			   source == NP_SOURCE_PMU ? np_counters_spare(set) :
						     np_pmu_info.nr);
}

static const char *or_none(const struct np_error *sentence)
{
	return sentence->text[0] ? sentence->text : "none";
}

void np_show_info(struct seq_file *m, const struct np_target *target)
{
	const struct np_set *set = target->set;
	enum np_source_id source = set ? set->hold.source : NP_SOURCE_AUTO;

	seq_printf(m, "cpu %s\n", np_cpu_name());
	show_counters(m, set);
	seq_printf(m, "clock %s\n", NP_HAVE_TSC ? "tsc" : "nanoseconds");
	seq_printf(m, "tsc_khz %u\n", np_tsc_khz());
	seq_printf(m, "proc_pid %s\n", np_graft_status);
	seq_printf(m, "max_tasks %u\n",
		   IS_ENABLED(CONFIG_TRACEPOINTS) ? np_tracked_limit() : 0);
	seq_printf(m, "state %s\n", state_name(set));
	seq_printf(m, "tasks %u\n", set ? READ_ONCE(set->nr_tasks) : 0);
	seq_printf(m, "source %s\n",
		   source == NP_SOURCE_AUTO ? "none" : np_source_name(source));
	seq_printf(m, "reason %s\n", or_none(&target->reason));
	seq_printf(m, "error %s\n", or_none(&target->error));
}
