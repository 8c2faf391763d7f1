// SPDX-License-Identifier: GPL-2.0
/*
 * Adds the differences of free-running counters to a set's tallies.  Starting
 * and stopping are the cost of a context switch.
 */
#include <linux/sched.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "counting.h"
#include "perfctr/bank.h"
#include "perfctr/channel.h"
#include "perfctr/page.h"
#include "perfctr/rows.h"
#include "perfctr/tally.h"

/* In place of a slot's number: the time itself. */
#define TSC_SLOT UINT_MAX

DEFINE_PER_CPU(struct np_software, np_software);

static size_t tally_size(const struct np_set *set)
{
	return struct_size(set->tally, counts, set->nr);
}

size_t np_tallies_size(const struct np_set *set)
{
	return tally_size(set) *
	       (set->subject.scope == NP_THREAD ? 1 : num_possible_cpus());
}

/* CPU numbers that give each of the set's tallies once. */
static const struct cpumask *tally_cpus(const struct np_set *set)
{
	return set->tally ? cpumask_of(0) : cpu_possible_mask;
}

int np_tallies_alloc(struct np_set *set)
{
	int cpu;

	if (set->subject.scope == NP_THREAD)
		set->tally = kzalloc(tally_size(set), GFP_KERNEL_ACCOUNT);
	else
		set->tallies = __alloc_percpu_gfp(tally_size(set),
						  __alignof__(struct np_tally),
						  GFP_KERNEL_ACCOUNT);
	if (!set->tally && !set->tallies)
		return -ENOMEM;

	for_each_cpu(cpu, tally_cpus(set)) {
		struct np_tally *tally = np_tally_of(set, cpu);

		tally->set = set;
		seqcount_init(&tally->seq);
		tally->cpu = -1;
		tally->layout = NP_NO_LAYOUT;
		for (unsigned int i = 0; i < set->nr; i++)
			tally->counts[i].counter = NP_NO_COUNTER;
	}
	return 0;
}

void np_tallies_zero(struct np_set *set)
{
	int cpu;

	for_each_cpu(cpu, tally_cpus(set)) {
		struct np_tally *tally = np_tally_of(set, cpu);

		tally->time = 0;
		atomic64_set(&tally->migrations, 0);
		for (unsigned int i = 0; i < set->nr; i++) {
			tally->counts[i].sum = 0;
			tally->counts[i].lost = 0;
		}
	}
}

void np_tallies_free(struct np_set *set)
{
	kfree(set->tally);
	free_percpu(set->tallies);
}

/*
 * Reads an event that has no counter of ours, and returns its increase.  Sets
 * @lost to how much of the @elapsed ticks since the last reading it missed.
 */
static noinline u64 read_indirect(const struct np_slot *slot,
				  struct np_count *count,
				  const struct task_struct *task, u64 elapsed,
				  u64 *lost)
{
	u64 start = count->start;

	*lost = 0;
	switch (slot->item.kind) {
	case NP_HARDWARE:
		return np_channel_read(slot->channel, count, elapsed, lost);
	case NP_TASK_CLOCK:
		count->start = local_clock();
		return np_elapsed(start, count->start);
	case NP_SWITCHES:
		count->start = __this_cpu_read(np_software.switches);
		return count->start - start;
	case NP_FAULTS:
		count->start = __this_cpu_read(np_software.fault_base) +
			       np_task_faults(task);
		return (unsigned long)(count->start - start);
	case NP_TSC:
		return elapsed;
	default:
		return 0;
	}
}

void np_tally_start(struct np_tally *tally, struct task_struct *task,
		    unsigned long busy)
{
	const struct np_set *set = tally->set;
	struct np_count *count = tally->counts;
	const struct np_count *end = count + set->nr;
	u64 lost;

	WRITE_ONCE(tally->cpu, smp_processor_id());
	tally->suspended = READ_ONCE(set->suspended);
	if (unlikely(tally->suspended)) {
		tally->counters = 0;
		tally->time_start = np_tsc();
		return;
	}

	if (unlikely(!np_bank_suits(tally)) && set->nr_wants)
		np_bank_place(tally, busy);

	tally->time_start = np_tsc();
	do {
		if (likely(count->counter != NP_NO_COUNTER))
			count->start = np_pmu_read(count->counter);
		else
			read_indirect(&set->slots[count - tally->counts], count,
				      task, 0, &lost);
	} while (++count < end);

	if (unlikely(np_page_mapped(set->page)))
		np_page_publish(set->page, tally);
}

static __always_inline void fold(struct np_tally *tally,
				 struct task_struct *task, atomic64_t *row)
{
	const struct np_set *set = tally->set;
	struct np_count *count = tally->counts;
	const struct np_count *end = count + set->nr;
	u64 now = np_tsc(), elapsed = np_elapsed(tally->time_start, now);
	u64 mask = np_pmu_info.mask;

	raw_write_seqcount_begin(&tally->seq);
	tally->time += elapsed;
	tally->time_start = now;
	if (unlikely(tally->suspended))
		goto out;

	do {
		u64 delta, lost;

		if (likely(count->counter != NP_NO_COUNTER)) {
			now = np_pmu_read(count->counter);
			if (unlikely(!np_counter_delta(count->start, now, mask,
						       &delta))) {
				delta = 0;
				count->lost += elapsed;
			}
			count->start = now;
		} else {
			delta = read_indirect(
				&set->slots[count - tally->counts], count, task,
				elapsed, &lost);
			count->lost += lost;
		}
		count->sum += delta;
		if (row)
			atomic64_add(delta, &row[count - tally->counts]);
	} while (++count < end);
out:
	raw_write_seqcount_end(&tally->seq);
}

void np_tally_fold(struct np_tally *tally, struct task_struct *task)
{
	const struct np_set *set = tally->set;

	fold(tally, task, set->rows ? np_rows_find(set, task) : NULL);
	if (np_page_mapped(set->page) && !tally->suspended)
		np_page_publish(set->page, tally);
}

void np_tally_stop(struct np_tally *tally, struct task_struct *task)
{
	const struct np_set *set = tally->set;

	if (unlikely(set->rows))
		np_tally_fold(tally, task);
	else
		fold(tally, task, NULL);

	if (unlikely(np_page_mapped(set->page)))
		np_page_withdraw(set->page);
	if (unlikely(set->options.signal))
		np_bank_disarm(tally);
	WRITE_ONCE(tally->cpu, -1);
}

struct np_reading np_tally_read(const struct np_tally *tally, unsigned int slot)
{
	struct np_reading reading = {};
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&tally->seq);
		reading.time = tally->time;
		if (slot == TSC_SLOT)
			continue;
		reading.count = tally->counts[slot].sum;
		reading.lost = tally->counts[slot].lost;
	} while (read_seqcount_retry(&tally->seq, seq));

	if (slot == TSC_SLOT || tally->set->slots[slot].item.kind == NP_TSC)
		reading.count = reading.time;
	else if (tally->set->slots[slot].item.kind == NP_MIGRATIONS)
		reading.count = atomic64_read(&tally->migrations);
	return reading;
}

struct np_reading np_tallies_total(const struct np_set *set, unsigned int slot)
{
	struct np_reading total = {
		.count = slot == TSC_SLOT ? set->carried_tsc :
					    set->slots[slot].carried,
	};
	int cpu;

	for_each_cpu(cpu, tally_cpus(set)) {
		struct np_reading part =
			np_tally_read(np_tally_of(set, cpu), slot);

		total.count += part.count;
		total.time += part.time;
		total.lost += part.lost;
	}
	return total;
}

u64 np_tallies_tsc(const struct np_set *set)
{
	return np_tallies_total(set, TSC_SLOT).count;
}
