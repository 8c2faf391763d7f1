/* SPDX-License-Identifier: GPL-2.0 */
/* A row of DWARF's table: how to find the caller at one address. */
#ifndef NMIPROF_LIB_UNWIND_ROW_H
#define NMIPROF_LIB_UNWIND_ROW_H

#include "lib/unwind/frame.h"

/* The CFA is the caller's stack pointer at the call. */
enum rule_kind {
	RULE_UNSPECIFIED, /* as the ABI has it */
	RULE_SAME,
	RULE_UNDEFINED,
	RULE_AT_OFFSET, /* saved at CFA + @value */
	RULE_OFFSET, /* is CFA + @value */
	RULE_REGISTER, /* is @reg + @value */
	RULE_AT_EXPRESSION,
	RULE_EXPRESSION,
};

struct rule {
	uint8_t kind;
	uint8_t reg;
	uint16_t size; /* of an expression, which is at @value in its section */
	int32_t value;
};

struct row {
	struct rule cfa;
	struct rule regs[NP_STREAM_MAX_REGS];
	const uint8_t *section;
	/* Assembly counts on it to outlast an expression, as it does in libgcc. */
	int32_t cfa_offset;
	uint8_t return_column;
	bool signal_frame;
	/* It also holds for so many bytes before and after the address. */
	uint32_t before, after;
};

/* Makes @frame its caller.  It is left as it was unless that succeeds. */
enum step apply_row(const struct row *row, struct thread *thread,
		    struct frame *frame);

#endif
