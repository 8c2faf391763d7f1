// SPDX-License-Identifier: GPL-2.0
/*
 * Adds the differences of free-running counters to a set's counts.  Starting
 * and stopping are the cost of a context switch.
 */
#include <linux/sched.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "counting.h"
#include "perfctr/backend/perf_backend.h"
#include "perfctr/set/cpu_counts.h"
#include "perfctr/set/rows.h"

/* In place of a slot's number: the time itself. */
#define TSC_SLOT UINT_MAX

DEFINE_PER_CPU(struct np_software, np_software);

static size_t counts_size(const struct np_set *set)
{
	return struct_size(set->thread_counts, events, set->nr);
}

size_t np_set_counts_size(const struct np_set *set)
{
	return counts_size(set) *
	       (set->subject.scope == NP_THREAD ? 1 : num_possible_cpus());
}

/* CPU numbers that give each of the set's counts once. */
static const struct cpumask *counting_cpus(const struct np_set *set)
{
	return set->thread_counts ? cpumask_of(0) : cpu_possible_mask;
}

int np_set_counts_alloc(struct np_set *set)
{
	int cpu;

	if (set->subject.scope == NP_THREAD)
		set->thread_counts =
			kzalloc(counts_size(set), GFP_KERNEL_ACCOUNT);
	else
		set->cpu_counts = __alloc_percpu_gfp(
			counts_size(set), __alignof__(struct np_cpu_counts),
			GFP_KERNEL_ACCOUNT);
	if (!set->thread_counts && !set->cpu_counts)
		return -ENOMEM;

	for_each_cpu(cpu, counting_cpus(set)) {
		struct np_cpu_counts *counts = np_cpu_counts_of(set, cpu);

		counts->set = set;
		seqcount_init(&counts->seq);
		counts->cpu = -1;
		counts->placement.layout = NP_NO_LAYOUT;
		for (unsigned int i = 0; i < set->nr; i++) {
			counts->events[i].counter = NP_NO_COUNTER;
			counts->events[i].due = set->slots[i].item.period;
		}
	}
	return 0;
}

void np_set_counts_zero(struct np_set *set)
{
	int cpu;

	for_each_cpu(cpu, counting_cpus(set)) {
		struct np_cpu_counts *counts = np_cpu_counts_of(set, cpu);

		counts->time = 0;
		atomic64_set(&counts->migrations, 0);
		for (unsigned int i = 0; i < set->nr; i++) {
			counts->events[i].sum = 0;
			counts->events[i].lost = 0;
			counts->events[i].due = set->slots[i].item.period;
		}
	}
}

void np_set_counts_free(struct np_set *set)
{
	kfree(set->thread_counts);
	free_percpu(set->cpu_counts);
}

/*
 * The page says "read state instead" except while its thread is on a CPU and
 * counting.  So only that CPU writes to it, and never while the thread reads.
 */
static noinline void publish(struct np_page *page,
			     const struct np_cpu_counts *counts)
{
	struct nmiprof_page *shared = page->shared;
	const struct np_set *set = counts->set;
	bool rdpmc = READ_ONCE(page->rdpmc);
	u32 readable = NP_HAVE_TSC ? NMIPROF_PAGE_TSC : 0;

	for (unsigned int i = 0; rdpmc && i < set->nr; i++) {
		const struct np_count *count = &counts->events[i];

		if (count->counter == NP_NO_COUNTER)
			continue;
		shared->counts[i].sum = set->slots[i].carried + count->sum;
		shared->counts[i].start = count->start;
		shared->counts[i].rdpmc = np_pmu_info.rdpmc[count->counter];
		readable |= NMIPROF_PAGE_EVENT(i);
	}
	shared->tsc_offset =
		set->carried_tsc + counts->time - counts->time_start;
	shared->nr_events = set->nr;
	shared->readable = readable;
	shared->sequence++;
}

static void withdraw(struct np_page *page)
{
	page->shared->readable = 0;
	page->shared->sequence++;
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
		return np_perf_counter_read(count->resting ? NULL :
							     slot->counter,
					    count, elapsed, lost);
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

static noinline void change_turn(struct np_cpu_counts *counts)
{
	counts->resting = READ_ONCE(counts->set->resting);
	counts->placement.layout = NP_NO_LAYOUT;
	for (unsigned int i = 0; i < counts->set->nr; i++)
		counts->events[i].resting = counts->resting & BIT(i);
}

void np_cpu_counts_start(struct np_cpu_counts *counts, struct task_struct *task,
			 unsigned long busy)
{
	const struct np_set *set = counts->set;
	struct np_count *count = counts->events;
	const struct np_count *end = count + set->nr;
	u64 lost;

	WRITE_ONCE(counts->cpu, smp_processor_id());
	counts->suspended = READ_ONCE(set->suspended);
	if (unlikely(counts->suspended)) {
		counts->placement.counters = 0;
		counts->time_start = np_tsc();
		if (READ_ONCE(set->signal_owed))
			irq_work_queue(&counts->set->signal_work);
		return;
	}

	if (unlikely(counts->resting != READ_ONCE(set->resting)))
		change_turn(counts);
	if (unlikely(!np_pmu_backend_suits(&counts->placement)) &&
	    set->nr_wants)
		counts->placement = np_pmu_backend_place(set->wants,
							 set->nr_wants,
							 counts->resting,
							 counts->events, busy);

	counts->time_start = np_tsc();
	do {
		if (likely(count->counter != NP_NO_COUNTER))
			count->start = np_pmu_read(count->counter);
		else
			read_indirect(&set->slots[count - counts->events],
				      count, task, 0, &lost);
	} while (++count < end);

	if (unlikely(np_page_mapped(set->page)))
		publish(set->page, counts);
}

static __always_inline void fold(struct np_cpu_counts *counts,
				 struct task_struct *task, atomic64_t *row)
{
	const struct np_set *set = counts->set;
	struct np_count *count = counts->events;
	const struct np_count *end = count + set->nr;
	u64 now = np_tsc(), elapsed = np_elapsed(counts->time_start, now);
	u64 mask = np_pmu_info.mask;

	raw_write_seqcount_begin(&counts->seq);
	counts->time += elapsed;
	counts->time_start = now;
	if (unlikely(counts->suspended))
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
				&set->slots[count - counts->events], count,
				task, elapsed, &lost);
			count->lost += lost;
		}
		count->sum += delta;
		if (row)
			atomic64_add(delta, &row[count - counts->events]);
	} while (++count < end);
out:
	raw_write_seqcount_end(&counts->seq);
}

void np_cpu_counts_fold(struct np_cpu_counts *counts, struct task_struct *task)
{
	const struct np_set *set = counts->set;

	fold(counts, task, set->rows ? np_rows_find(set, task) : NULL);
	if (np_page_mapped(set->page) && !counts->suspended)
		publish(set->page, counts);
}

void np_cpu_counts_stop(struct np_cpu_counts *counts, struct task_struct *task)
{
	const struct np_set *set = counts->set;

	if (unlikely(set->rows))
		np_cpu_counts_fold(counts, task);
	else
		fold(counts, task, NULL);

	if (unlikely(np_page_mapped(set->page)))
		withdraw(set->page);
	if (unlikely(set->options.signal))
		np_pmu_backend_disarm(set->wants, set->nr_wants,
				      counts->events);
	WRITE_ONCE(counts->cpu, -1);
}

struct np_reading np_cpu_counts_read(const struct np_cpu_counts *counts,
				     unsigned int slot)
{
	struct np_reading reading = {};
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&counts->seq);
		reading.time = counts->time;
		if (slot == TSC_SLOT)
			continue;
		reading.count = counts->events[slot].sum;
		reading.lost = counts->events[slot].lost;
	} while (read_seqcount_retry(&counts->seq, seq));

	if (slot == TSC_SLOT || counts->set->slots[slot].item.kind == NP_TSC)
		reading.count = reading.time;
	else if (counts->set->slots[slot].item.kind == NP_MIGRATIONS)
		reading.count = atomic64_read(&counts->migrations);
	return reading;
}

struct np_reading np_set_counts_total(const struct np_set *set,
				      unsigned int slot)
{
	struct np_reading total = {
		.count = slot == TSC_SLOT ? set->carried_tsc :
					    set->slots[slot].carried,
	};
	int cpu;

	for_each_cpu(cpu, counting_cpus(set)) {
		struct np_reading part =
			np_cpu_counts_read(np_cpu_counts_of(set, cpu), slot);

		total.count += part.count;
		total.time += part.time;
		total.lost += part.lost;
	}
	return total;
}

u64 np_set_counts_tsc(const struct np_set *set)
{
	return np_set_counts_total(set, TSC_SLOT).count;
}
