// SPDX-License-Identifier: GPL-2.0
#include "lib/unwind/fallback.h"
#include "lib/unwind/walk.h"

/* Operations for one sample.  A deep stack that is all new takes some 10,000. */
#define BUDGET 65536

/* A signature is in the bits above those that the process's addresses use. */
static uint64_t address_mask(const struct abi *abi,
			     const struct stack_copy *copy)
{
	const struct code_range *last =
		&copy->code->ranges[copy->code->nr_ranges - 1];

	if (abi->id != NP_ABI_ARM64)
		return UINT64_MAX >> (64 - 8 * abi->word_size);
	return UINT64_MAX >>
	       __builtin_clzll((last->start + last->size - 1) | 1);
}

static uint32_t location_of(struct profile *profile, struct site *site,
			    const struct frame *frame)
{
	/* A handler returns to the first instruction of its trampoline. */
	if (site->kind == SITE_SIGNAL)
		return profile_add_location(profile, site->mapping,
					    site->offset + !frame->interrupted);
	if (site->location == PROFILE_NONE)
		site->location = profile_add_location(profile, site->mapping,
						      site->offset);
	return site->location;
}

/* Why a word is not in the copy. */
static enum stack_end end_of_copy(const struct stack_copy *copy)
{
	if (copy->flags & NP_STACK_NO_ROOM)
		return STACK_NO_ROOM;
	if (copy->flags & NP_STACK_ABSENT)
		return STACK_NOT_IN_MEMORY;
	return copy->flags & NP_STACK_TOO_DEEP ? STACK_TOO_LARGE :
						 STACK_BAD_RULE;
}

static enum stack_end explain(enum step step, const struct walk *walk,
			      const struct frame *last,
			      const struct stack_copy *copy)
{
	const struct abi *abi = walk->thread.abi;
	uint64_t end = copy->address + copy->size, sp = last->regs[abi->sp];

	switch (step) {
	case STEP_OUTERMOST:
		return STACK_WHOLE;
	case STEP_DONE:
		return STACK_TOO_DEEP;
	case STEP_WAITING:
	case STEP_NO_TABLES:
		return STACK_NO_TABLES;
	case STEP_OUTSIDE_COPY:
		/* A signal was handled on another stack than this frame's. */
		if (last->interrupted && sp != copy->regs[abi->sp] &&
		    (sp < copy->address || (sp >= end && walk->thread.whole)))
			return STACK_BAD_RULE;
		return end_of_copy(copy);
	case STEP_NO_RULE:
		/* Its frame pointer may be good, but leads just past the copy. */
		if (copy->flags && frame_knows(last, abi->fp) &&
		    last->regs[abi->fp] + 2UL * abi->word_size - end <
			    NP_STREAM_MAX_STACK_BYTES)
			return end_of_copy(copy);
		return STACK_NO_RULE;
	default:
		/* The module fills the pages that it passes over with ones. */
		if (copy->flags & NP_STACK_ABSENT &&
		    last->regs[abi->ip] == walk->address_mask)
			return STACK_NOT_IN_MEMORY;
		return STACK_BAD_RULE;
	}
}

/* STEP_DONE if there is no room for the next frame.  Leaves @frame at the last. */
static enum step add_callers(struct walk *walk, struct profile *profile,
			     unsigned int max_depth, struct frame *frame,
			     struct partial_sample *sample)
{
	struct site *site = site_of(walk, frame);
	unsigned int depth = sample->depth;
	enum step step;

	for (;;) {
		if (depth < max_depth)
			depth += step_quickly(walk, &site, frame,
					      sample->frames + depth,
					      max_depth - depth);
		step = step_by_rule(walk, site, frame);
		if (step == STEP_NO_RULE)
			step = step_without_rule(
				walk, frame,
				depth > 1 && depth == sample->depth);
		if (step != STEP_DONE || depth >= max_depth)
			break;
		site = site_of(walk, frame);
		if (!site) {
			step = STEP_BAD_RULE;
			break;
		}
		sample->frames[depth++] = location_of(profile, site, frame);
	}
	sample->depth = depth;
	return step;
}

uint32_t walk_stack(struct sites *sites, struct trails *trails,
		    struct profile *profile, unsigned int max_depth,
		    const struct stack_copy *copy,
		    struct partial_sample *sample)
{
	const struct abi *abi = abi_of(copy->abi);
	unsigned int first = sample->depth;
	struct frame frame;
	struct walk walk = {
		.sites = sites,
		.fresh = trails->fresh,
		.thread.abi = abi,
		.thread.address = copy->address,
		.thread.bytes = copy->bytes,
		.thread.size = copy->size,
		.thread.whole = !(copy->flags & ~NP_STACK_ABSENT),
		.thread.budget = BUDGET,
		.thread.pid = sample->context->pid,
		.code = copy->code,
	};
	enum step step;

	sample->end = STACK_NO_RULE;
	if (!abi || copy->nr_regs < abi->nr_regs ||
	    copy->address > UINT64_MAX - UINT32_MAX)
		return PROFILE_NONE;
	sample->end = STACK_NO_MAPPINGS;
	walk.range = copy->code ?
			     code_map_find(copy->code, copy->regs[abi->ip]) :
			     NULL;
	if (!walk.range)
		return PROFILE_NONE;
	code_range_resolve(walk.code, walk.range, walk.thread.pid);
	if (sites->generation != profile->generation)
		sites_forget_locations(sites);
	walk.trail = trail_of(trails, sample->context->tid, &walk.thread,
			      walk.code, profile->generation);
	walk.address_mask = address_mask(abi, copy);

	for (;; walk.all_registers = true) {
		memcpy(frame.regs, copy->regs,
		       abi->nr_regs * sizeof(frame.regs[0]));
		frame.known = REG_BIT(abi->nr_regs) - 1;
		frame.interrupted = true;
		sample->depth = first;
		step = add_callers(&walk, profile, max_depth, &frame, sample);
		if (step != STEP_UNKNOWN_REGISTER || walk.all_registers)
			break;
	}
	sample->end = explain(step, &walk, &frame, copy);
	return step == STEP_WAITING ? walk.awaited : PROFILE_NONE;
}
