/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The frame sizes in .gopclntab, from Go 1.18 on.  Stripping leaves it, and it is
 * right in the many leaves that set up no frame pointer.
 */
#ifndef NMIPROF_LIB_UNWIND_GO_TABLE_H
#define NMIPROF_LIB_UNWIND_GO_TABLE_H

#include <libelf.h>

#include "lib/unwind/row.h"

/* Offsets count from the first byte that is kept. */
struct go_layout {
	uint64_t text; /* the address that functions count from */
	uint32_t size;
	uint32_t functions, nr_functions;
	uint16_t flags_offset; /* within a function's record */
	uint16_t pc_quantum;
};

/* Zeroed, it is empty.  Any content is safe to search. */
struct go_table {
	struct go_layout layout;
	const uint8_t *bytes;
};

/* The table lasts only as long as @elf. */
bool go_table_read(struct go_table *table, Elf *elf);

/* STEP_DONE, STEP_NO_RULE or STEP_BAD_RULE. */
enum step go_table_row(const struct go_table *table, uint64_t address,
		       struct thread *thread, struct row *row);

#endif
