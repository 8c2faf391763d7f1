// SPDX-License-Identifier: GPL-2.0
/*
 * The set's owner says when a turn ends.  No timer could: the kernel's driver
 * gives counters up only to a caller that may sleep.  Nor can that driver be left
 * to rotate them, since a module has no way to ask it for a group.
 */
#include "perfctr/set/counters.h"
#include "perfctr/set/cpu.h"
#include "perfctr/set/turns.h"

static u32 hardware_slots(const struct np_set *set)
{
	u32 slots = 0;

	for (unsigned int i = 0; i < set->nr; i++)
		if (set->slots[i].item.kind == NP_HARDWARE)
			slots |= BIT(i);
	return slots;
}

static void rest(struct np_set *set, u32 slots)
{
	WRITE_ONCE(set->resting, slots);
	np_cpus_refresh(set);
}

/*
 * The kernel's counters stop and start one by one.  None of them is read
 * meanwhile, so that the events of a turn cover just the same time.
 */
static void count_only(struct np_set *set, u32 slots)
{
	if (set->started & ~slots)
		rest(set, set->resting | ~slots);
	np_counters_run(set, slots);
	rest(set, ~slots);
}

/* Adds to @turn each group among @candidates for which there is room. */
static u32 fill(struct np_set *set, u32 turn, u32 candidates)
{
	while (candidates) {
		unsigned int first = __ffs(candidates);
		u32 group = (set->slots[first].item.together | BIT(first)) &
			    candidates;

		if (!np_counters_try(set, turn | group))
			turn |= group;
		candidates &= ~group;
	}
	return turn;
}

/* Room that is left in a turn goes to the events that were named first. */
static int divide(struct np_set *set, struct np_error *why)
{
	u32 all = hardware_slots(set), waiting = all;

	while (waiting) {
		u32 turn = fill(set, 0, waiting);
		const struct np_item *item = &set->slots[__ffs(waiting)].item;

		if (!turn)
			return np_fail(
				why, -ENOSPC, "%s%s on the counters",
				item->event.name,
				hweight32(item->together & all) > 1 ?
					" and the rest of its group do not fit" :
					" does not fit");
		set->turns[set->nr_turns++] = fill(set, turn, all & ~waiting);
		waiting &= ~turn;
	}
	return 0;
}

static int plan(struct np_set *set, struct np_error *why)
{
	u32 all = hardware_slots(set);
	unsigned int nr = hweight32(all), left_out = np_counters_try(set, all);
	int err;

	if (!left_out)
		return 0;
	if (set->options.may_take_turns)
		err = divide(set, why);
	else
		err = np_fail(
			why, -ENOSPC,
			"only %u of these %u hardware events fit on the counters%s",
			nr - left_out, nr,
			set->hold.source == NP_SOURCE_PMU ?
				"" :
				" that the kernel has left");
	np_counters_run(set, 0);
	if (err)
		np_hardware_name_holders(&set->hold, why);
	return err;
}

/* With the kernel's counters, the set to be replaced may be all that is in the way. */
int np_turns_plan(struct np_set *set, struct np_set *old, struct np_error *why)
{
	u32 lent = 0;
	int err;

	if (old && old->started && np_counters_try(set, hardware_slots(set))) {
		lent = old->started;
		count_only(old, 0);
	}
	err = plan(set, why);
	/* An event that has lost its place meanwhile shows that in its coverage. */
	if (err && lent)
		count_only(old, lent);
	return err;
}

/* A stopped set leaves the counters to others, so that they can plan too. */
void np_turns_start(struct np_set *set)
{
	if (set->nr_turns)
		count_only(set, set->turns[set->turn]);
}

void np_turns_stop(struct np_set *set)
{
	if (set->nr_turns)
		count_only(set, 0);
}

void np_turns_next(struct np_set *set)
{
	if (!set->nr_turns || !set->running)
		return;
	set->turn = (set->turn + 1) % set->nr_turns;
	np_turns_start(set);
}
