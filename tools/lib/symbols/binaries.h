/* SPDX-License-Identifier: GPL-2.0 */
/* The files behind a profile's mappings, each opened once and when needed. */
#ifndef NMIPROF_LIB_SYMBOLS_BINARIES_H
#define NMIPROF_LIB_SYMBOLS_BINARIES_H

#include "lib/symbols/disasm.h"
#include "lib/symbols/lines.h"
#include "lib/symbols/symtab.h"

struct binary {
	struct image *image; /* NULL if it is missing or of another build */
	char *error; /* why */

	char *lines_problem; /* after binary_lines(): see lines_open() */

	/* private: */
	struct mapping mapping;
	const struct image_paths *paths;
	struct lines *lines;
	struct symtab symtab;
	bool lines_read, symtab_read;
};

/* Set the first two members, and zero the rest. */
struct binaries {
	const struct profile *profile;
	const struct image_paths *paths;
	struct binary **by_mapping;
	size_t nr_mappings;
};

struct binary *binaries_get(struct binaries *binaries, uint32_t mapping);

/* Gives back its descriptors and memory, until it is next asked for. */
void binaries_close(struct binaries *binaries, uint32_t mapping);
void binaries_free(struct binaries *binaries);

/* For lines_at().  NULL if there is no image, or it has no DWARF. */
struct lines *binary_lines(struct binary *binary);

/* Why lines are lacking, or what would bring them. */
static inline const char *binary_lines_advice(const struct binary *binary)
{
	return binary->lines_problem ?:
		       "build with -g, or install its debug package";
}

/* The file that binary_disassemble() reads. */
const char *binary_path(const struct binary *binary);

/* The function that covers @offset, which gives its size, or NULL. */
const struct symbol *binary_symbol(struct binary *binary, uint64_t offset);

/*
 * As disassemble(), for all of the function that covers @offset.  The running
 * kernel and its modules need no image.
 */
bool binary_disassemble(struct binary *binary, uint64_t offset,
			struct disassembly *code, char **error);

#endif
