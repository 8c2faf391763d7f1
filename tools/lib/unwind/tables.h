/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that unwinding needs of an image, in one block.  A worker copies it out of
 * the file, and the recorder decodes only the rules that samples come to.
 */
#ifndef NMIPROF_LIB_UNWIND_TABLES_H
#define NMIPROF_LIB_UNWIND_TABLES_H

#include <stdio.h>

#include "lib/symbols/image.h"
#include "lib/unwind/row.h"

struct unwind_tables;

void unwind_tables_write(const struct image *image, FILE *out);

/* Takes @block over, which is from malloc().  NULL if it is malformed. */
struct unwind_tables *unwind_tables_adopt(void *block, size_t size);
void unwind_tables_free(struct unwind_tables *tables);

/* Both of those at once, in this process. */
struct unwind_tables *unwind_tables_of(const struct image *image);

size_t unwind_tables_size(const struct unwind_tables *tables);

/* The ABI that the code is for, or NULL. */
const struct abi *unwind_tables_abi(const struct unwind_tables *tables);

/*
 * The row for @offset in the file; it may point into @tables.  Returns STEP_DONE,
 * STEP_NO_RULE or STEP_BAD_RULE.
 */
enum step unwind_tables_row(const struct unwind_tables *tables, uint64_t offset,
			    struct thread *thread, struct row *row);

/* Whether @offset is just after an entry point that has no rule. */
bool unwind_tables_near_entry(const struct unwind_tables *tables,
			      uint64_t offset);

#endif
