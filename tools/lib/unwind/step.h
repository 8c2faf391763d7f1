/* SPDX-License-Identifier: GPL-2.0 */
/* One step from a frame to its caller, by the rule of its address. */
#ifndef NMIPROF_LIB_UNWIND_STEP_H
#define NMIPROF_LIB_UNWIND_STEP_H

#include "lib/stream/code_map.h"
#include "lib/unwind/sites.h"

/* The unwinding of one sample. */
struct walk {
	struct sites *sites;
	struct thread thread;
	struct code_map *code;
	struct code_range *range; /* the last that was found */
	uint32_t pid;
	/* The bits of a return address that are not its signature. */
	uint64_t address_mask;
	/* Follow every register, and not just those that most rules need. */
	bool all_registers;
	/* The mapping behind the last STEP_WAITING. */
	uint32_t awaited;
};

/* NULL if the frame's ip is in no code.  The site lasts until the next call. */
static inline struct site *site_of(struct walk *walk, const struct frame *frame)
{
	uint64_t ip = frame->regs[walk->thread.abi->ip] - !frame->interrupted;
	struct code_range *range = walk->range;

	if (ip - range->start >= range->size) {
		range = code_map_find(walk->code, ip);
		if (!range)
			return NULL;
		code_range_resolve(walk->code, range, walk->pid);
		walk->range = range;
	}
	return sites_find(walk->sites, range->mapping,
			  ip - range->start + range->offset, &walk->thread);
}

static inline bool site_lacks_rule(const struct site *site)
{
	return site->kind == SITE_NO_RULE || site->kind == SITE_NEAR_ENTRY;
}

static inline enum step step_by_offsets(const struct walk *walk,
					const struct site *site,
					struct frame *frame)
{
	const struct thread *thread = &walk->thread;
	const struct abi *abi = thread->abi;
	unsigned int base = site->kind == SITE_FROM_SP ? abi->sp : abi->fp;
	uint64_t cfa = frame->regs[base] + site->cfa_offset, ip;
	uint64_t known = frame->known & REG_BIT(abi->fp);

	if (!(frame->known & REG_BIT(base)))
		return STEP_UNKNOWN_REGISTER;
	if (cfa < frame->regs[abi->sp] + !!site->ip_slot)
		return STEP_BAD_RULE;
	if (site->ip_slot) {
		if (!read_stack(thread, cfa + site->ip_slot, &ip))
			return STEP_OUTSIDE_COPY;
	} else if (frame_knows(frame, abi->link)) {
		ip = frame->regs[abi->link];
	} else {
		return STEP_UNKNOWN_REGISTER;
	}

	/* A slot below the copy is one that an epilogue has popped. */
	if (site->fp_slot == SLOT_UNDEFINED)
		known = 0;
	else if (site->fp_slot && cfa + site->fp_slot >= thread->address)
		known = (uint64_t)read_stack(thread, cfa + site->fp_slot,
					     &frame->regs[abi->fp])
			<< abi->fp;
	frame->regs[abi->sp] = cfa;
	frame->regs[abi->ip] = ip & walk->address_mask;
	frame->known = known | REG_BIT(abi->sp) | REG_BIT(abi->ip);
	frame->interrupted = false;
	return STEP_DONE;
}

enum step step_by_row(struct walk *walk, const struct site *site,
		      struct frame *frame);

/* Makes @frame its caller.  It is left as it was unless that succeeds. */
static inline enum step step_by_rule(struct walk *walk, const struct site *site,
				     struct frame *frame)
{
	if (site->kind <= SITE_FROM_FP && !walk->all_registers)
		return step_by_offsets(walk, site, frame);
	return step_by_row(walk, site, frame);
}

#endif
