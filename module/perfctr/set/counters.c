// SPDX-License-Identifier: GPL-2.0
/* Gets a set the use of the hardware, from whichever source has it. */
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/workqueue.h>

#include "counting.h"
#include "perfctr/backend/perf_backend.h"
#include "perfctr/backend/pmu_backend.h"
#include "perfctr/set/counters.h"
#include "perfctr/set/cpu.h"
#include "perfctr/set/overflow_signal.h"
#include "pmu/perf_event.h"

/* No event comes faster than 2^25 times a millisecond. */
#define MAX_RATE_SHIFT 25

static void fold_before_wrap(struct work_struct *work);

static DEFINE_MUTEX(client_lock);
static unsigned int nr_pmu_sets;
static DECLARE_DELAYED_WORK(wrap_work, fold_before_wrap);

static void reset_counters(void *free)
{
	np_pmu_backend_reset((unsigned long)free);
}

static void occupy(unsigned long free)
{
	np_cpu_while_paused(reset_counters, (void *)free);
}

static void vacate(void)
{
	occupy(0);
}

static const struct np_counting_client client = {
	.vacate = vacate,
	.occupy = occupy,
};

/* A task can keep its CPU for longer than a counter takes to go half round. */
static void queue_wrap_work(void)
{
	u64 ms = np_pmu_info.mask >> 1 >> MAX_RATE_SHIFT;

	queue_delayed_work(system_freezable_wq, &wrap_work,
			   msecs_to_jiffies(clamp_t(u64, ms, 10, 3600000)));
}

static void fold_before_wrap(struct work_struct *work)
{
	np_cpus_fold(NULL);
	queue_wrap_work();
}

static int choosiest_first(const void *left, const void *right)
{
	const struct np_want *a = left, *b = right;
	int order = (int)hweight_long(a->code.counters) -
		    (int)hweight_long(b->code.counters);

	return order ?: a->slot - b->slot;
}

/* Tries the set on counters that only the samplers have taken from. */
static unsigned int try_out(struct np_layout *layout, const struct np_set *set,
			    u32 resting)
{
	s8 counters[NMIPROF_MAX_EVENTS];

	*layout = (struct np_layout){ .free = np_pmu_free_counters() };
	return np_layout_place(layout, set->wants, set->nr_wants, resting,
			       counters);
}

unsigned int np_counters_spare(const struct np_set *set)
{
	struct np_layout layout;

	if (!set)
		return hweight_long(np_pmu_free_counters());
	try_out(&layout, set, set->resting);
	return hweight_long(layout.free & ~layout.busy);
}

static int encode(struct np_set *set, struct np_want *wants,
		  struct np_error *why)
{
	unsigned int nr = 0;

	for (unsigned int i = 0; i < set->nr; i++) {
		const struct np_item *item = &set->slots[i].item;
		int err;

		if (item->kind != NP_HARDWARE)
			continue;
		err = np_pmu_encode(&wants[nr].code, &item->event, why);
		if (err)
			return err;
		wants[nr].slot = i;
		wants[nr++].overflow = item->period ? &set->slots[i].overflow :
						      NULL;
	}
	sort(wants, nr, sizeof(*wants), choosiest_first, NULL);
	return 0;
}

static int get_pmu(struct np_set *set, unsigned int nr, struct np_error *why)
{
	struct np_want *wants = kcalloc(nr, sizeof(*wants), GFP_KERNEL_ACCOUNT);
	int err;

	if (!wants)
		return np_fail(why, -ENOMEM, "out of memory");
	err = encode(set, wants, why);
	if (err) {
		kfree(wants);
		return err;
	}
	set->wants = wants;
	set->nr_wants = nr;

	mutex_lock(&client_lock);
	if (!nr_pmu_sets++) {
		np_pmu_set_counting_client(&client);
		queue_wrap_work();
	}
	mutex_unlock(&client_lock);
	return 0;
}

static void put_pmu(struct np_set *set)
{
	mutex_lock(&client_lock);
	if (!--nr_pmu_sets) {
		cancel_delayed_work_sync(&wrap_work);
		np_pmu_set_counting_client(NULL);
	}
	mutex_unlock(&client_lock);

	kfree(set->wants);
	set->wants = NULL;
	set->nr_wants = 0;
}

static void stop_counters(struct np_set *set, u32 slots)
{
	for (unsigned int i = 0; i < set->nr; i++)
		if (slots & set->started & BIT(i))
			np_perf_counter_stop(set->slots[i].counter);
	set->started &= ~slots;
}

/* Returns false if the kernel found no room for it. */
static bool start_counter(struct np_set *set, unsigned int slot)
{
	if (!set->slots[slot].counter || set->started & BIT(slot))
		return true;
	set->started |= BIT(slot);
	return np_perf_counter_start(set->slots[slot].counter);
}

void np_counters_run(struct np_set *set, u32 slots)
{
	stop_counters(set, ~slots);
	for (unsigned int i = 0; i < set->nr; i++)
		if (slots & BIT(i))
			start_counter(set, i);
}

unsigned int np_counters_try(struct np_set *set, u32 slots)
{
	unsigned int left_out = 0;
	struct np_layout layout;

	if (set->hold.source == NP_SOURCE_PMU)
		return try_out(&layout, set, ~slots);

	stop_counters(set, ~slots);
	for (unsigned int i = 0; i < set->nr; i++) {
		if (slots & BIT(i) && !start_counter(set, i)) {
			stop_counters(set, BIT(i));
			left_out++;
		}
	}
	return left_out;
}

static void put_perf(struct np_set *set)
{
	np_overflow_signal_close(set);
	np_counters_run(set, 0);
	for (unsigned int i = 0; i < set->nr; i++) {
		if (set->slots[i].counter)
			np_perf_counter_put(set->slots[i].counter);
		set->slots[i].counter = NULL;
	}
}

static int get_counters(struct np_set *set, struct np_error *why)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];
		struct np_perf_counter *counter;

		if (slot->item.kind != NP_HARDWARE)
			continue;
		counter = np_perf_counter_get(&slot->item.event);
		if (counter == ERR_PTR(-EXDEV))
			return np_fail(
				why, -EOPNOTSUPP,
				"%s is not an event that each CPU counts for itself",
				slot->item.event.name);
		if (IS_ERR(counter))
			return np_fail(why, PTR_ERR(counter),
				       "the kernel will not count %s",
				       slot->item.event.name);
		slot->counter = counter;
	}
	return 0;
}

static int get_perf(struct np_set *set, struct np_error *why)
{
	int err = get_counters(set, why) ?: np_overflow_signal_open(set, why);

	if (err)
		put_perf(set);
	return err;
}

/* The TSC knows no modes and raises no overflow, so it suits plain cycles. */
static bool stand_in_for_cycles(struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		const struct np_item *item = &set->slots[i].item;

		if (item->kind == NP_HARDWARE &&
		    (!np_event_is_cycles(&item->event) || !item->event.user ||
		     !item->event.kernel || item->period))
			return false;
	}
	for (unsigned int i = 0; i < set->nr; i++) {
		struct np_slot *slot = &set->slots[i];

		slot->stand_in = slot->item.kind == NP_HARDWARE;
		if (slot->stand_in)
			slot->item.kind = NP_TSC;
	}
	return true;
}

/* The events of another PMU, such as msr, can do without the CPU's counters. */
static bool needs_hold(const struct np_event *events, unsigned int nr)
{
	for (unsigned int i = 0; i < nr; i++)
		if (np_event_takes_counter(&events[i]))
			return true;
	return false;
}

/* Returns the number of hardware events, or 0 if it has taken no hold. */
static int hold_hardware(struct np_set *set, enum np_source_id source,
			 struct np_error *why)
{
	struct np_event *events = kcalloc(set->nr, sizeof(*events), GFP_KERNEL);
	int nr = 0, err = 0;

	if (!events)
		return np_fail(why, -ENOMEM, "out of memory");
	for (unsigned int i = 0; i < set->nr; i++)
		if (set->slots[i].item.kind == NP_HARDWARE)
			events[nr++] = set->slots[i].item.event;

	why->text[0] = '\0';
	set->hold.owner = "perfctr";
	set->hold.impersonal = true;
	set->hold.discreet = set->subject.user;
	for (int i = 0; !err && i < nr; i++)
		if (!np_event_takes_counter(&events[i]))
			err = np_perf_check(&events[i], why);
	if (!needs_hold(events, nr))
		nr = 0;
	else if (!err)
		err = np_hardware_get(&set->hold, source, events, nr, why);
	kfree(events);
	return err ?: nr;
}

int np_counters_get(struct np_set *set, enum np_source_id source,
		    struct np_error *why)
{
	int nr = hold_hardware(set, source, why), err;

	if (nr <= 0) {
		set->hold.source = NP_SOURCE_AUTO;
		if ((nr == -ENODEV || nr == -EOPNOTSUPP) &&
		    source == NP_SOURCE_AUTO && NP_HAVE_TSC &&
		    stand_in_for_cycles(set))
			return 0;
		return nr ?: get_perf(set, why);
	}

	if (set->hold.source == NP_SOURCE_PMU)
		err = get_pmu(set, nr, why);
	else
		err = get_perf(set, why);
	if (err) {
		np_hardware_put(&set->hold);
		set->hold.source = NP_SOURCE_AUTO;
	}
	return err;
}

void np_counters_put(struct np_set *set)
{
	if (set->hold.source == NP_SOURCE_PMU)
		put_pmu(set);
	else
		put_perf(set);
	if (set->hold.source != NP_SOURCE_AUTO)
		np_hardware_put(&set->hold);
	set->hold.source = NP_SOURCE_AUTO;
}
