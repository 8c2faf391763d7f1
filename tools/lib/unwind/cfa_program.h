/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the programs of an FDE.  libdw's dwarf_cfi_addrframe() does too, but with
 * no bound on its time or memory, and the file is the profiled process's own.
 */
#ifndef NMIPROF_LIB_UNWIND_CFA_PROGRAM_H
#define NMIPROF_LIB_UNWIND_CFA_PROGRAM_H

#include "lib/symbols/frame_table.h"
#include "lib/unwind/row.h"

/* False if they are malformed, or take more operations than *@budget has. */
bool run_cfa_program(const struct frame_table *table, const struct fde *fde,
		     uint64_t address, long *budget, struct row *row);

#endif
