/* SPDX-License-Identifier: GPL-2.0 */
/* For lib/symbols/symtab_elf.c: the places where an image names its code. */
#ifndef NMIPROF_LIB_SYMBOLS_ELF_SYMBOLS_H
#define NMIPROF_LIB_SYMBOLS_ELF_SYMBOLS_H

#include "lib/symbols/elf_file.h"
#include "lib/symbols/symtab.h"

/* The offset of an address, if that lies in the image's code. */
static inline bool image_offset_of(const struct image *image, size_t section,
				   uint64_t address, uint64_t *offset)
{
	for (size_t i = 0; i < image->nr_extents; i++) {
		const struct image_extent *extent = &image->extents[i];

		if (address - extent->address < extent->size &&
		    (!extent->section || extent->section == section)) {
			*offset = extent->offset + address - extent->address;
			return true;
		}
	}
	return false;
}

/*
 * Each adds to @table, and does not sort it.  The first is false if @file has no
 * section of that @type.  @wanted may be NULL; see symtab_read_for().
 */
bool read_elf_symbols(struct symtab *table, const struct image *image,
		      const struct elf_file *file, GElf_Word type,
		      const struct offsets *wanted);
/* The dynamic symbols of a file that has lost its section headers. */
void read_loaded_symbols(struct symtab *table, const struct image *image);
void read_go_symbols(struct symtab *table, const struct image *image);
/* @named is sorted, and tells what the resolvers of ifuncs are called. */
void read_plt_stubs(struct symtab *table, const struct image *image,
		    const struct symtab *named);

#endif
