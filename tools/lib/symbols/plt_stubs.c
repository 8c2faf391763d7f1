// SPDX-License-Identifier: GPL-2.0
/* A stub jumps through a slot, and the slot's relocation says to what. */
#include "lib/base/util.h"
#include "lib/symbols/dwarf_cursor.h"
#include "lib/symbols/elf_symbols.h"

#define SECTION_LIMIT (64 << 20)
#define SUFFIX "@plt"

#define X86_ENDBR 0xfa1e0ff3
#define X86_ENDBR_MASK 0xfeffffff
#define X86_BND 0xf2
#define X86_JUMP_ABSOLUTE 0x25ff /* on x86-64, from the next instruction */
#define X86_JUMP_FROM_EBX 0xa3ff
#define X86_PUSH 0x68

#define ARM64_BTI_C 0xd503245f
#define ARM64_ADRP_X16 0x90000010
#define ARM64_ADRP_MASK 0x9f00001f
#define ARM64_LDR_X17 0xf9400211
#define ARM64_LDR_MASK 0xffc003ff
#define ARM64_BR_X17 0xd61f0220

struct stub {
	uint64_t slot;
	uint64_t address;
	uint32_t size;
};

struct stubs {
	const struct image *image;
	unsigned int machine;
	uint64_t got; /* what %ebx holds */
	struct stub *list; /* by slot */
	size_t count;
};

/* These two fill in @stub if one starts at @code, which is at its address. */
static bool decode_x86(const struct stubs *stubs, struct cursor code,
		       struct stub *stub)
{
	const uint8_t *start = code.at;
	bool is_marked = (cursor_unsigned(&code, 4) & X86_ENDBR_MASK) ==
			 X86_ENDBR;
	unsigned int opcode;

	if (!is_marked)
		code.at = start;
	if (code.at < code.end && *code.at == X86_BND)
		code.at++;
	opcode = cursor_unsigned(&code, 2);
	stub->slot = cursor_signed(&code, 4);
	if (stubs->machine == EM_X86_64)
		stub->slot += stub->address + (code.at - start);
	else if (opcode == X86_JUMP_FROM_EBX)
		stub->slot = (uint32_t)(stub->slot + stubs->got);
	stub->size = is_marked || cursor_unsigned(&code, 1) == X86_PUSH ? 16 :
									  8;
	return !code.overrun &&
	       (opcode == X86_JUMP_ABSOLUTE ||
		(opcode == X86_JUMP_FROM_EBX && stubs->machine == EM_386));
}

static bool decode_arm64(struct cursor code, struct stub *stub)
{
	const uint8_t *start = code.at;
	uint32_t adrp = cursor_unsigned(&code, 4), load;
	uint64_t page = stub->address;

	if (adrp == ARM64_BTI_C) {
		adrp = cursor_unsigned(&code, 4);
		page += 4;
	}
	load = cursor_unsigned(&code, 4);
	if ((adrp & ARM64_ADRP_MASK) != ARM64_ADRP_X16 ||
	    (load & ARM64_LDR_MASK) != ARM64_LDR_X17)
		return false;
	page = (page >> 12) +
	       sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
	stub->slot = (page << 12) + (uint64_t)(load >> 10 & 0xfff) * 8;
	while (!code.overrun && code.at - start < 24)
		if (cursor_unsigned(&code, 4) == ARM64_BR_X17)
			break;
	stub->size = code.at - start;
	return true;
}

static void find_stubs(struct stubs *stubs, const char *name)
{
	bool is_arm64 = stubs->machine == EM_AARCH64;
	GElf_Shdr header;
	Elf_Scn *section =
		elf_section_named(stubs->image->code.elf, name, &header);
	const Elf_Data *data;

	if (!section || header.sh_size > SECTION_LIMIT)
		return;
	data = elf_rawdata(section, NULL);
	for (size_t at = 0; data && data->d_buf && at < data->d_size;) {
		const uint8_t *bytes = data->d_buf;
		struct cursor code = { bytes + at,
				       .end = bytes + data->d_size };
		struct stub stub = { .address = header.sh_addr + at };

		if (is_arm64 ? decode_arm64(code, &stub) :
			       decode_x86(stubs, code, &stub)) {
			*ARRAY_APPEND(stubs->list, stubs->count) = stub;
			at += stub.size;
		} else {
			at += is_arm64 ? 4 : 8;
		}
	}
}

static int compare_slots(const void *left, const void *right)
{
	const struct stub *a = left, *b = right;

	return COMPARE(a->slot, b->slot);
}

static const struct stub *find_stub(const struct stubs *stubs, uint64_t slot)
{
	const struct stub key = { .slot = slot };

	/* Nearly all relocations are of other data. */
	if (slot < stubs->list[0].slot ||
	    slot > stubs->list[stubs->count - 1].slot)
		return NULL;
	return bsearch(&key, stubs->list, stubs->count, sizeof(key),
		       compare_slots);
}

/* i386 keeps the addend in the slot. */
static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static const char *name_at(const struct symtab *named, uint64_t start)
{
	const struct symbol *symbol = symtab_lookup(named, start);

	return symbol && symbol->start == start ? symbol_name(named, symbol) :
						  NULL;
}

static const char *ifunc_name(const struct stubs *stubs,
			      const GElf_Rela *relocation,
			      const struct symtab *named)
{
	uint64_t resolver = relocation->r_addend;
	const Elf_Data *slot;

	if (stubs->machine == EM_386) {
		slot = elf_loaded_data(stubs->image->code.elf,
				       relocation->r_offset, 4, ELF_T_WORD);
		if (slot && slot->d_size == 4)
			resolver = *(const uint32_t *)slot->d_buf;
	}
	if (!image_offset_of(stubs->image, 0, resolver, &resolver))
		return NULL;
	return name_at(named, resolver);
}

static const char *imported_name(Elf *elf, const GElf_Shdr *relocations,
				 const GElf_Rela *relocation)
{
	Elf_Scn *section = elf_getscn(elf, relocations->sh_link);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM ||
	    !gelf_getsym(elf_getdata(section, NULL),
			 GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(elf, header.sh_link, symbol.st_name);
}

static void name_stubs(struct symtab *table, const struct stubs *stubs,
		       const char *section_name, const struct symtab *named)
{
	Elf *elf = stubs->image->code.elf;
	GElf_Shdr header;
	Elf_Scn *section = elf_section_named(elf, section_name, &header);
	char name[SYMBOL_NAME_LIMIT + sizeof(SUFFIX)];
	GElf_Rela relocation;
	Elf_Data *data;

	if (!section || header.sh_size > SECTION_LIMIT)
		return;
	data = elf_getdata(section, NULL);
	for (int i = 0; data && get_relocation(data, i, &relocation); i++) {
		const struct stub *stub = find_stub(stubs, relocation.r_offset);
		const char *target;
		uint64_t start;

		if (!stub ||
		    !image_offset_of(stubs->image, 0, stub->address, &start) ||
		    name_at(named, start))
			continue;
		target = GELF_R_SYM(relocation.r_info) ?
				 imported_name(elf, &header, &relocation) :
				 ifunc_name(stubs, &relocation, named);
		if (!target || !*target)
			continue;
		memcpy(mempcpy(name, target,
			       strnlen(target, SYMBOL_NAME_LIMIT)),
		       SUFFIX, sizeof(SUFFIX));
		symtab_add(table, name, start, stub->size, SYMBOL_RANK_SIZED);
	}
}

void read_plt_stubs(struct symtab *table, const struct image *image,
		    const struct symtab *named)
{
	static const char *const code[] = { ".plt", ".plt.sec", ".plt.got",
					    ".iplt" };
	static const char *const relocations[] = { ".rela.plt", ".rela.dyn",
						   ".rel.plt", ".rel.dyn" };
	struct stubs stubs = { .image = image };
	Elf *elf = image->code.elf;
	GElf_Shdr header;
	GElf_Ehdr file;

	if (!gelf_getehdr(elf, &file) || file.e_type == ET_REL ||
	    (file.e_machine != EM_X86_64 && file.e_machine != EM_386 &&
	     file.e_machine != EM_AARCH64))
		return;
	stubs.machine = file.e_machine;
	if (elf_section_named(elf, ".got.plt", &header) ||
	    elf_section_named(elf, ".got", &header))
		stubs.got = header.sh_addr;
	for (size_t i = 0; i < ARRAY_SIZE(code); i++)
		find_stubs(&stubs, code[i]);
	if (!stubs.count)
		return;
	qsort(stubs.list, stubs.count, sizeof(*stubs.list), compare_slots);
	for (size_t i = 0; i < ARRAY_SIZE(relocations); i++)
		name_stubs(table, &stubs, relocations[i], named);
	free(stubs.list);
}
