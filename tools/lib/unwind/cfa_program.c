// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <sys/param.h>

#include "lib/unwind/cfa_program.h"

/* Compilers nest DW_CFA_remember_state one deep. */
#define MAX_REMEMBERED 8
/* The first three operations hold an operand in their low bits. */
#define OPERAND_MASK 0x3f
/* Copying a row takes as long as this many operations. */
#define COPY_COST 4

struct interpreter {
	const struct fde *fde;
	struct cursor code;
	uint64_t distance; /* from the row's address to the one that is wanted */
	uint64_t beyond; /* from that one to the next row; 0 until that is met */
	long budget;
	struct row *row;
	const struct row *initial;
	struct row *remembered;
	unsigned int nr_remembered;
};

static void refuse(struct interpreter *run)
{
	run->code.overrun = true;
}

static void advance(struct interpreter *run, uint64_t delta)
{
	delta *= run->fde->code_factor;
	if (delta > run->distance)
		run->beyond = delta - run->distance;
	else
		run->distance -= delta;
}

static struct rule make_rule(struct interpreter *run, enum rule_kind kind,
			     uint64_t reg, uint64_t value)
{
	if ((int64_t)value != (int32_t)value)
		refuse(run);
	return (struct rule){ .kind = kind,
			      .reg = reg < UINT8_MAX ? reg : UINT8_MAX,
			      .value = (int32_t)value };
}

static uint64_t factored(struct interpreter *run, bool is_signed)
{
	return cursor_leb(&run->code, is_signed) * run->fde->data_factor;
}

static struct rule read_expression(struct interpreter *run, enum rule_kind kind)
{
	uint64_t size = cursor_uleb(&run->code);
	struct rule rule =
		make_rule(run, kind, 0, run->code.at - run->row->section);

	rule.size = size;
	if (!cursor_skip(&run->code, size) || rule.size != size)
		refuse(run);
	return rule;
}

static struct rule read_rule(struct interpreter *run, uint8_t op, uint64_t reg)
{
	switch (op) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		return make_rule(run, RULE_AT_OFFSET, 0,
				 factored(run,
					  op == DW_CFA_offset_extended_sf));
	case DW_CFA_GNU_negative_offset_extended:
		return make_rule(run, RULE_AT_OFFSET, 0, -factored(run, false));
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		return make_rule(run, RULE_OFFSET, 0,
				 factored(run, op == DW_CFA_val_offset_sf));
	case DW_CFA_register:
		return make_rule(run, RULE_REGISTER, cursor_uleb(&run->code),
				 0);
	case DW_CFA_expression:
		return read_expression(run, RULE_AT_EXPRESSION);
	case DW_CFA_val_expression:
		return read_expression(run, RULE_EXPRESSION);
	case DW_CFA_undefined:
		return (struct rule){ .kind = RULE_UNDEFINED };
	case DW_CFA_same_value:
		return (struct rule){ .kind = RULE_SAME };
	case DW_CFA_restore_extended:
		if (run->initial && reg < NP_STREAM_MAX_REGS)
			return run->initial->regs[reg];
		return (struct rule){};
	default:
		refuse(run);
		return (struct rule){};
	}
}

static inline void set_rule(struct interpreter *run, uint8_t op, uint64_t reg)
{
	struct rule rule = read_rule(run, op, reg);

	/* The others are vector registers, which no rule depends on. */
	if (reg < NP_STREAM_MAX_REGS)
		run->row->regs[reg] = rule;
}

static inline void set_cfa(struct interpreter *run, uint64_t reg,
			   uint64_t offset)
{
	run->row->cfa = make_rule(run, RULE_REGISTER, reg, offset);
	run->row->cfa_offset = (int32_t)offset;
}

static inline void set_cfa_offset(struct interpreter *run, uint64_t offset)
{
	if (run->row->cfa.kind != RULE_REGISTER)
		refuse(run);
	set_cfa(run, run->row->cfa.reg, offset);
}

static void operate(struct interpreter *run, uint8_t op)
{
	struct cursor *code = &run->code;
	struct row *row = run->row;
	uint64_t reg;

	switch (op) {
	case DW_CFA_advance_loc ... DW_CFA_advance_loc + OPERAND_MASK:
		advance(run, op & OPERAND_MASK);
		break;
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		advance(run, cursor_unsigned(code,
					     1U << (op - DW_CFA_advance_loc1)));
		break;
	case DW_CFA_offset ... DW_CFA_offset + OPERAND_MASK:
		set_rule(run, DW_CFA_offset_extended, op & OPERAND_MASK);
		break;
	case DW_CFA_restore ... DW_CFA_restore + OPERAND_MASK:
		set_rule(run, DW_CFA_restore_extended, op & OPERAND_MASK);
		break;
	case DW_CFA_def_cfa:
		reg = cursor_uleb(code);
		set_cfa(run, reg, cursor_uleb(code));
		break;
	case DW_CFA_def_cfa_sf:
		reg = cursor_uleb(code);
		set_cfa(run, reg, factored(run, true));
		break;
	case DW_CFA_def_cfa_register:
		set_cfa(run, cursor_uleb(code), row->cfa_offset);
		break;
	case DW_CFA_def_cfa_offset:
		set_cfa_offset(run, cursor_uleb(code));
		break;
	case DW_CFA_def_cfa_offset_sf:
		set_cfa_offset(run, factored(run, true));
		break;
	case DW_CFA_def_cfa_expression:
		row->cfa = read_expression(run, RULE_EXPRESSION);
		break;
	case DW_CFA_remember_state:
		run->budget -= COPY_COST;
		if (run->nr_remembered < MAX_REMEMBERED)
			run->remembered[run->nr_remembered++] = *row;
		else
			refuse(run);
		break;
	case DW_CFA_restore_state:
		if (run->nr_remembered)
			*row = run->remembered[--run->nr_remembered];
		else
			refuse(run);
		break;
	case DW_CFA_GNU_args_size:
		cursor_uleb(code);
		break;
	/* Signatures are taken off every return address. */
	case DW_CFA_AARCH64_negate_ra_state:
	case DW_CFA_nop:
		break;
	default:
		set_rule(run, op, cursor_uleb(code));
	}
}

static bool interpret(struct interpreter *run, struct cursor code)
{
	for (run->code = code; run->code.at < code.end && !run->beyond;) {
		operate(run, *run->code.at++);
		if (run->code.overrun || --run->budget < 0)
			return false;
	}
	return true;
}

/* Flattened, so that the interpreter's state stays in registers. */
__attribute__((flatten)) bool run_cfa_program(const struct frame_table *table,
					      const struct fde *fde,
					      uint64_t address, long *budget,
					      struct row *row)
{
	struct row initial, remembered[MAX_REMEMBERED];
	struct interpreter run = {
		.fde = fde,
		.distance = address - fde->start,
		.budget = *budget,
		.row = row,
		.remembered = remembered,
	};
	bool good = fde->return_column < NP_STREAM_MAX_REGS;

	*row = (struct row){ .section = table->bytes,
			     .return_column = fde->return_column,
			     .signal_frame = fde->signal_frame };
	good = good && interpret(&run, fde->initial_program);
	initial = *row;
	run.initial = &initial;
	good = good && interpret(&run, fde->program);
	*budget = run.budget;
	row->before = MIN(run.distance, UINT32_MAX);
	row->after =
		MIN(MIN(run.beyond - 1, fde->start + fde->size - 1 - address),
		    UINT32_MAX);
	return good;
}
