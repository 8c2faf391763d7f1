/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The entries of .eh_frame or .debug_frame, by address.  Each FDE covers one
 * function, so they also say where the functions of a stripped file lie.
 */
#ifndef NMIPROF_LIB_SYMBOLS_FRAME_TABLE_H
#define NMIPROF_LIB_SYMBOLS_FRAME_TABLE_H

#include <libelf.h>

#include "lib/symbols/dwarf_cursor.h"

#define FRAME_TABLE_LIMIT (48 << 20)

enum frame_section {
	EH_FRAME,
	DEBUG_FRAME,
	NR_FRAME_SECTIONS
};

/* As in .eh_frame_hdr, whose table is used as it is. */
struct fde_key {
	int32_t start; /* from @start_base */
	int32_t entry; /* from @entry_base */
};

/* It has no pointers, so that it can pass between processes. */
struct frame_layout {
	uint64_t address; /* of the section */
	uint64_t start_base, entry_base;
	uint32_t size, nr_keys;
	uint32_t address_size;
	uint32_t section;
};

/* Zeroed, it is empty.  Any content of @bytes and @keys is safe to search. */
struct frame_table {
	struct frame_layout layout;
	const uint8_t *bytes;
	const struct fde_key *keys;
	struct fde_key *own_keys;
};

struct fde {
	uint64_t start, size; /* in the ELF file's addresses */
	struct cursor initial_program, program;
	uint64_t code_factor;
	int64_t data_factor;
	uint64_t return_column;
	bool signal_frame;

	/* private: what else its CIE says, and that one's offset plus 1 */
	bool has_augmentation;
	uint8_t encoding;
	uint64_t cie;
};

/*
 * False, and an empty table, if the file has none, is big-endian or is past the
 * limit.  The table lasts only as long as @elf, which may be NULL.
 */
bool frame_table_read(struct frame_table *table, Elf *elf,
		      enum frame_section section);
void frame_table_free(struct frame_table *table);

/* The FDE that covers @address.  The time that it takes is bounded. */
bool frame_table_find(const struct frame_table *table, uint64_t address,
		      struct fde *fde);
/* The same, if that is the FDE of @key.  @fde is zeroed, or the last one found. */
bool frame_table_at(const struct frame_table *table, const struct fde_key *key,
		    uint64_t address, struct fde *fde);

#endif
