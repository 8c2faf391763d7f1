// SPDX-License-Identifier: GPL-2.0
/*
 * A counter goes on counting when its task leaves the CPU, and is reprogrammed
 * only when another event needs it.  So a switch between tasks that count the
 * same events writes no register.
 */
#include "perfctr/alarm.h"
#include "perfctr/bank.h"

DEFINE_PER_CPU(u64, np_bank_layout);
static DEFINE_PER_CPU(struct np_layout, layouts);

static void note_change(void)
{
	u64 layout = __this_cpu_read(np_bank_layout) ?: smp_processor_id();

	__this_cpu_write(np_bank_layout, layout + nr_cpu_ids);
}

void np_bank_place(struct np_tally *tally, unsigned long busy)
{
	struct np_layout *layout = this_cpu_ptr(&layouts), plan = *layout;
	struct np_set *set = tally->set;
	s8 counters[NMIPROF_MAX_EVENTS];
	bool settled, changed = false;

	plan.busy = busy;
	settled = np_layout_place(&plan, set->wants, set->nr_wants, counters) ==
		  set->nr_wants;

	tally->counters = 0;
	for (unsigned int i = 0; i < set->nr_wants; i++) {
		const struct np_want *want = &set->wants[i];
		struct np_count *count = &tally->counts[want->slot];

		count->counter = counters[i];
		if (count->counter == NP_NO_COUNTER)
			continue;
		tally->counters |= BIT(count->counter);
		if (want->alone) {
			struct np_slot *slot = &set->slots[want->slot];

			np_pmu_arm(count->counter, want->code.select,
				   np_alarm_distance(slot), &slot->overflow);
			settled = false;
			changed = true;
		} else if (layout->select[count->counter] !=
			   want->code.select) {
			np_pmu_count(count->counter, want->code.select);
			changed = true;
		}
	}

	*layout = plan;
	if (changed)
		note_change();
	tally->layout = settled ? __this_cpu_read(np_bank_layout) :
				  NP_NO_LAYOUT;
}

void np_bank_disarm(struct np_tally *tally)
{
	const struct np_set *set = tally->set;

	for (unsigned int i = 0; i < set->nr_wants; i++) {
		struct np_count *count = &tally->counts[set->wants[i].slot];

		if (!set->wants[i].alone || count->counter == NP_NO_COUNTER)
			continue;
		np_pmu_stop(count->counter);
		count->counter = NP_NO_COUNTER;
	}
}

void np_bank_reset(unsigned long free)
{
	struct np_layout *layout = this_cpu_ptr(&layouts);

	for (unsigned int i = 0; i < NP_PMU_MAX_COUNTERS; i++)
		if (layout->select[i])
			np_pmu_stop(i);
	*layout = (struct np_layout){ .free = free };
	note_change();
}
