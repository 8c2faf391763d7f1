// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a program costly to read, in place.  It still runs.
 *
 *	swell symbols COUNT FILE	adds functions, at its entry point
 *	swell sections COUNT FILE	adds empty sections, up to that many
 *	swell packed-names BYTES FILE	pads .strtab with zeros and compresses it
 */
#include <err.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME "a_function_called_aaaaaaaa"
#define LONGEST_MATCH 258

static FILE *file;
static ElfW(Ehdr) header;
static ElfW(Shdr) sections[100], *symbols, *names;

static void get(void *to, size_t size, off_t from)
{
	if (pread(fileno(file), to, size, from) != (ssize_t)size)
		errx(1, "the file is cut short");
}

static void put(const void *from, size_t size)
{
	fwrite_unlocked(from, size, 1, file);
}

static off_t go_to_end(void)
{
	fseeko(file, 0, SEEK_END);
	fseeko(file, -ftello(file) & 7, SEEK_END);
	return ftello(file);
}

static unsigned char *contents(const ElfW(Shdr) * section)
{
	unsigned char *bytes = malloc(section->sh_size);

	if (!bytes)
		errx(1, "out of memory");
	get(bytes, section->sh_size, section->sh_offset);
	return bytes;
}

static void move_to_end(ElfW(Shdr) * section)
{
	unsigned char *bytes = contents(section);

	section->sh_offset = go_to_end();
	put(bytes, section->sh_size);
	free(bytes);
}

static void add_symbols(size_t count)
{
	ElfW(Sym) symbol = { .st_name = names->sh_size,
			     .st_info = ELF32_ST_INFO(STB_GLOBAL, STT_FUNC),
			     .st_shndx = SHN_ABS,
			     .st_size = 1 };
	char name[] = NAME;

	move_to_end(symbols);
	for (size_t i = 0; i < count; i++, symbol.st_name += sizeof(name)) {
		symbol.st_value = header.e_entry + 8 + i % 16;
		put(&symbol, sizeof(symbol));
	}
	symbols->sh_size += count * sizeof(symbol);
	move_to_end(names);
	for (size_t i = 0; i < count; i++) {
		for (char *last = &name[sizeof(name) - 2]; ++*last > 'z';)
			*last-- = 'a';
		put(name, sizeof(name));
	}
	names->sh_size += count * sizeof(name);
}

static void add_sections(size_t count)
{
	off_t end = go_to_end();

	sections[0].sh_size = count;
	put(sections, header.e_shnum * sizeof(*sections));
	if (ftruncate(fileno(file), end + count * sizeof(*sections)))
		err(1, "ftruncate");
	header.e_shoff = end;
	header.e_shnum = 0;
}

/* Highest bit first, as Huffman codes are.  A @length of 0 ends the byte. */
static void put_code(unsigned int code, int length)
{
	static unsigned int byte, used;

	for (length = length ?: (int)(-used % 8); length--;) {
		byte |= (code >> length & 1) << used;
		if (++used == 8) {
			putc_unlocked(byte, file);
			byte = used = 0;
		}
	}
}

/* One block of deflate's fixed codes, since a guest's programs have no zlib. */
static void pack_names(size_t padding)
{
	ElfW(Chdr) packed = { .ch_type = ELFCOMPRESS_ZLIB, .ch_addralign = 1 };
	size_t matches = padding / LONGEST_MATCH;
	unsigned char *bytes = contents(names);
	uint64_t low = 1, high = 0;

	packed.ch_size = names->sh_size + matches * LONGEST_MATCH;
	names->sh_offset = go_to_end();
	put(&packed, sizeof(packed));
	put("\x78\x01", 2);
	put_code(6, 3);
	for (size_t i = 0; i < names->sh_size; i++) {
		put_code(0x30 + (bytes[i] & 0x7f), 8);
		low += bytes[i] & 0x7f;
		high += low;
	}
	for (size_t i = 0; i < matches; i++)
		put_code(0xc5 << 5, 8 + 5);
	put_code(0, 7);
	put_code(0, 0);
	high += low * matches * LONGEST_MATCH;
	put(&(uint32_t){ htobe32(high % 65521 << 16 | low % 65521) }, 4);
	names->sh_size = ftello(file) - names->sh_offset;
	names->sh_flags |= SHF_COMPRESSED;
	names->sh_addralign = 8;
	free(bytes);
}

int main(int argc, char **argv)
{
	size_t count;

	if (argc != 4)
		errx(2, "bad usage");
	count = strtoul(argv[2], NULL, 10);
	file = fopen(argv[3], "r+");
	if (!file)
		err(1, "%s", argv[3]);
	get(&header, sizeof(header), 0);
	if (header.e_shnum > sizeof(sections) / sizeof(*sections))
		errx(1, "too many sections");
	get(sections, header.e_shnum * sizeof(*sections), header.e_shoff);
	for (int i = 0; i < header.e_shnum; i++)
		if (sections[i].sh_type == SHT_SYMTAB)
			symbols = &sections[i];
	if (!symbols)
		errx(1, "%s is stripped", argv[3]);
	names = &sections[symbols->sh_link];

	if (!strcmp(argv[1], "symbols"))
		add_symbols(count);
	else if (!strcmp(argv[1], "sections"))
		add_sections(count);
	else if (!strcmp(argv[1], "packed-names"))
		pack_names(count);
	else
		errx(2, "bad usage");

	fseeko(file, header.e_shoff, SEEK_SET);
	put(sections, header.e_shnum * sizeof(*sections));
	fseeko(file, 0, SEEK_SET);
	put(&header, sizeof(header));
	if (ferror(file) || fclose(file))
		err(1, "%s", argv[3]);
	return 0;
}
