/* SPDX-License-Identifier: GPL-2.0 */
/* The insides of struct perf_event that have no accessor, or no existence. */
#ifndef _NMIPROF_COMPAT_PERF_H
#define _NMIPROF_COMPAT_PERF_H

#include <linux/perf_event.h>

#ifdef CONFIG_PERF_EVENTS

static inline void *np_perf_context(struct perf_event *event)
{
	return event->overflow_handler_context;
}

static inline int np_perf_pmu_type(struct perf_event *event)
{
	return event->pmu->type;
}

/* Whether the driver takes a part of the event from config1. */
static inline bool np_perf_has_second_msr(struct perf_event *event)
{
	return IS_ENABLED(CONFIG_X86) && event->hw.extra_reg.reg;
}

/* perf_event_period() sleeps, but drivers read this at each reload. */
static inline void np_perf_set_period(struct perf_event *event, u64 period)
{
	event->hw.sample_period = period;
}

/* In an overflow handler, where the driver has just brought it up to date. */
static inline u64 np_perf_count(struct perf_event *event)
{
	return local64_read(&event->count);
}

/* In an overflow handler.  Returns how many branches there are, newest first. */
static inline unsigned int
np_perf_branches(const struct perf_sample_data *data,
		 const struct perf_branch_entry **branches)
{
	if (!(data->sample_flags & PERF_SAMPLE_BRANCH_STACK) || !data->br_stack)
		return 0;
	*branches = data->br_stack->entries;
	return data->br_stack->nr;
}

static inline bool np_perf_is_ibs(struct perf_event *event)
{
	return event->pmu->name && strstarts(event->pmu->name, "ibs_");
}

/* MAX_INTERRUPTS is private to the perf core. */
static inline bool np_perf_throttled(struct perf_event *event)
{
	return event->hw.interrupts == U64_MAX;
}

/* The perf core turns off a CPU's events when that goes, for good. */
static inline bool np_perf_lost_cpu(struct perf_event *event)
{
	return READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE;
}

static inline bool np_perf_is_probe(struct perf_event *event)
{
	const char *name = event->pmu->name ?: "";

	return !strcmp(name, "kprobe") || !strcmp(name, "uprobe");
}

static inline bool np_perf_found_no_counter(struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR;
}

/*
 * Stops or starts an event of this CPU's, which keeps its counter and what is
 * left of its period.  Interrupts are off, and the perf core is not in the middle
 * of anything.  perf_event_disable() would sleep, and give the counter away.
 */
static inline void np_perf_set_stopped(struct perf_event *event, bool stop)
{
	struct pmu *pmu = event->pmu;

	if (event->state != PERF_EVENT_STATE_ACTIVE)
		return;
	pmu->pmu_disable(pmu);
	/* A throttled event is the core's to start, at the next tick. */
	if (!np_perf_throttled(event) &&
	    stop != !!(event->hw.state & PERF_HES_STOPPED)) {
		if (stop)
			pmu->stop(event, PERF_EF_UPDATE);
		else
			pmu->start(event, PERF_EF_RELOAD);
	}
	pmu->pmu_enable(pmu);
}

/*
 * Calls @visit with the overflow handler of each pinned event that has one of the
 * counters that @event competes for.
 */
static inline void np_perf_visit_rivals(struct perf_event *event,
					void (*visit)(void *, unsigned long),
					void *arg)
{
	struct perf_event *other;

	rcu_read_lock();
	list_for_each_entry_rcu(other, &event->ctx->event_list, event_entry)
		if (other->pmu == event->pmu && other->attr.pinned &&
		    READ_ONCE(other->state) == PERF_EVENT_STATE_ACTIVE)
			visit(arg, (unsigned long)other->overflow_handler);
	rcu_read_unlock();
}

#else

/* No event is ever created, so the rest are never reached. */
struct perf_sample_data;

static inline struct perf_event *
perf_event_create_kernel_counter(struct perf_event_attr *attr, int cpu,
				 struct task_struct *task,
				 perf_overflow_handler_t handler, void *context)
{
	return ERR_PTR(-ENODEV);
}

static inline u64 perf_event_read_value(struct perf_event *event, u64 *enabled,
					u64 *running)
{
	*enabled = 0;
	*running = 0;
	return 0;
}

static inline void *np_perf_context(struct perf_event *event)
{
	return NULL;
}

static inline int np_perf_pmu_type(struct perf_event *event)
{
	return 0;
}

static inline bool np_perf_has_second_msr(struct perf_event *event)
{
	return false;
}

static inline void np_perf_set_period(struct perf_event *event, u64 period)
{
}

static inline u64 np_perf_count(struct perf_event *event)
{
	return 0;
}

static inline unsigned int
np_perf_branches(const struct perf_sample_data *data,
		 const struct perf_branch_entry **branches)
{
	return 0;
}

static inline bool np_perf_is_ibs(struct perf_event *event)
{
	return false;
}

static inline bool np_perf_throttled(struct perf_event *event)
{
	return false;
}

static inline bool np_perf_lost_cpu(struct perf_event *event)
{
	return true;
}

static inline bool np_perf_is_probe(struct perf_event *event)
{
	return false;
}

static inline bool np_perf_found_no_counter(struct perf_event *event)
{
	return true;
}

static inline void np_perf_set_stopped(struct perf_event *event, bool stop)
{
}

static inline void np_perf_visit_rivals(struct perf_event *event,
					void (*visit)(void *, unsigned long),
					void *arg)
{
}

#endif
#endif
