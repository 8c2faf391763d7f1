/* SPDX-License-Identifier: GPL-2.0 */
/* Samples the wall clock: all of each target's time, running or not. */
#ifndef _NMIPROF_WAITS_H
#define _NMIPROF_WAITS_H

#include "record/capture.h"
#include "task/watch.h"

struct np_waits;

/* A sleep of this length is left out as idle, unless that is asked for too. */
#define NP_IDLE_SLEEP_MS 100

/* NULL without memory. */
struct np_waits *np_waits_open(const struct np_sampled_event *event,
			       unsigned int max_threads, bool with_idle);
/* The hooks must be gone. */
void np_waits_close(struct np_waits *waits);

/* Once the hooks are in place on every CPU: takes in the threads that wait. */
void np_waits_start(struct np_waits *waits);
/* Time stops here.  The hooks stay, for threads that wake before the sweep. */
void np_waits_stop(struct np_waits *waits);

/*
 * Samples threads that have been waiting for a while; the caller serialises it.
 * After the stop, it is true once all their time has been sampled.
 */
bool np_waits_sweep(struct np_waits *waits);

/* The hooks.  They may leave out a verdict that is the same as the CPU's last. */
struct np_watcher np_waits_watcher(struct np_waits *waits,
				   np_verdict_fn *verdict, void *listener);
/* With interrupts off.  Judges current anew, and returns whether it is a target. */
bool np_waits_refresh(struct np_waits *waits);

/* Hard interrupt context.  The event's timer has found current at @regs. */
void np_waits_running(struct np_waits *waits, struct pt_regs *regs);

#endif
