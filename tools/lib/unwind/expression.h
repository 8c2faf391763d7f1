/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF expressions that unwind rules may hold. */
#ifndef NMIPROF_LIB_UNWIND_EXPRESSION_H
#define NMIPROF_LIB_UNWIND_EXPRESSION_H

#include "lib/symbols/dwarf_cursor.h"
#include "lib/unwind/frame.h"

/* If @initial is not NULL, the expression's stack starts with that value. */
enum step evaluate_expression(struct cursor code, struct thread *thread,
			      const struct frame *frame,
			      const uint64_t *initial, uint64_t *result);

#endif
