// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "lib/unwind/expression.h"

#define STACK_DEPTH 32

struct machine {
	struct cursor code;
	const uint8_t *start;
	const struct thread *thread;
	const struct frame *frame;
	enum step status; /* the first failure stays */
	unsigned int depth;
	uint64_t stack[STACK_DEPTH];
};

static uint64_t stop(struct machine *machine, enum step why)
{
	if (machine->status == STEP_DONE)
		machine->status = why;
	return 0;
}

static void push(struct machine *machine, uint64_t value)
{
	if (machine->thread->abi->word_size == sizeof(uint32_t))
		value = (uint32_t)value;
	if (machine->depth < STACK_DEPTH)
		machine->stack[machine->depth++] = value;
	else
		stop(machine, STEP_BAD_RULE);
}

static uint64_t pick(struct machine *machine, uint64_t below_top)
{
	if (below_top >= machine->depth)
		return stop(machine, STEP_BAD_RULE);
	return machine->stack[machine->depth - 1 - below_top];
}

static uint64_t pop(struct machine *machine)
{
	if (!machine->depth)
		return stop(machine, STEP_BAD_RULE);
	return machine->stack[--machine->depth];
}

static int64_t as_signed(const struct machine *machine, uint64_t value)
{
	return sign_extend(value, 8 * machine->thread->abi->word_size);
}

static uint64_t register_plus_offset(struct machine *machine, uint64_t reg)
{
	if (!frame_knows(machine->frame, reg))
		return stop(machine, STEP_UNKNOWN_REGISTER);
	return machine->frame->regs[reg] + cursor_sleb(&machine->code);
}

static uint64_t load(struct machine *machine, uint64_t size)
{
	uint64_t value;

	if (!read_stack(machine->thread, pop(machine), &value))
		return stop(machine, STEP_OUTSIDE_COPY);
	return size < sizeof(value) ? value & ((1ULL << 8 * size) - 1) : value;
}

static void branch(struct machine *machine, bool taken)
{
	struct cursor *code = &machine->code;
	int64_t distance = cursor_signed(code, 2);

	if (!taken)
		return;
	if (distance < machine->start - code->at ||
	    distance > code->end - code->at)
		stop(machine, STEP_BAD_RULE);
	else
		code->at += distance;
}

/* Moves the top entry under the next @count - 1. */
static void rotate(struct machine *machine, unsigned int count)
{
	uint64_t top = pick(machine, 0), *first;

	if (machine->depth < count) {
		stop(machine, STEP_BAD_RULE);
		return;
	}
	first = &machine->stack[machine->depth - count];
	memmove(first + 1, first, (count - 1) * sizeof(*first));
	*first = top;
}

static uint64_t binary_operation(struct machine *machine, uint8_t op)
{
	uint64_t right = pop(machine), left = pop(machine);
	int64_t a = as_signed(machine, left), b = as_signed(machine, right);

	switch (op) {
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_div:
		if (!b)
			return stop(machine, STEP_BAD_RULE);
		return b == -1 ? -left : (uint64_t)(a / b);
	case DW_OP_mod:
		return right ? left % right : stop(machine, STEP_BAD_RULE);
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_shra:
		return a >> (right < 64 ? right : 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return a < b;
	case DW_OP_le:
		return a <= b;
	case DW_OP_gt:
		return a > b;
	case DW_OP_ge:
		return a >= b;
	default:
		return stop(machine, STEP_BAD_RULE);
	}
}

/* For the operations that leave one value on the stack. */
static uint64_t value_of(struct machine *machine, uint8_t op)
{
	struct cursor *code = &machine->code;
	uint64_t value;

	if (op >= DW_OP_lit0 && op <= DW_OP_lit31)
		return op - DW_OP_lit0;
	if (op >= DW_OP_breg0 && op <= DW_OP_breg31)
		return register_plus_offset(machine, op - DW_OP_breg0);
	if (op >= DW_OP_const1u && op <= DW_OP_const8s) {
		unsigned int size = 1U << (op - DW_OP_const1u) / 2;

		return op & 1 ? (uint64_t)cursor_signed(code, size) :
				cursor_unsigned(code, size);
	}

	switch (op) {
	case DW_OP_bregx:
		return register_plus_offset(machine, cursor_uleb(code));
	case DW_OP_constu:
		return cursor_uleb(code);
	case DW_OP_consts:
		return cursor_sleb(code);
	case DW_OP_dup:
		return pick(machine, 0);
	case DW_OP_over:
		return pick(machine, 1);
	case DW_OP_pick:
		return pick(machine, cursor_unsigned(code, 1));
	case DW_OP_deref:
		return load(machine, sizeof(value));
	case DW_OP_deref_size:
		return load(machine, cursor_unsigned(code, 1));
	case DW_OP_plus_uconst:
		return pop(machine) + cursor_uleb(code);
	case DW_OP_neg:
		return -pop(machine);
	case DW_OP_not:
		return ~pop(machine);
	case DW_OP_abs:
		value = pop(machine);
		return as_signed(machine, value) < 0 ? -value : value;
	default:
		return binary_operation(machine, op);
	}
}

static void operate(struct machine *machine, uint8_t op)
{
	if (op == DW_OP_drop)
		pop(machine);
	else if (op == DW_OP_swap || op == DW_OP_rot)
		rotate(machine, op == DW_OP_swap ? 2 : 3);
	else if (op == DW_OP_skip || op == DW_OP_bra)
		branch(machine, op == DW_OP_skip || pop(machine));
	else if (op != DW_OP_nop)
		push(machine, value_of(machine, op));
}

enum step evaluate_expression(struct cursor code, struct thread *thread,
			      const struct frame *frame,
			      const uint64_t *initial, uint64_t *result)
{
	struct machine machine = {
		.code = code,
		.start = code.at,
		.thread = thread,
		.frame = frame,
	};

	if (initial)
		push(&machine, *initial);
	while (machine.status == STEP_DONE && machine.code.at < code.end) {
		operate(&machine, *machine.code.at++);
		if (machine.code.overrun || --thread->budget < 0)
			stop(&machine, STEP_BAD_RULE);
	}
	*result = pop(&machine);
	return machine.status;
}
