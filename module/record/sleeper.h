/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes a sample of a thread that is on no CPU, into the sleepers' ring:
 *
 *	np_sleeper_begin(), while the thread cannot exit;
 *	np_sleeper_copy(), which may sleep but waits for no one;
 *	np_sleeper_commit() if the thread has still not run, or else _discard().
 */
#ifndef _NMIPROF_SLEEPER_H
#define _NMIPROF_SLEEPER_H

#include <linux/ptrace.h>

#include "record/capture.h"

struct np_sleeper {
	const struct np_sampled_event *event;
	struct task_struct *task;
	struct pt_regs regs;
	bool has_regs;
	struct np_pending pending;
	void *end;
};

bool np_sleepers_have_room(const struct np_capture *capture);

void np_sleeper_begin(struct np_sleeper *sleeper,
		      const struct np_sampled_event *event,
		      struct task_struct *task);
void np_sleeper_copy(struct np_sleeper *sleeper);
void np_sleeper_commit(struct np_sleeper *sleeper,
		       const struct np_wall_sample *sample);
void np_sleeper_discard(struct np_sleeper *sleeper);

#endif
