// SPDX-License-Identifier: GPL-2.0
/* Go's runtime needs the names of its functions, so stripping leaves them. */
#include "lib/base/util.h"
#include "lib/symbols/dwarf_cursor.h"
#include "lib/symbols/elf_symbols.h"

#define TABLE_LIMIT (256 << 20)

#define MAGIC_1_2 0xfffffffb
#define MAGIC_1_16 0xfffffffa
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/*
 * At @keys there is a pair for each function: its start, and the offset of its
 * record.  One more start ends the last.  A record repeats the start, and then
 * has the offset of the name.
 */
struct go_functions {
	struct cursor all;
	uint64_t count, keys, records, names;
	unsigned int width; /* of a start */
	uint64_t text; /* what the starts count from */
};

static uint64_t number_at(const struct go_functions *go, uint64_t offset,
			  unsigned int size)
{
	struct cursor cursor = go->all;

	cursor_skip(&cursor, offset);
	return cursor_unsigned(&cursor, size);
}

static uint64_t key_word(const struct go_functions *go, uint64_t index)
{
	return number_at(go, go->keys + index * go->width, go->width);
}

/* The header's word is 0 if the loader fills it in, or if Go no longer does. */
static uint64_t find_text(const struct go_functions *go, Elf *elf,
			  uint64_t word_address)
{
	uint64_t size = key_word(go, 2 * go->count);
	GElf_Rela relocation;
	GElf_Shdr header;
	Elf_Data *data =
		elf_getdata(elf_section_named(elf, ".rela.dyn", &header), NULL);

	for (int i = 0; gelf_getrela(data, i, &relocation); i++)
		if (relocation.r_offset == word_address)
			return relocation.r_addend;
	/* With no room for other code, Go's starts where the section does. */
	if (elf_section_named(elf, ".text", &header) &&
	    header.sh_size - size < 16)
		return header.sh_addr;
	return 0;
}

/* @go->all is at @address.  False if no table starts there. */
static bool read_header(struct go_functions *go, Elf *elf, uint64_t address)
{
	uint64_t magic = number_at(go, 0, 6), words[8];
	uint64_t size = go->all.end - go->all.at;
	unsigned int word = number_at(go, 7, 1);

	if (magic >> 4 != MAGIC_1_18 >> 4 || (word != 4 && word != 8))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = number_at(go, 8 + i * word, word);
	*go = (struct go_functions){ go->all, words[0], .width = word };
	if (magic == MAGIC_1_2) {
		go->keys = 8 + word;
	} else if (magic == MAGIC_1_16) {
		go->names = words[2];
		go->keys = go->records = words[6];
	} else if (magic == MAGIC_1_18 || magic == MAGIC_1_20) {
		go->names = words[3];
		go->keys = go->records = words[7];
		go->width = 4;
	} else {
		return false;
	}
	if (!go->count || go->keys > size || go->names > size ||
	    go->count > (size - go->keys) / go->width / 2)
		return false;
	if (magic > MAGIC_1_20)
		return true;
	go->text = words[2] ?: find_text(go, elf, address + 8 + 2ULL * word);
	return go->text;
}

static void add_functions(struct symtab *table, const struct image *image,
			  const struct go_functions *go)
{
	uint64_t size = go->all.end - go->all.at;

	for (uint64_t i = 0; i < go->count; i++) {
		uint64_t start = key_word(go, 2 * i), offset;
		uint64_t end = key_word(go, 2 * i + 2);
		uint64_t record = go->records + key_word(go, 2 * i + 1);
		uint64_t name =
			go->names + number_at(go, record + go->width, 4);

		if (end < start || number_at(go, record, go->width) != start ||
		    name >= size || !memchr(go->all.at + name, 0, size - name))
			return;
		if (image_offset_of(image, 0, go->text + start, &offset))
			symtab_add(table, (const char *)go->all.at + name,
				   offset, end - start, SYMBOL_RANK_SIZED);
	}
}

void read_go_symbols(struct symtab *table, const struct image *image)
{
	Elf *elf = image->code.elf;
	size_t known = table->nr_symbols;
	GElf_Shdr header;
	Elf_Scn *section = elf_section_named(elf, ".gopclntab", &header) ?:
				   elf_section_named(elf,
						     ".data.rel.ro.gopclntab",
						     &header);
	const Elf_Data *data;

	/* A C linker puts the table of a PIE among the other data. */
	if (!section && elf_section_named(elf, ".go.buildinfo", &header))
		section = elf_section_named(elf, ".data.rel.ro", &header);
	if (!section || header.sh_size > TABLE_LIMIT)
		return;
	data = elf_rawdata(section, NULL);
	if (!data || !data->d_buf)
		return;
	for (size_t at = 0; at < data->d_size && table->nr_symbols == known;
	     at += 4) {
		const uint8_t *bytes = data->d_buf;
		struct go_functions go = { .all.at = bytes + at,
					   .all.end = bytes + data->d_size };

		if (read_header(&go, elf, header.sh_addr + at))
			add_functions(table, image, &go);
	}
}
