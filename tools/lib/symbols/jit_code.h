/* SPDX-License-Identifier: GPL-2.0 */
/* The two files in which a runtime names its JIT code: a map, and a jitdump. */
#ifndef NMIPROF_LIB_SYMBOLS_JIT_CODE_H
#define NMIPROF_LIB_SYMBOLS_JIT_CODE_H

#include <stdio.h>

#include "lib/symbols/symtab.h"

/* Zeroed, it is empty. */
struct jit_code {
	/* In the order of the file, and not sorted: a later one ranks higher. */
	struct symtab entries;
	/* When each was made, on the file's clock; 0 if the file does not say. */
	uint64_t *times;
	off_t position; /* how far the file has been read */
	bool has_times;
};

/*
 * Each adds what @file has from @code->position on.  Unless a map is @complete,
 * a last line with no newline is left for the next call.
 */
void jit_read_map(struct jit_code *code, FILE *file, bool complete);
void jit_read_dump(struct jit_code *code, FILE *file);

void jit_code_free(struct jit_code *code);

/* The last code at each address, from the files of @pid saved in @root/tmp. */
void symtab_read_saved_jit(struct symtab *table, const char *root,
			   uint32_t pid);

#endif
