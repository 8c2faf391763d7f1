// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/unwind/fallback.h"

/* A trial that has gone this far, or to the outermost frame, is no accident. */
#define CONVINCING_FRAMES 32
/* This many will do if it then leaves the copy, or the code that has rules. */
#define SUFFICIENT_FRAMES 4
/* Of a frame, in words, that are searched for a frame that was passed over. */
#define SEARCH_LIMIT 1024

/* In arm64's struct rt_sigframe: x0 to x30, sp and pc, in that order. */
#define ARM64_SIGFRAME_REGS 312

static struct frame caller_at(const struct walk *walk, uint64_t ip, uint64_t sp)
{
	const struct abi *abi = walk->thread.abi;
	struct frame caller = {};

	frame_set(&caller, abi->ip, ip & walk->address_mask);
	frame_set(&caller, abi->sp, sp);
	return caller;
}

/* A frame pointer points at the caller's, and the return address is above it. */
static bool read_record(const struct walk *walk, const struct frame *frame,
			struct frame *caller)
{
	const struct thread *thread = &walk->thread;
	const struct abi *abi = thread->abi;
	uint64_t fp = frame->regs[abi->fp], saved_fp, ip;

	if (!frame_knows(frame, abi->fp) || fp < frame->regs[abi->sp] ||
	    fp % abi->word_size || !read_stack(thread, fp, &saved_fp) ||
	    !read_stack(thread, fp + abi->word_size, &ip))
		return false;
	*caller = caller_at(walk, ip, fp + 2UL * abi->word_size);
	frame_set(caller, abi->fp, saved_fp);
	return true;
}

static bool in_vdso(const struct walk *walk)
{
	const struct profile *profile = walk->sites->store.profile;

	return profile->mappings[walk->range->mapping].kind == MAPPING_VDSO;
}

/* The kernel puts a frame record above the saved registers, and points x29 at it. */
static bool step_from_arm64_signal(struct walk *walk, struct frame *frame)
{
	const struct thread *thread = &walk->thread;
	const struct abi *abi = thread->abi;
	uint64_t at = frame->regs[abi->sp] + ARM64_SIGFRAME_REGS;
	struct frame saved = { .interrupted = true }, record;

	if (abi->id != NP_ABI_ARM64 || !in_vdso(walk))
		return false;
	for (unsigned int reg = 0; reg < abi->nr_regs;
	     reg++, at += abi->word_size)
		if (!read_stack(thread, at, &saved.regs[reg]))
			return false;
	if (!read_record(walk, frame, &record) || frame->regs[abi->fp] < at ||
	    record.regs[abi->fp] != saved.regs[abi->fp] ||
	    record.regs[abi->ip] !=
		    (saved.regs[abi->link] & walk->address_mask))
		return false;
	saved.known = REG_BIT(abi->nr_regs) - 1;
	*frame = saved;
	return true;
}

/* Would the rules lead on from @frame?  STEP_DONE, STEP_NO_RULE or STEP_WAITING. */
static enum step try_caller(struct walk *walk, struct frame frame,
			    unsigned int sufficient)
{
	for (unsigned int nr = 0; nr < CONVINCING_FRAMES; nr++) {
		const struct site *site = site_of(walk, &frame);
		enum step step = site ? step_by_rule(walk, site, &frame) :
					STEP_BAD_RULE;

		if (step == STEP_NO_RULE &&
		    step_from_arm64_signal(walk, &frame))
			step = STEP_DONE;
		if (--walk->thread.budget < 0 || step == STEP_BAD_RULE)
			return STEP_NO_RULE;
		if (step == STEP_WAITING)
			return step;
		if (step == STEP_OUTERMOST)
			break;
		if (step != STEP_DONE)
			return nr >= sufficient ? STEP_DONE : STEP_NO_RULE;
	}
	return STEP_DONE;
}

/* PLT stubs, simple assembly, and any function at its first instruction. */
static enum step step_from_frameless(struct walk *walk, struct frame *frame)
{
	const struct abi *abi = walk->thread.abi;
	uint64_t sp = frame->regs[abi->sp], ip = frame->regs[abi->link];
	struct frame caller;
	enum step step;

	if (abi->link) {
		/* It has a frame after all, if that holds this return address. */
		if (!frame_knows(frame, abi->link) ||
		    (read_record(walk, frame, &caller) &&
		     caller.regs[abi->ip] == (ip & walk->address_mask)))
			return STEP_NO_RULE;
	} else if (read_stack(&walk->thread, sp, &ip)) {
		sp += abi->word_size;
	} else {
		return STEP_NO_RULE;
	}
	caller = *frame;
	caller.known &= abi->callee_saved;
	caller.interrupted = false;
	frame_set(&caller, abi->ip, ip & walk->address_mask);
	frame_set(&caller, abi->sp, sp);
	step = try_caller(walk, caller, SUFFICIENT_FRAMES);
	if (step == STEP_DONE)
		*frame = caller;
	return step;
}

/* Do the rules lead from @frame to a function whose frame pointer is @fp? */
static enum step leads_to_owner(struct walk *walk, struct frame frame,
				uint64_t fp)
{
	const struct abi *abi = walk->thread.abi;

	frame_set(&frame, abi->fp, fp);
	while (frame.regs[abi->sp] <= fp && --walk->thread.budget >= 0) {
		const struct site *site = site_of(walk, &frame);
		enum step step = site ? step_by_rule(walk, site, &frame) :
					STEP_BAD_RULE;

		if (step != STEP_DONE)
			return step;
	}
	/* With the budget spent, it cannot be ruled out. */
	if (walk->thread.budget < 0 ||
	    frame.regs[abi->sp] == fp + 2UL * abi->word_size)
		return STEP_DONE;
	return STEP_NO_RULE;
}

/*
 * The same on arm64, where the slot does not tell the function's stack pointer: does
 * its rule put a record at @fp, in a frame that ends where that of @caller begins?
 */
static enum step is_arm64_owner(struct walk *walk, struct frame frame,
				uint64_t fp, const struct frame *caller)
{
	const struct abi *abi = walk->thread.abi;
	const struct site *site = site_of(walk, &frame);

	if (site && site->kind == SITE_WAITING)
		return STEP_WAITING;
	if (!site || site->kind > SITE_FROM_FP || !site->fp_slot)
		return STEP_NO_RULE;
	return fp - site->fp_slot == caller->regs[abi->sp] ? STEP_DONE :
							     STEP_NO_RULE;
}

/*
 * Code that keeps no frame pointer may leave that of some outer function in the
 * register, and to follow it would pass over the frames in between.  Their return
 * addresses are then on the stack.  STEP_DONE if there is none.
 */
static enum step check_owner(struct walk *walk, const struct frame *frame,
			     const struct frame *caller)
{
	const struct abi *abi = walk->thread.abi;
	uint64_t fp = frame->regs[abi->fp], slot = frame->regs[abi->sp], word;

	if ((fp - slot) / abi->word_size > SEARCH_LIMIT)
		return STEP_NO_RULE;
	for (; slot < fp && read_stack(&walk->thread, slot, &word);
	     slot += abi->word_size) {
		struct frame between;
		enum step step;

		walk->thread.budget--;
		if (!code_map_find(walk->code, word & walk->address_mask))
			continue;
		between = caller_at(walk, word, slot + abi->word_size);
		step = abi->link ? is_arm64_owner(walk, between, fp, caller) :
				   leads_to_owner(walk, between, fp);
		if (step == STEP_DONE || step == STEP_WAITING)
			return step == STEP_DONE ? STEP_NO_RULE : step;
	}
	return STEP_DONE;
}

/*
 * arm64 keeps the record at the bottom of a frame, so it does not say where the
 * caller's begins.  The caller's rule does, by where its own record is.
 */
static bool find_arm64_sp(const struct site *site, const struct abi *abi,
			  struct frame *caller)
{
	uint64_t sp = caller->regs[abi->fp] - site->fp_slot - site->cfa_offset;

	if (site->kind != SITE_FROM_SP)
		return true;
	if (site->ip_slot != site->fp_slot + abi->word_size ||
	    sp < caller->regs[abi->sp])
		return false;
	caller->regs[abi->sp] = sp;
	return true;
}

/* A link register that points into code with rules is not left over from a call. */
static bool passes_over_link(struct walk *walk, const struct frame *frame,
			     const struct frame *caller)
{
	const struct abi *abi = walk->thread.abi;
	struct frame linked = caller_at(walk, frame->regs[abi->link], 0);
	const struct site *site;

	if (!frame_knows(frame, abi->link) ||
	    linked.regs[abi->ip] == caller->regs[abi->ip])
		return false;
	site = site_of(walk, &linked);
	return site && !site_lacks_rule(site);
}

static enum step step_by_frame_pointer(struct walk *walk, struct frame *frame)
{
	const struct abi *abi = walk->thread.abi;
	const struct site *site = NULL;
	enum step step = STEP_DONE;
	struct frame caller;

	if (read_record(walk, frame, &caller) &&
	    !(abi->link && passes_over_link(walk, frame, &caller)))
		site = site_of(walk, &caller);
	if (!site)
		return STEP_NO_RULE;

	if (site_lacks_rule(site)) {
		/* The chain must go on upward, or end as the ABI says. */
		if (caller.regs[abi->fp] &&
		    caller.regs[abi->fp] < caller.regs[abi->sp])
			return STEP_NO_RULE;
	} else if (abi->link && !find_arm64_sp(site, abi, &caller)) {
		step = STEP_NO_RULE;
	} else {
		step = try_caller(walk, caller, 0);
		if (step == STEP_DONE)
			step = check_owner(walk, frame, &caller);
	}
	if (step == STEP_DONE)
		*frame = caller;
	return step;
}

/*
 * A trampoline's rule may miss by a byte: sigreturn is the last instruction that
 * it covers, and in some vDSOs it starts at the return address itself.
 */
static enum step step_from_trampoline(struct walk *walk, struct frame *frame)
{
	struct frame beside = *frame;
	const struct site *site;

	beside.interrupted = !frame->interrupted;
	site = site_of(walk, &beside);
	if (!site || site->kind != SITE_SIGNAL)
		return STEP_NO_RULE;
	return step_by_rule(walk, site, frame);
}

enum step step_without_rule(struct walk *walk, struct frame *frame,
			    bool in_kernel)
{
	enum step step = STEP_NO_RULE;

	if (step_from_arm64_signal(walk, frame))
		return STEP_DONE;
	if (in_kernel || in_vdso(walk))
		step = step_from_trampoline(walk, frame);
	if (step == STEP_NO_RULE && frame->interrupted)
		step = step_from_frameless(walk, frame);
	return step == STEP_NO_RULE ? step_by_frame_pointer(walk, frame) : step;
}
