// SPDX-License-Identifier: GPL-2.0
/* An image's symbol table, from the best of the places that name its code. */
#include "lib/base/util.h"
#include "lib/symbols/elf_symbols.h"
#include "lib/symbols/frame_table.h"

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

/* As after "strip -x", which leaves a symbol table with no local functions. */
static bool has_wide_gaps(const struct symtab *table, const struct image *image)
{
	uint64_t covered = 0;
	GElf_Shdr text;

	if (table->partial ||
	    !elf_section_named(image->code.elf, ".text", &text))
		return false;
	for (size_t i = 0; i < table->nr_symbols; i++)
		if (table->symbols[i].rank >= SYMBOL_RANK_SIZED)
			covered += table->symbols[i].size;
	return covered < text.sh_size - text.sh_size / 16;
}

static bool has_sized(const struct symbol *symbol, uint64_t offset)
{
	return symbol->rank >= SYMBOL_RANK_SIZED &&
	       offset - symbol->start < symbol->size;
}

/* Unwind tables have no names, but say where each function starts and ends. */
static void read_nameless_functions(struct symtab *table,
				    const struct image *image,
				    const struct symtab *named)
{
	const char *name = symtab_add_names(table, SYMBOL_NAMELESS,
					    sizeof(SYMBOL_NAMELESS));
	struct frame_table frames;
	size_t next = 0; /* Both tables are in order. */
	uint64_t start;
	struct fde fde = {};

	frame_table_read(&frames, image->code.elf, EH_FRAME);
	for (uint32_t i = 0; name && i < frames.layout.nr_keys; i++) {
		uint64_t address = frames.layout.start_base +
				   (int32_t)le32toh(frames.keys[i].start);

		if (!image_offset_of(image, 0, address, &start))
			continue;
		while (next < named->nr_symbols &&
		       named->symbols[next].start <= start)
			next++;
		if (!(next && has_sized(&named->symbols[next - 1], start)) &&
		    frame_table_at(&frames, &frames.keys[i], address, &fde))
			symtab_add_named(table, name, start, fde.size, 0);
	}
	frame_table_free(&frames);
}

static void read_stripped(struct symtab *table, const struct image *image,
			  const struct offsets *wanted)
{
	if (!read_elf_symbols(table, image, &image->code, SHT_DYNSYM, wanted))
		read_loaded_symbols(table, image);
	read_mini_debug_info(table, image);
	read_go_symbols(table, image);
}

static void read_image(struct symtab *table, const struct image *image,
		       const struct offsets *wanted)
{
	struct symtab more = {};

	table->stripped = !read_elf_symbols(table, image, &image->debug,
					    SHT_SYMTAB, wanted) &&
			  !read_elf_symbols(table, image, &image->code,
					    SHT_SYMTAB, wanted);
	if (table->stripped)
		read_stripped(table, image, wanted);
	symtab_sort(table);

	read_plt_stubs(&more, image, table);
	if (table->stripped || has_wide_gaps(table, image))
		read_nameless_functions(&more, image, table);
	symtab_append(table, &more);
	if (more.nr_symbols)
		symtab_sort(table);
	symtab_free(&more);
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
