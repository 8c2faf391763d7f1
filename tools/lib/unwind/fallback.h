/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the caller of code that has no rule.  Each way is a hypothesis, which is
 * accepted only if the frames that follow from it bear it out.
 */
#ifndef NMIPROF_LIB_UNWIND_FALLBACK_H
#define NMIPROF_LIB_UNWIND_FALLBACK_H

#include "lib/unwind/step.h"

/* As step_by_rule().  @in_kernel: the frame is the one that entered it. */
enum step step_without_rule(struct walk *walk, struct frame *frame,
			    bool in_kernel);

#endif
