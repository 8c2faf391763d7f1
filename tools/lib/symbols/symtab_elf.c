// SPDX-License-Identifier: GPL-2.0
/* Symbol tables from ELF files. */
#include <endian.h>
#include <string.h>

#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/symtab.h"

#define PLT_ENTRY_SIZE 16

/* Among aliases: "malloc" before "__libc_malloc" before "__GI___libc_malloc". */
static uint32_t rank_symbol(const GElf_Sym *symbol, const char *name)
{
	size_t underscores = strspn(name, "_");
	int binding = GELF_ST_BIND(symbol->st_info);

	return (symbol->st_size ? SYMBOL_RANK_SIZED : 0) |
	       (GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE) << 4 |
	       (binding != STB_LOCAL) << 3 |
	       (underscores < 3 ? 3 - underscores : 0) << 1 |
	       (binding != STB_WEAK);
}

/* Adds a function, if it lies in the image's code. */
static void add_at(struct symtab *table, const struct image *image,
		   size_t section, uint64_t address, uint64_t size,
		   const char *name, uint32_t rank)
{
	for (size_t i = 0; i < image->nr_extents; i++) {
		const struct image_extent *extent = &image->extents[i];
		uint64_t within = address - extent->address;

		if (within < extent->size &&
		    (!extent->section || extent->section == section)) {
			symtab_add(table, name, extent->offset + within, size,
				   rank);
			return;
		}
	}
}

/* Is it a function, or a label that an assembler left without a type? */
static bool is_function(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (type == STT_NOTYPE)
		return name[0] != '$' && name[0] != '.';
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

static bool read_symbols(struct symtab *table, const struct image *image,
			 Elf *elf, GElf_Word type)
{
	GElf_Shdr header, home;
	Elf_Data *data =
		elf_getdata(elf_section_of_type(elf, type, &header), NULL);
	GElf_Sym symbol;
	GElf_Ehdr file;

	if (!data || !gelf_getehdr(elf, &file))
		return false;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		uint64_t address = symbol.st_value, size = symbol.st_size;
		char *unversioned = NULL;

		if (!name || symbol.st_shndx == SHN_UNDEF ||
		    !is_function(&symbol, name))
			continue;
		if (file.e_machine == EM_ARM)
			address &= ~1ULL; /* the mark of Thumb code */

		/*
		 * With no size it runs to the next symbol, which is safe to
		 * say only in a table that has them all.
		 */
		if (!size) {
			if (type != SHT_SYMTAB ||
			    !gelf_getshdr(elf_getscn(elf, symbol.st_shndx),
					  &home) ||
			    !section_is_code(&home) ||
			    address - home.sh_addr >= home.sh_size)
				continue;
			size = home.sh_addr + home.sh_size - address;
		}
		if (strchr(name, '@')) {
			unversioned = xstrndup(name, strcspn(name, "@"));
			name = unversioned;
		}
		add_at(table, image, symbol.st_shndx, address, size, name,
		       rank_symbol(&symbol, name));
		free(unversioned);
	}
	return true;
}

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
	read_symbols(table, image, mini.elf, SHT_SYMTAB);
	elf_file_close(&mini);
}

/* The GOT slots that the PLT jumps through, as symbols. */
static void read_plt_slots(struct symtab *slots, Elf *elf)
{
	GElf_Shdr header, names;
	Elf_Data *relocations =
		elf_getdata(elf_section_named(elf, ".rela.plt", &header), NULL);
	Elf_Data *symbols =
		elf_getdata(elf_section_of_type(elf, SHT_DYNSYM, &names), NULL);
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		const char *name;

		if (!gelf_getsym(symbols, GELF_R_SYM(relocation.r_info),
				 &symbol))
			continue;
		name = elf_strptr(elf, names.sh_link, symbol.st_name);
		if (name)
			symtab_add(slots, name, relocation.r_offset, 1, 0);
	}
	symtab_sort(slots);
}

/* Linkers lay the stubs out variously, but each has one "jmp *slot(%rip)". */
static void read_x86_plt(struct symtab *table, const struct image *image,
			 const struct symtab *slots, const char *section)
{
	static const uint8_t jump[] = { 0xff, 0x25 };
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(
		elf_section_named(image->code.elf, section, &header), NULL);

	if (!data || !data->d_buf)
		return;
	for (size_t at = 0; at + PLT_ENTRY_SIZE <= data->d_size;
	     at += PLT_ENTRY_SIZE) {
		const uint8_t *stub = (const uint8_t *)data->d_buf + at;
		uint64_t address = header.sh_addr + at;
		const struct symbol *slot;
		uint32_t distance;
		const uint8_t *end;
		char *name;

		end = memmem(stub, PLT_ENTRY_SIZE - sizeof(distance), jump,
			     sizeof(jump));
		if (!end)
			continue;
		memcpy(&distance, end + sizeof(jump), sizeof(distance));
		end += sizeof(jump) + sizeof(distance);
		slot = symtab_lookup(slots, address + (end - stub) +
						    (int32_t)le32toh(distance));
		if (!slot)
			continue;
		name = xasprintf("%s@plt", symbol_name(slots, slot));
		add_at(table, image, 0, address, PLT_ENTRY_SIZE, name,
		       SYMBOL_RANK_SIZED);
		free(name);
	}
}

static void read_plt(struct symtab *table, const struct image *image)
{
	struct symtab slots = {};
	GElf_Ehdr file;

	if (!gelf_getehdr(image->code.elf, &file) ||
	    file.e_machine != EM_X86_64)
		return;
	read_plt_slots(&slots, image->code.elf);
	read_x86_plt(table, image, &slots, ".plt");
	read_x86_plt(table, image, &slots, ".plt.sec");
	symtab_free(&slots);
}

void symtab_read_image(struct symtab *table, const struct image *image)
{
	if (!read_symbols(table, image, image->debug.elf, SHT_SYMTAB) &&
	    !read_symbols(table, image, image->code.elf, SHT_SYMTAB)) {
		read_symbols(table, image, image->code.elf, SHT_DYNSYM);
		read_mini_debug_info(table, image);
	}
	read_plt(table, image);
	symtab_sort(table);
}
