// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "lib/base/util.h"
#include "lib/symbols/elf_symbols.h"

#define PLT_ENTRY_SIZE 16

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
		if (image_offset_of(image, 0, address, &address))
			symtab_add(table, name, address, PLT_ENTRY_SIZE,
				   SYMBOL_RANK_SIZED);
		free(name);
	}
}

void read_plt_stubs(struct symtab *table, const struct image *image)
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
