// SPDX-License-Identifier: GPL-2.0
#include "lib/unwind/step.h"

/* The copy of a main thread's stack ends this soon after the arguments begin. */
#define ENTRY_FRAME_SIZE 256

struct site *site_of(struct walk *walk, const struct frame *frame)
{
	uint64_t ip = frame->regs[walk->thread.abi->ip] - !frame->interrupted;
	struct code_range *range = walk->range;

	if (ip - range->start >= range->size) {
		range = code_map_find(walk->code, ip);
		if (!range)
			return NULL;
		code_range_resolve(walk->code, range, walk->thread.pid);
		walk->range = range;
	}
	return sites_find(walk->sites, range->mapping,
			  ip - range->start + range->offset, &walk->thread);
}

/* The loader's entry code has no rule.  Nothing is above it on the stack. */
static bool is_entry_frame(const struct walk *walk, const struct frame *frame)
{
	const struct thread *thread = &walk->thread;

	return thread->whole &&
	       thread->address + thread->size - frame->regs[thread->abi->sp] <=
		       ENTRY_FRAME_SIZE;
}

static enum step step_by_offsets(const struct walk *walk,
				 const struct site *site, struct frame *frame)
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

static enum step step_by_row(struct walk *walk, const struct site *site,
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

enum step step_by_rule(struct walk *walk, const struct site *site,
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
		if (site->kind <= SITE_FROM_FP && !walk->all_registers)
			return step_by_offsets(walk, site, frame);
		return step_by_row(walk, site, frame);
	}
}

/*
 * For a walk that has come to the frame of *@met by @count steps.  Returns how many
 * callers it has in all, or 0 with *@met at the first step that no longer holds.
 */
static inline __attribute__((always_inline)) unsigned int
join_trail(struct walk *walk, const struct footprint **met, uint32_t *callers,
	   unsigned int count, unsigned int room, unsigned int word_size)
{
	struct trail *trail = walk->trail;
	unsigned int outer = trail_end(trail) - (*met + 1);

	*met = trail_follow(trail, *met + 1, &walk->thread, word_size);
	if (*met < trail_end(trail) || count + outer > room)
		return 0;
	memcpy(callers + count, trail->locations + PROFILE_MAX_DEPTH - outer,
	       outer * sizeof(*callers));
	trail_extend(trail, outer, walk->fresh, callers, count);
	return count + outer;
}

/* As step_by_offsets() and site_of(), but with the frame in local variables. */
static inline __attribute__((always_inline)) unsigned int
take_usual_steps(struct walk *walk, struct site **last, struct frame *frame,
		 uint32_t *callers, unsigned int room, unsigned int word_size)
{
	const struct thread *thread = &walk->thread;
	const struct abi *abi = thread->abi;
	const uint64_t end = thread->address + thread->size;
	uint64_t sp = frame->regs[abi->sp], fp = frame->regs[abi->fp], ip = 0;
	struct code_range *range = walk->range;
	struct site *site = *last, *next;
	struct trail *trail = walk->trail;
	const struct footprint *old = trail_end(trail) - trail->length;
	struct footprint *step = walk->fresh;
	uint32_t *caller = callers;

	for (; site->saved_bytes && caller < callers + room; site = next) {
		uint64_t cfa = (site->kind == SITE_FROM_SP ? sp : fp) +
			       site->cfa_offset;
		uint64_t call, offset;
		unsigned int count;
		const uint8_t *top;

		if (cfa > end || cfa < sp + site->saved_bytes)
			break;
		top = thread->bytes + (cfa - thread->address);
		step->saved_ip = load_word(top + site->ip_slot, word_size);
		call = (step->saved_ip & walk->address_mask) - 1;
		if (call - range->start >= range->size) {
			range = code_map_find(walk->code, call);
			if (!range)
				break;
			code_range_resolve(walk->code, range, walk->thread.pid);
		}
		offset = call - range->start + range->offset;
		next = sites_slot(walk->sites, range->mapping, offset);
		if (!site_is(next, range->mapping, offset, abi) ||
		    next->location == PROFILE_NONE)
			break;
		step->ip_at = step->fp_at = cfa + site->ip_slot;
		step->saved_fp = step->saved_ip;
		if (site->fp_slot) {
			fp = load_word(top + site->fp_slot, word_size);
			step->fp_at = cfa + site->fp_slot;
			step->saved_fp = fp;
		}
		step->sp = sp = cfa;
		step->fp = fp;
		ip = call + 1;
		walk->range = range;
		*caller++ = next->location;

		while (old < trail_end(trail) && old->sp < sp)
			old++;
		if (old < trail_end(trail) && old->sp == sp && old->fp == fp &&
		    old->saved_ip == step->saved_ip) {
			count = join_trail(walk, &old, callers,
					   caller - callers, room, word_size);
			if (count) {
				*last = &trail->outermost;
				return count;
			}
		}
		step++;
	}
	if (caller == callers)
		return 0;
	if (site->kind == SITE_OUTERMOST) {
		trail->outermost = *site;
		trail_extend(trail, 0, walk->fresh, callers, caller - callers);
	}
	frame->regs[abi->sp] = sp;
	frame->regs[abi->fp] = fp;
	frame->regs[abi->ip] = ip;
	frame->known = REG_BIT(abi->sp) | REG_BIT(abi->fp) | REG_BIT(abi->ip);
	frame->interrupted = false;
	*last = site;
	return caller - callers;
}

unsigned int step_quickly(struct walk *walk, struct site **site,
			  struct frame *frame, uint32_t *callers,
			  unsigned int room)
{
	const struct thread *thread = &walk->thread;
	const struct abi *abi = thread->abi;

	if (!(*site)->saved_bytes || walk->all_registers ||
	    !frame_knows(frame, abi->fp) ||
	    frame->regs[abi->sp] - thread->address >= thread->size)
		return 0;
	if (abi->word_size == sizeof(uint32_t))
		return take_usual_steps(walk, site, frame, callers, room,
					sizeof(uint32_t));
	return take_usual_steps(walk, site, frame, callers, room,
				sizeof(uint64_t));
}
