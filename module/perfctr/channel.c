// SPDX-License-Identifier: GPL-2.0
/*
 * When the kernel's driver owns the counters, one of its counters runs freely on
 * each CPU for each event that any set wants, and tallies take differences of
 * those just as they do of our own.  They are not pinned, so a sampler can take
 * one away; the time without it then shows in the coverage.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "compat/perfctr.h"
#include "counting.h"
#include "perfctr/alarm.h"
#include "perfctr/channel.h"
#include "perfctr/cpu.h"
#include "pmu/perf_event.h"

/* @epoch is the CPU's clock at which the event's own time was 0. */
struct channel_cpu {
	struct perf_event *event;
	u64 epoch;
};

struct np_channel {
	struct list_head node;
	struct np_event event;
	unsigned int users;
	struct channel_cpu __percpu *cpus;
};

/* Changed under both this and cpus_read_lock(), for the hotplug callbacks. */
static DEFINE_MUTEX(channel_lock);
static LIST_HEAD(channels);

u64 np_channel_read(const struct np_channel *channel, struct np_count *count,
		    u64 elapsed, u64 *lost)
{
	const struct channel_cpu *cpu = NULL;
	struct np_perf_reading now;
	u64 delta, lost_ns, off_ns, ran_before;

	if (channel)
		cpu = this_cpu_ptr(channel->cpus);
	if (!cpu || !cpu->event) {
		*lost = elapsed;
		return 0;
	}

	/* The kernel's times are those of the last change of state. */
	now = np_perf_read_here(cpu->event);
	off_ns = (now.active ? now.enabled : local_clock() - cpu->epoch) -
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
static bool others_have_counters(unsigned int cpu)
{
	const struct np_channel *channel;

	list_for_each_entry(channel, &channels, node) {
		struct perf_event *event =
			per_cpu_ptr(channel->cpus, cpu)->event;

		if (event && !np_perf_has_counter(event))
			return false;
	}
	return true;
}

/* ENOSPC: the event exists, but the kernel found no counter for it. */
static int open_on(const struct np_channel *channel, unsigned int cpu,
		   struct channel_cpu *opened)
{
	struct perf_event_attr attr;
	struct perf_event *event;
	u64 enabled, running;

	np_perf_attr(&attr, &channel->event);
	event = np_perf_create(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);

	perf_event_read_value(event, &enabled, &running);
	opened->event = event;
	opened->epoch = cpu_clock(cpu) - enabled;
	return np_perf_has_counter(event) && others_have_counters(cpu) ?
		       0 :
		       -ENOSPC;
}

static void free_channel(struct np_channel *channel)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct perf_event *event =
			per_cpu_ptr(channel->cpus, cpu)->event;

		if (event)
			perf_event_release_kernel(event);
	}
	free_percpu(channel->cpus);
	kfree(channel);
}

/* One CPU that can count the event is enough: the rest lower the coverage. */
static struct np_channel *new_channel(const struct np_event *event)
{
	struct np_channel *channel = kzalloc(sizeof(*channel), GFP_KERNEL);
	int cpu, err = -ENOMEM;

	if (channel)
		channel->cpus = alloc_percpu(struct channel_cpu);
	if (!channel || !channel->cpus) {
		kfree(channel);
		return ERR_PTR(-ENOMEM);
	}

	channel->event = *event;
	for_each_online_cpu(cpu) {
		int result =
			open_on(channel, cpu, per_cpu_ptr(channel->cpus, cpu));

		if (err)
			err = result;
	}
	if (err) {
		free_channel(channel);
		return ERR_PTR(err);
	}
	channel->users = 1;
	list_add_tail(&channel->node, &channels);
	return channel;
}

static struct np_channel *get_channel(const struct np_event *event)
{
	struct np_channel *channel;

	list_for_each_entry(channel, &channels, node) {
		const struct np_event *other = &channel->event;

		if (other->type == event->type &&
		    other->config == event->config &&
		    other->user == event->user &&
		    other->kernel == event->kernel) {
			channel->users++;
			return channel;
		}
	}
	return new_channel(event);
}

static void put_channels(struct np_set *set)
{
	mutex_lock(&channel_lock);
	cpus_read_lock();
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_channel *channel = set->slots[i].channel;

		set->slots[i].channel = NULL;
		if (channel && !--channel->users) {
			list_del(&channel->node);
			free_channel(channel);
		}
	}
	cpus_read_unlock();
	mutex_unlock(&channel_lock);
}

/* Gets as many as it can, also when it fails. */
static int get_channels(struct np_set *set, struct np_error *why)
{
	unsigned int nr = 0, fit = 0;
	int err = 0;

	mutex_lock(&channel_lock);
	cpus_read_lock();
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];
		struct np_channel *channel;

		if (slot->item.kind != NP_HARDWARE)
			continue;
		nr++;
		channel = get_channel(&slot->item.event);
		if (!IS_ERR(channel)) {
			slot->channel = channel;
			fit++;
		} else if (PTR_ERR(channel) != -ENOSPC) {
			err = np_fail(why, PTR_ERR(channel),
				      "the kernel will not count %s",
				      slot->item.event.name);
		}
	}
	cpus_read_unlock();
	mutex_unlock(&channel_lock);

	if (!err && fit < nr)
		return np_fail(
			why, -ENOSPC,
			"only %u of these %u hardware events fit on the counters that the kernel has left",
			fit, nr);
	return err;
}

/* NMI context. */
static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	np_alarm_raise(np_perf_context(event));
}

/* A period goes with the thread, so it needs a counter of its own. */
static int create_alarms(struct np_set *set, struct np_error *why)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];
		struct perf_event_attr attr;
		struct perf_event *event;

		if (!slot->item.period)
			continue;
		np_perf_attr(&attr, &slot->item.event);
		attr.sample_period = slot->item.period;
		attr.disabled = true;
		attr.pinned = true;
		event = np_perf_create(&attr, -1, set->task, on_overflow, slot);
		if (IS_ERR(event))
			return np_fail(why, PTR_ERR(event),
				       "the kernel will not interrupt on %s",
				       slot->item.event.name);
		slot->alarm = event;
	}
	return 0;
}

int np_channels_get(struct np_set *set, struct np_error *why)
{
	int err = get_channels(set, why) ?: create_alarms(set, why);

	if (err)
		np_channels_put(set);
	return err;
}

void np_channels_put(struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		if (set->slots[i].alarm)
			perf_event_release_kernel(set->slots[i].alarm);
		set->slots[i].alarm = NULL;
	}
	put_channels(set);
}

static void while_stopped(struct np_set *set, void (*change)(struct np_set *))
{
	bool was_running = set->running;

	if (was_running)
		np_cpus_stop(set);
	change(set);
	if (was_running)
		np_cpus_start(set);
}

/* An event that has lost its place meanwhile shows that in its coverage. */
static void regain_channels(struct np_set *set)
{
	struct np_error ignored;

	get_channels(set, &ignored);
}

void np_channels_lend(struct np_set *set)
{
	while_stopped(set, put_channels);
}

void np_channels_regain(struct np_set *set)
{
	while_stopped(set, regain_channels);
}

void np_channels_arm(struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];

		if (!slot->alarm)
			continue;
		perf_event_period(slot->alarm, np_alarm_distance(slot));
		perf_event_enable(slot->alarm);
	}
}

void np_channels_disarm(struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++)
		if (set->slots[i].alarm)
			perf_event_disable(set->slots[i].alarm);
}

/* Swaps in another counter on this CPU, and returns the one that was there. */
static struct perf_event *replace_here(struct np_channel *channel,
				       struct channel_cpu with)
{
	struct perf_event *old;

	local_irq_disable();
	np_cpu_pause();
	old = this_cpu_ptr(channel->cpus)->event;
	*this_cpu_ptr(channel->cpus) = with;
	np_cpu_continue();
	local_irq_enable();
	return old;
}

void np_channels_cpu_up(unsigned int cpu)
{
	struct np_channel *channel;

	list_for_each_entry(channel, &channels, node) {
		struct channel_cpu opened = {};

		open_on(channel, cpu, &opened);
		replace_here(channel, opened);
	}
}

void np_channels_cpu_down(unsigned int cpu)
{
	struct np_channel *channel;

	list_for_each_entry(channel, &channels, node) {
		struct perf_event *event =
			replace_here(channel, (struct channel_cpu){});

		if (event)
			perf_event_release_kernel(event);
	}
}
