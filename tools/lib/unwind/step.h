/* SPDX-License-Identifier: GPL-2.0 */
/* One step from a frame to its caller, by the rule of its address. */
#ifndef NMIPROF_LIB_UNWIND_STEP_H
#define NMIPROF_LIB_UNWIND_STEP_H

#include "lib/unwind/trail.h"

/* The unwinding of one sample. */
struct walk {
	struct sites *sites;
	struct trail *trail;
	struct footprint *fresh;
	struct thread thread;
	struct code_map *code;
	struct code_range *range; /* the last that was found */
	/* The bits of a return address that are not its signature. */
	uint64_t address_mask;
	/* Follow every register, and not just those that most rules need. */
	bool all_registers;
	/* The mapping behind the last STEP_WAITING. */
	uint32_t awaited;
};

/* NULL if the frame's ip is in no code.  The site lasts until the next call. */
struct site *site_of(struct walk *walk, const struct frame *frame);

static inline bool site_lacks_rule(const struct site *site)
{
	return site->kind == SITE_NO_RULE || site->kind == SITE_NEAR_ENTRY;
}

/* Makes @frame its caller.  It is left as it was unless that succeeds. */
enum step step_by_rule(struct walk *walk, const struct site *site,
		       struct frame *frame);

/*
 * Takes steps from @frame, whose site is *@site, for as long as they are of the
 * usual kind and lead to sites with a location.  Moves both on, and puts up to
 * @room of those locations in @callers.  Returns how many.  If it ends at the
 * outermost site, only that is moved on.
 */
unsigned int step_quickly(struct walk *walk, struct site **site,
			  struct frame *frame, uint32_t *callers,
			  unsigned int room);

#endif
