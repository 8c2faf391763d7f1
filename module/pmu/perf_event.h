/* SPDX-License-Identifier: GPL-2.0 */
/* Asking the kernel's driver for a counter. */
#ifndef _NMIPROF_PMU_PERF_EVENT_H
#define _NMIPROF_PMU_PERF_EVENT_H

#include <linux/perf_event.h>

#include "pmu/event.h"

/* Zeroes @attr and describes @event in it, for the perf source. */
void np_perf_attr(struct perf_event_attr *attr, const struct np_event *event);

/*
 * perf_event_create_kernel_counter(), with an @attr that was made from @what.
 * Current's privileges matter only if that is a numbered event.
 */
struct perf_event *np_perf_create(const struct np_event *what,
				  const struct perf_event_attr *attr, int cpu,
				  struct task_struct *task,
				  perf_overflow_handler_t handler,
				  void *context);

/* The type of the PMU of @cpu's kind of core, or an error.  It must stay online. */
int np_perf_core_pmu(int cpu);
/* Confines @attr to the kind of core that has that PMU. */
void np_perf_aim(struct perf_event_attr *attr, int pmu_type);

/* Puts an error of np_perf_create() into words. */
int np_perf_explain(struct np_error *why, long err,
		    const struct np_event *event);

/* Whether the driver knows @event.  It takes no counter. */
int np_perf_check(const struct np_event *event, struct np_error *why);

/* The same, and whether it can interrupt.  Most PMUs outside the core cannot. */
int np_perf_check_sampling(const struct np_event *event, struct np_error *why);

#endif
