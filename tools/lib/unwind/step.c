// SPDX-License-Identifier: GPL-2.0
#include "lib/unwind/step.h"

/* The copy of a main thread's stack ends this soon after the arguments begin. */
#define ENTRY_FRAME_SIZE 512

/* The loader's entry code has no rule.  Nothing is above it on the stack. */
static bool is_entry_frame(const struct walk *walk, const struct frame *frame)
{
	const struct thread *thread = &walk->thread;

	return thread->whole &&
	       thread->address + thread->size - frame->regs[thread->abi->sp] <=
		       ENTRY_FRAME_SIZE;
}

static enum step follow_row(struct walk *walk, const struct site *site,
			    struct frame *frame)
{
	const struct abi *abi = walk->thread.abi;
	struct frame caller = *frame;
	const struct row *row;
	enum step step = sites_row(walk->sites, site, &walk->thread, &row);

	if (step == STEP_DONE)
		step = apply_row(row, &walk->thread, &caller);
	if (step != STEP_DONE)
		return step;
	/* Only a signal leads to another stack, and only a leaf has no frame. */
	if (!row->signal_frame &&
	    caller.regs[abi->sp] < frame->regs[abi->sp] + !frame->interrupted)
		return STEP_BAD_RULE;
	caller.regs[abi->ip] &= walk->address_mask;
	*frame = caller;
	return STEP_DONE;
}

enum step step_by_row(struct walk *walk, const struct site *site,
		      struct frame *frame)
{
	walk->awaited = site->mapping;
	switch (site->kind) {
	case SITE_OUTERMOST:
		return STEP_OUTERMOST;
	case SITE_NEAR_ENTRY:
		return is_entry_frame(walk, frame) ? STEP_OUTERMOST :
						     STEP_NO_RULE;
	case SITE_NO_RULE:
		return STEP_NO_RULE;
	case SITE_BAD_RULE:
		return STEP_BAD_RULE;
	case SITE_NO_TABLES:
		return STEP_NO_TABLES;
	case SITE_WAITING:
		return STEP_WAITING;
	default:
		return follow_row(walk, site, frame);
	}
}
