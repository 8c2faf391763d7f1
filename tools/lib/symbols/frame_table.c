// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <endian.h>
#include <sys/param.h>

#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/frame_table.h"

/* A CIE is parsed with each FDE, and real ones have some 30 bytes. */
#define MAX_CIE_SIZE 256
#define ENCODING_FORMAT 0x0f

/* @address is that of the pointer itself. */
static uint64_t read_pointer(struct cursor *cursor, uint8_t encoding,
			     uint64_t address, unsigned int address_size)
{
	uint8_t format = encoding & ENCODING_FORMAT,
		width = format & ~DW_EH_PE_signed;
	uint64_t value = 0;

	if (width == DW_EH_PE_udata4)
		value = cursor_unsigned(cursor, 4);
	else if (width == DW_EH_PE_udata8)
		value = cursor_unsigned(cursor, 8);
	else if (width == DW_EH_PE_absptr)
		value = cursor_unsigned(cursor, address_size == 4 ? 4 : 8);
	else
		cursor->overrun = true;
	if (format == DW_EH_PE_sdata4)
		value = sign_extend(value, 32);

	if (encoding - format == DW_EH_PE_pcrel)
		value += address;
	else if (encoding != format)
		cursor->overrun = true;
	return address_size == 4 ? (uint32_t)value : value;
}

/* As dwarf_next_cfi(), but it looks at no more than @limit bytes. */
static int read_entry(const struct frame_table *table, uint64_t offset,
		      size_t limit, Dwarf_Off *next, Dwarf_CFI_Entry *entry)
{
	const struct frame_layout *layout = &table->layout;
	const unsigned char ident[EI_NIDENT] = {
		[EI_CLASS] = layout->address_size == 4 ? ELFCLASS32 :
							 ELFCLASS64,
		[EI_DATA] = ELFDATA2LSB,
	};
	Elf_Data data = { .d_buf = (void *)table->bytes,
			  .d_size = layout->size };

	if (offset >= layout->size)
		return 1;
	if (layout->size - offset > limit)
		data.d_size = offset + limit;
	return dwarf_next_cfi(ident, &data, layout->section == EH_FRAME, offset,
			      next, entry);
}

/* False if it holds something whose meaning we do not know. */
static bool read_augmentation(const struct frame_table *table,
			      const Dwarf_CIE *cie, uint8_t *encoding,
			      bool *signal_frame)
{
	struct cursor data = { .at = cie->augmentation_data };

	*encoding = DW_EH_PE_absptr;
	*signal_frame = false;
	if (*cie->augmentation != 'z')
		return !*cie->augmentation;
	if (!data.at || cie->initial_instructions < data.at ||
	    cie->initial_instructions > cie->initial_instructions_end)
		return false;
	data.end = cie->initial_instructions;
	for (const char *letter = cie->augmentation + 1; *letter; letter++) {
		if (*letter == 'R')
			*encoding = cursor_unsigned(&data, 1);
		else if (*letter == 'S')
			*signal_frame = true;
		else if (*letter == 'L')
			cursor_skip(&data, 1);
		else if (*letter == 'P')
			read_pointer(&data,
				     cursor_unsigned(&data, 1) &
					     ENCODING_FORMAT,
				     0, table->layout.address_size);
		else if (*letter != 'B' &&
			 *letter != 'G') /* arm64's keys and tags */
			return false;
	}
	return !data.overrun;
}

static bool read_cie(const struct frame_table *table, uint64_t offset,
		     struct fde *fde)
{
	Dwarf_CFI_Entry entry;
	const Dwarf_CIE *cie = &entry.cie;
	Dwarf_Off next;

	fde->cie = 0;
	if (read_entry(table, offset, MAX_CIE_SIZE, &next, &entry) ||
	    !dwarf_cfi_cie_p(&entry) ||
	    !read_augmentation(table, cie, &fde->encoding, &fde->signal_frame))
		return false;
	fde->initial_program =
		(struct cursor){ .at = cie->initial_instructions,
				 .end = cie->initial_instructions_end };
	fde->code_factor = cie->code_alignment_factor;
	fde->data_factor = cie->data_alignment_factor;
	fde->return_column = cie->return_address_register;
	fde->has_augmentation = *cie->augmentation == 'z';
	fde->cie = offset + 1;
	return true;
}

/* @fde is zeroed, or another of @table, whose CIE is mostly the same. */
static bool read_fde(const struct frame_table *table, const Dwarf_FDE *raw,
		     struct fde *fde)
{
	const struct frame_layout *layout = &table->layout;
	struct cursor body = { .at = raw->start, .end = raw->end };

	if ((!fde->cie || fde->cie - 1 != raw->CIE_pointer) &&
	    !read_cie(table, raw->CIE_pointer, fde))
		return false;
	fde->start = read_pointer(&body, fde->encoding,
				  layout->address + (body.at - table->bytes),
				  layout->address_size);
	fde->size = read_pointer(&body, fde->encoding & ENCODING_FORMAT, 0,
				 layout->address_size);
	if (fde->has_augmentation)
		cursor_skip(&body, cursor_uleb(&body));
	fde->program = body;
	return !body.overrun;
}

static int32_t from_le32(int32_t value)
{
	return (int32_t)le32toh(value);
}

bool frame_table_at(const struct frame_table *table, const struct fde_key *key,
		    uint64_t address, struct fde *fde)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	return !read_entry(table,
			   table->layout.entry_base + from_le32(key->entry),
			   SIZE_MAX, &next, &entry) &&
	       !dwarf_cfi_cie_p(&entry) && read_fde(table, &entry.fde, fde) &&
	       address - fde->start < fde->size;
}

bool frame_table_find(const struct frame_table *table, uint64_t address,
		      struct fde *fde)
{
	const struct frame_layout *layout = &table->layout;
	int64_t wanted = (int64_t)(address - layout->start_base);
	const struct fde_key *key = table->keys;

	if (!layout->nr_keys)
		return false;
	for (uint32_t nr = layout->nr_keys; nr > 1; nr -= nr / 2)
		if (from_le32(key[nr / 2].start) <= wanted)
			key += nr / 2;
	fde->cie = 0;
	return frame_table_at(table, key, address, fde);
}

static void make_keys(struct frame_table *table)
{
	struct frame_layout *layout = &table->layout;
	struct sort_key *found = NULL;
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;
	struct fde fde = {};
	size_t nr = 0;

	/* An FDE at 0 is that of a function which the linker dropped. */
	for (Dwarf_Off at = 0; !read_entry(table, at, SIZE_MAX, &next, &entry);
	     at = next)
		if (!dwarf_cfi_cie_p(&entry) &&
		    read_fde(table, &entry.fde, &fde) && fde.start && fde.size)
			*ARRAY_APPEND(found, nr) =
				(struct sort_key){ .minor = fde.start,
						   .id = at };
	if (!nr)
		return;

	sort_keys(found, nr);
	table->keys = table->own_keys = xcalloc(nr, sizeof(*table->keys));
	layout->start_base = found[0].minor;
	for (size_t i = 0;
	     i < nr && found[i].minor - found[0].minor <= INT32_MAX; i++)
		table->own_keys[layout->nr_keys++] = (struct fde_key){
			(int32_t)htole32(found[i].minor - found[0].minor),
			(int32_t)htole32(found[i].id),
		};
	free(found);
}

static bool take_bytes(struct frame_table *table, const Elf_Data *data,
		       uint64_t address)
{
	if (!data || !data->d_buf)
		return false;
	table->bytes = data->d_buf;
	table->layout.size = data->d_size;
	table->layout.address = address;
	return true;
}

static bool take_section(struct frame_table *table, Elf *elf, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_section_named(elf, name, &header);
	GElf_Chdr packed;

	if (!section || header.sh_size > FRAME_TABLE_LIMIT)
		return false;
	if (header.sh_flags & SHF_COMPRESSED &&
	    (!gelf_getchdr(section, &packed) ||
	     packed.ch_size > FRAME_TABLE_LIMIT ||
	     elf_compress(section, 0, 0) < 0))
		return false;
	return take_bytes(table, elf_getdata(section, NULL), header.sh_addr);
}

/* Without section headers, all that is known is where the table starts. */
static bool take_rest_of_segment(struct frame_table *table, Elf *elf,
				 uint64_t address)
{
	return take_bytes(table,
			  elf_loaded_data(elf, address, FRAME_TABLE_LIMIT,
					  ELF_T_BYTE),
			  address);
}

/* Takes the linker's keys, which saves reading and sorting every FDE. */
static void take_eh_frame_hdr(struct frame_table *table, Elf *elf,
			      const GElf_Phdr *segment)
{
	static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
					 DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	Elf_Data *data = elf_getdata_rawchunk(
		elf, (int64_t)segment->p_offset,
		MIN(segment->p_filesz, FRAME_TABLE_LIMIT), ELF_T_BYTE);
	struct frame_layout *layout = &table->layout;
	struct cursor header = {};
	uint64_t address, nr;

	if (!data || data->d_size < sizeof(usual) ||
	    (uintptr_t)data->d_buf % 4 ||
	    memcmp(data->d_buf, usual, sizeof(usual)) != 0)
		return;
	header.at = (const uint8_t *)data->d_buf + sizeof(usual);
	header.end = (const uint8_t *)data->d_buf + data->d_size;
	address = segment->p_vaddr + sizeof(usual) + cursor_signed(&header, 4);
	nr = cursor_unsigned(&header, 4);
	if (nr > (header.end - header.at) / sizeof(struct fde_key) ||
	    (!table->bytes && !take_rest_of_segment(table, elf, address)))
		return;
	table->keys = (const struct fde_key *)header.at;
	layout->nr_keys = nr;
	layout->start_base = segment->p_vaddr;
	layout->entry_base = segment->p_vaddr - layout->address;
}

bool frame_table_read(struct frame_table *table, Elf *elf,
		      enum frame_section section)
{
	GElf_Phdr segment;
	GElf_Ehdr header;

	*table = (struct frame_table){};
	if (!gelf_getehdr(elf, &header) || header.e_type == ET_REL ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return false;
	table->layout.section = section;
	table->layout.address_size =
		header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	take_section(table, elf,
		     section == EH_FRAME ? ".eh_frame" : ".debug_frame");
	for (int i = 0; section == EH_FRAME && gelf_getphdr(elf, i, &segment);
	     i++) {
		if (segment.p_type == PT_GNU_EH_FRAME) {
			take_eh_frame_hdr(table, elf, &segment);
			break;
		}
	}
	if (!table->layout.nr_keys)
		make_keys(table);
	if (!table->layout.nr_keys)
		*table = (struct frame_table){};
	return table->layout.nr_keys;
}

void frame_table_free(struct frame_table *table)
{
	free(table->own_keys);
	*table = (struct frame_table){};
}
