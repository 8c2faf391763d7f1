/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions as text, from objdump: $OBJDUMP, if that is set. */
#ifndef NMIPROF_LIB_SYMBOLS_DISASM_H
#define NMIPROF_LIB_SYMBOLS_DISASM_H

#include "lib/symbols/image.h"

struct instruction {
	uint64_t offset; /* as in struct location */
	uint64_t address; /* as objdump and the jumps in @text give it */
	char *text; /* not escaped */
};

struct disassembly {
	struct instruction *instructions; /* by offset */
	size_t nr_instructions;
};

/*
 * Disassembles @size bytes at @offset.  @options, which may be NULL, are more
 * arguments for objdump, and end with NULL.  Returns false and a message in
 * *@error, for the caller to free, if there are no instructions.
 */
bool disassemble(struct disassembly *code, const struct image *image,
		 uint64_t offset, uint64_t size, const char *const *options,
		 char **error);
void disassembly_free(struct disassembly *code);

/*
 * The instruction that holds @offset, or NULL if it is before the first.  The
 * kernel patches its code, so a sample may lie inside one of the file's.
 */
const struct instruction *disassembly_at(const struct disassembly *code,
					 uint64_t offset);

#endif
