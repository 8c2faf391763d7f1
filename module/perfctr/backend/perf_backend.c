// SPDX-License-Identifier: GPL-2.0
/*
 * When the kernel's driver owns the counters, one of its counters runs freely on
 * each CPU for each event that any set wants, and sets take differences of
 * those just as they do of our own.  They are not pinned, so a sampler can take
 * one away; the time without it then shows in the coverage.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "compat/perfctr.h"
#include "counting.h"
#include "perfctr/backend/arith.h"
#include "perfctr/backend/perf_backend.h"
#include "pmu/perf_event.h"

/* @epoch is the CPU's clock at which the event's own time was 0. */
struct counter_cpu {
	struct perf_event *event;
	u64 epoch;
};

struct np_perf_counter {
	struct list_head node;
	struct np_event event;
	unsigned int users;
	unsigned int starts;
	struct counter_cpu __percpu *cpus;
};

/* Changed under both this and cpus_read_lock(), for the hotplug callbacks. */
static DEFINE_MUTEX(counter_lock);
static LIST_HEAD(counters);

u64 np_perf_counter_read(const struct np_perf_counter *counter,
			 struct np_count *count, u64 elapsed, u64 *lost)
{
	const struct counter_cpu *cpu = NULL;
	struct np_perf_reading now;
	u64 delta, lost_ns, off_ns, ran_before;

	if (counter)
		cpu = this_cpu_ptr(counter->cpus);
	if (!cpu || !cpu->event) {
		*lost = elapsed;
		return 0;
	}

	/* The kernel's times are those of the last change of state. */
	now = np_perf_read_here(cpu->event);
	off_ns = (now.active ? now.enabled :
			       local_clock() - READ_ONCE(cpu->epoch)) -
		 now.running;
	delta = now.count - count->start;
	lost_ns = np_elapsed(count->lost_start, off_ns);
	ran_before = count->ran_start;
	count->start = now.count;
	count->ran_start = now.running;
	count->lost_start = off_ns;

	/* Exactly all, where the two clocks might differ a little. */
	if (!now.active && now.running == ran_before)
		*lost = elapsed;
	else if (lost_ns)
		*lost = min(elapsed, mul_u64_u32_div(lost_ns, np_tsc_khz(),
						     NSEC_PER_MSEC));
	return delta;
}

/* When there are too few counters, the kernel gives the events turns. */
static bool all_have_counters(unsigned int cpu)
{
	const struct np_perf_counter *counter;

	list_for_each_entry(counter, &counters, node) {
		struct perf_event *event =
			per_cpu_ptr(counter->cpus, cpu)->event;

		if (counter->starts && event && !np_perf_has_counter(event))
			return false;
	}
	return true;
}

static int open_on(const struct np_perf_counter *counter, unsigned int cpu,
		   struct counter_cpu *opened)
{
	struct perf_event_attr attr;
	struct perf_event *event;

	np_perf_attr(&attr, &counter->event);
	attr.disabled = true;
	event = np_perf_create(&counter->event, &attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	if (!np_perf_is_counter_of(event, cpu)) {
		perf_event_release_kernel(event);
		return -EXDEV;
	}
	opened->event = event;
	return 0;
}

/* An event's own time stands still while it is disabled. */
static void enable_on(struct counter_cpu *opened, unsigned int cpu)
{
	u64 enabled, running;

	perf_event_enable(opened->event);
	perf_event_read_value(opened->event, &enabled, &running);
	WRITE_ONCE(opened->epoch, cpu_clock(cpu) - enabled);
}

static void free_counter(struct np_perf_counter *counter)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct perf_event *event =
			per_cpu_ptr(counter->cpus, cpu)->event;

		if (event)
			perf_event_release_kernel(event);
	}
	free_percpu(counter->cpus);
	kfree(counter);
}

/* One CPU that can count the event is enough: the rest lower the coverage. */
static struct np_perf_counter *new_counter(const struct np_event *event)
{
	struct np_perf_counter *counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	int cpu, err = -ENOMEM;

	if (counter)
		counter->cpus = alloc_percpu(struct counter_cpu);
	if (!counter || !counter->cpus) {
		kfree(counter);
		return ERR_PTR(-ENOMEM);
	}

	counter->event = *event;
	for_each_online_cpu(cpu) {
		int result =
			open_on(counter, cpu, per_cpu_ptr(counter->cpus, cpu));

		if (err || result == -EXDEV)
			err = result;
		if (err == -EXDEV)
			break;
	}
	if (err) {
		free_counter(counter);
		return ERR_PTR(err);
	}
	counter->users = 1;
	list_add_tail(&counter->node, &counters);
	return counter;
}

static struct np_perf_counter *find_or_add(const struct np_event *event)
{
	struct np_perf_counter *counter;

	list_for_each_entry(counter, &counters, node) {
		if (np_event_same(&counter->event, event)) {
			counter->users++;
			return counter;
		}
	}
	return new_counter(event);
}

struct np_perf_counter *np_perf_counter_get(const struct np_event *event)
{
	struct np_perf_counter *counter;

	mutex_lock(&counter_lock);
	cpus_read_lock();
	counter = find_or_add(event);
	cpus_read_unlock();
	mutex_unlock(&counter_lock);
	return counter;
}

void np_perf_counter_put(struct np_perf_counter *counter)
{
	mutex_lock(&counter_lock);
	cpus_read_lock();
	if (!--counter->users) {
		list_del(&counter->node);
		free_counter(counter);
	}
	cpus_read_unlock();
	mutex_unlock(&counter_lock);
}

/* As above, it is enough if one CPU has room. */
bool np_perf_counter_start(struct np_perf_counter *counter)
{
	bool fits;
	int cpu;

	mutex_lock(&counter_lock);
	cpus_read_lock();
	fits = counter->starts++;
	for_each_online_cpu(cpu) {
		struct counter_cpu *opened = per_cpu_ptr(counter->cpus, cpu);

		if (counter->starts == 1 && opened->event) {
			enable_on(opened, cpu);
			fits |= all_have_counters(cpu);
		}
	}
	cpus_read_unlock();
	mutex_unlock(&counter_lock);
	return fits;
}

void np_perf_counter_stop(struct np_perf_counter *counter)
{
	int cpu;

	mutex_lock(&counter_lock);
	cpus_read_lock();
	counter->starts--;
	for_each_online_cpu(cpu) {
		struct perf_event *event =
			per_cpu_ptr(counter->cpus, cpu)->event;

		if (!counter->starts && event)
			perf_event_disable(event);
	}
	cpus_read_unlock();
	mutex_unlock(&counter_lock);
}

struct replacement {
	struct np_perf_counter *counter;
	struct counter_cpu cpu;
};

static void swap_here(void *data)
{
	struct replacement *with = data;

	swap(*this_cpu_ptr(with->counter->cpus), with->cpu);
}

void np_perf_backend_hotplug(unsigned int cpu, bool online,
			     void (*while_paused)(void (*)(void *), void *))
{
	struct np_perf_counter *counter;

	list_for_each_entry(counter, &counters, node) {
		struct replacement with = { counter };

		if (online && !open_on(counter, cpu, &with.cpu) &&
		    counter->starts)
			enable_on(&with.cpu, cpu);
		while_paused(swap_here, &with);
		if (with.cpu.event)
			perf_event_release_kernel(with.cpu.event);
	}
}
