// SPDX-License-Identifier: GPL-2.0
#include "lib/unwind/expression.h"
#include "lib/unwind/row.h"

/* @cfa is NULL for the rule that gives it. */
static enum step apply_rule(const struct row *row, const struct rule *rule,
			    struct thread *thread, const struct frame *frame,
			    const uint64_t *cfa, uint64_t *value)
{
	struct cursor code = {};
	enum step step;

	switch (rule->kind) {
	case RULE_REGISTER:
		if (!frame_knows(frame, rule->reg))
			return STEP_UNKNOWN_REGISTER;
		*value = frame->regs[rule->reg] + rule->value;
		return STEP_DONE;
	case RULE_OFFSET:
	case RULE_AT_OFFSET:
		if (!cfa)
			return STEP_BAD_RULE;
		*value = *cfa + rule->value;
		break;
	case RULE_EXPRESSION:
	case RULE_AT_EXPRESSION:
		code.at = row->section + rule->value;
		code.end = code.at + rule->size;
		step = evaluate_expression(code, thread, frame, cfa, value);
		if (step != STEP_DONE)
			return step;
		break;
	default:
		return STEP_BAD_RULE;
	}
	if (rule->kind == RULE_OFFSET || rule->kind == RULE_EXPRESSION)
		return STEP_DONE;
	return read_stack(thread, *value, value) ? STEP_DONE :
						   STEP_OUTSIDE_COPY;
}

static enum step restore(const struct row *row, unsigned int reg,
			 struct thread *thread, const struct frame *frame,
			 uint64_t cfa, uint64_t *value)
{
	const struct rule *rule = &row->regs[reg];
	const struct abi *abi = thread->abi;
	bool kept = rule->kind == RULE_SAME;

	if (rule->kind == RULE_UNSPECIFIED && reg == abi->sp) {
		*value = cfa;
		return STEP_DONE;
	}
	if (rule->kind == RULE_UNSPECIFIED)
		kept = abi->callee_saved & REG_BIT(reg) ||
		       (abi->link && reg == abi->link);
	/* In an epilogue, the rule may still name a slot that has been popped. */
	if (rule->kind == RULE_AT_OFFSET && frame->interrupted)
		kept = reg != abi->ip && cfa + rule->value < thread->address;
	if (!kept)
		return apply_rule(row, rule, thread, frame, &cfa, value);
	*value = frame->regs[reg];
	return frame_knows(frame, reg) ? STEP_DONE : STEP_UNKNOWN_REGISTER;
}

enum step apply_row(const struct row *row, struct thread *thread,
		    struct frame *frame)
{
	const struct abi *abi = thread->abi;
	struct frame caller = { .interrupted = row->signal_frame };
	uint64_t cfa, value;
	enum step step;

	if (row->regs[row->return_column].kind == RULE_UNDEFINED)
		return STEP_OUTERMOST;
	step = apply_rule(row, &row->cfa, thread, frame, NULL, &cfa);
	if (step != STEP_DONE)
		return step;

	for (unsigned int reg = 0; reg < abi->nr_regs; reg++) {
		step = restore(row, reg, thread, frame, cfa, &value);
		if (step == STEP_DONE)
			frame_set(&caller, reg, value);
		else if (reg == abi->sp || reg == row->return_column)
			return step;
	}
	if (!frame_knows(&caller, row->return_column))
		return STEP_BAD_RULE;
	value = caller.regs[row->return_column];
	caller.known &= ~REG_BIT(row->return_column);
	frame_set(&caller, abi->ip, value);
	*frame = caller;
	return STEP_DONE;
}
