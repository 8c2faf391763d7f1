// SPDX-License-Identifier: GPL-2.0
/* An image's symbol table, from the best of the places that name its code. */
#include "lib/base/util.h"
#include "lib/symbols/elf_symbols.h"

/* Fedora and its kin keep the local functions in an xz-packed section. */
static void read_mini_debug_info(struct symtab *table,
				 const struct image *image)
{
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(
		elf_section_named(image->code.elf, ".gnu_debugdata", &header),
		NULL);
	struct elf_file mini;

	if (!data || !data->d_buf || !file_is_trusted(image->code.fd) ||
	    !elf_file_from_memory(&mini, data->d_buf, data->d_size, ""))
		return;
	read_elf_symbols(table, image, &mini, SHT_SYMTAB, NULL);
	elf_file_close(&mini);
}

static void read_image(struct symtab *table, const struct image *image,
		       const struct offsets *wanted)
{
	table->stripped = !read_elf_symbols(table, image, &image->debug,
					    SHT_SYMTAB, wanted) &&
			  !read_elf_symbols(table, image, &image->code,
					    SHT_SYMTAB, wanted);
	if (table->stripped) {
		read_elf_symbols(table, image, &image->code, SHT_DYNSYM,
				 wanted);
		read_mini_debug_info(table, image);
	}
	read_plt_stubs(table, image);
	symtab_sort(table);
}

void symtab_read_image(struct symtab *table, const struct image *image)
{
	read_image(table, image, NULL);
}

void symtab_read_for(struct symtab *table, const struct image *image,
		     struct offsets wanted)
{
	read_image(table, image, &wanted);
}
