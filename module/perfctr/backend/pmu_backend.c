// SPDX-License-Identifier: GPL-2.0
/*
 * A counter goes on counting when its task leaves the CPU, and is reprogrammed
 * only when another event needs it.  So a switch between tasks that count the
 * same events writes no register.
 */
#include <linux/smp.h>

#include "perfctr/backend/pmu_backend.h"
#include "uapi/perfctr.h"

DEFINE_PER_CPU(u64, np_pmu_backend_layout);
static DEFINE_PER_CPU(struct np_layout, layouts);

static void note_change(void)
{
	u64 layout = __this_cpu_read(np_pmu_backend_layout) ?:
							      smp_processor_id();

	__this_cpu_write(np_pmu_backend_layout, layout + nr_cpu_ids);
}

struct np_placement np_pmu_backend_place(const struct np_want *wants,
					 unsigned int nr, u32 resting,
					 struct np_count *counts,
					 unsigned long busy)
{
	struct np_layout *layout = this_cpu_ptr(&layouts), plan = *layout;
	struct np_placement placement = {};
	s8 counters[NMIPROF_MAX_EVENTS];
	bool settled, changed = false;

	plan.busy = busy;
	settled = !np_layout_place(&plan, wants, nr, resting, counters);

	for (unsigned int i = 0; i < nr; i++) {
		const struct np_want *want = &wants[i];
		struct np_count *count = &counts[want->slot];

		count->counter = counters[i];
		if (count->counter == NP_NO_COUNTER)
			continue;
		placement.counters |= BIT(count->counter);
		if (want->overflow) {
			np_pmu_arm(count->counter, want->code.select,
				   np_count_until_due(count), want->overflow);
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
	placement.layout = settled ? __this_cpu_read(np_pmu_backend_layout) :
				     NP_NO_LAYOUT;
	return placement;
}

void np_pmu_backend_disarm(const struct np_want *wants, unsigned int nr,
			   struct np_count *counts)
{
	for (unsigned int i = 0; i < nr; i++) {
		struct np_count *count = &counts[wants[i].slot];

		if (!wants[i].overflow || count->counter == NP_NO_COUNTER)
			continue;
		np_pmu_stop(count->counter);
		count->counter = NP_NO_COUNTER;
	}
}

void np_pmu_backend_reset(unsigned long free)
{
	struct np_layout *layout = this_cpu_ptr(&layouts);

	for (unsigned int i = 0; i < NP_PMU_MAX_COUNTERS; i++)
		if (layout->select[i])
			np_pmu_stop(i);
	*layout = (struct np_layout){ .free = free };
	note_change();
}
