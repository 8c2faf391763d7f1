// SPDX-License-Identifier: GPL-2.0
/* The functions in an ELF symbol table. */
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/symbols/elf_symbols.h"

/* Symbols and names of more bytes than this are searched, and not kept. */
#define WHOLE_TABLE_LIMIT (24 << 20)
#define CHUNK_SYMBOLS 2048

struct candidate {
	uint64_t start;
	GElf_Sym symbol;
};

struct reader {
	struct symtab *table;
	const struct image *image;
	const struct elf_file *file;
	GElf_Ehdr header;
	GElf_Shdr symbols, names;

	/* For a search: the last symbol before each offset, after the one before. */
	struct offsets wanted;
	struct candidate *nearest;
	size_t last_gap;
};

/* Among aliases: "malloc" before "__libc_malloc" before "__GI___libc_malloc". */
static uint32_t rank_symbol(const GElf_Sym *symbol, const char *name)
{
	int binding = GELF_ST_BIND(symbol->st_info);
	unsigned int underscores = 0;

	while (underscores < 3 && name[underscores] == '_')
		underscores++;
	return (symbol->st_size ? SYMBOL_RANK_SIZED : 0) |
	       (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC) << 5 |
	       (GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE) << 4 |
	       (binding != STB_LOCAL) << 3 | (3 - underscores) << 1 |
	       (binding != STB_WEAK);
}

/* Where it starts, if it is a function or an assembler's label in the code. */
static bool place_symbol(const struct reader *reader, GElf_Sym *symbol,
			 uint64_t *start)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (symbol->st_shndx == SHN_UNDEF ||
	    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
		return false;
	if (reader->header.e_machine == EM_ARM)
		symbol->st_value &= ~1ULL; /* the mark of Thumb code */
	return image_offset_of(reader->image, symbol->st_shndx,
			       symbol->st_value, start);
}

/*
 * With no size it runs to the next symbol, which is safe to say only in a table
 * that has them all.
 */
static uint64_t size_of(const struct reader *reader, const GElf_Sym *symbol)
{
	GElf_Shdr home;

	if (symbol->st_size || reader->symbols.sh_type != SHT_SYMTAB)
		return symbol->st_size;
	if (!gelf_getshdr(elf_getscn(reader->file->elf, symbol->st_shndx),
			  &home) ||
	    !section_is_code(&home) ||
	    symbol->st_value - home.sh_addr >= home.sh_size)
		return 0;
	return home.sh_addr + home.sh_size - symbol->st_value;
}

static bool is_local_label(const GElf_Sym *symbol, const char *name)
{
	return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE &&
	       (name[0] == '$' || name[0] == '.');
}

static void add_symbol(const struct reader *reader, const GElf_Sym *symbol,
		       uint64_t start, const char *name)
{
	char *unversioned = NULL;

	if (!name || is_local_label(symbol, name))
		return;
	if (strchr(name, '@')) {
		unversioned = xstrndup(name, strcspn(name, "@"));
		name = unversioned;
	}
	symtab_add(reader->table, name, start, size_of(reader, symbol),
		   rank_symbol(symbol, name));
	free(unversioned);
}

static bool ends_with_nul(const Elf_Data *names)
{
	return names && names->d_buf && names->d_size &&
	       !((char *)names->d_buf)[names->d_size - 1];
}

/* Gives the table all the names at once, without their versions; or is NULL. */
static const char *add_names(const struct reader *reader, size_t *size)
{
	const Elf_Data *data = NULL;
	char *names = NULL;

	if (reader->names.sh_type == SHT_STRTAB &&
	    !(reader->names.sh_flags & SHF_COMPRESSED))
		data = elf_getdata(elf_getscn(reader->file->elf,
					      reader->symbols.sh_link),
				   NULL);
	if (ends_with_nul(data))
		names = symtab_add_names(reader->table, data->d_buf,
					 data->d_size);
	if (!names)
		return NULL;
	*size = data->d_size;
	for (char *at = names; (at = memchr(at, '@', names + *size - at));)
		*at = '\0';
	return names;
}

static bool read_whole(const struct reader *reader, Elf_Scn *section)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t size = 0;
	const char *names = add_names(reader, &size);
	GElf_Sym symbol;
	uint64_t start;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		if (!place_symbol(reader, &symbol, &start))
			continue;
		if (!names)
			add_symbol(reader, &symbol, start,
				   elf_strptr(reader->file->elf,
					      reader->symbols.sh_link,
					      symbol.st_name));
		else if (symbol.st_name < size &&
			 !is_local_label(&symbol, names + symbol.st_name))
			symtab_add_named(reader->table, names + symbol.st_name,
					 start, size_of(reader, &symbol),
					 rank_symbol(&symbol,
						     names + symbol.st_name));
	}
	return data;
}

static void add_from_file(const struct reader *reader, const GElf_Sym *symbol,
			  uint64_t start)
{
	char name[SYMBOL_NAME_LIMIT];
	ssize_t got;

	if (symbol->st_name >= reader->names.sh_size)
		return;
	got = pread(reader->file->fd, name,
		    MIN(sizeof(name) - 1,
			reader->names.sh_size - symbol->st_name),
		    reader->names.sh_offset + symbol->st_name);
	name[MAX(got, 0)] = '\0';
	add_symbol(reader, symbol, start, name);
}

/* The nearest symbol may run on to an offset, or end another that would. */
static void consider(struct reader *reader, GElf_Sym *symbol)
{
	const uint64_t *offsets = reader->wanted.values;
	size_t gap = reader->last_gap;
	struct candidate *nearest;
	uint64_t start;

	if (!place_symbol(reader, symbol, &start) ||
	    start > offsets[reader->wanted.count - 1])
		return;
	if (offsets[gap] < start || (gap && offsets[gap - 1] >= start))
		reader->last_gap = gap = offsets_below(reader->wanted, start);
	nearest = &reader->nearest[gap];
	if (offsets[gap] - start < symbol->st_size)
		add_from_file(reader, symbol, start);
	else if (start >= nearest->start)
		*nearest = (struct candidate){ start, *symbol };
}

static void widen(GElf_Sym *wide, const Elf32_Sym *narrow)
{
	*wide = (GElf_Sym){ .st_name = narrow->st_name,
			    .st_info = narrow->st_info,
			    .st_shndx = narrow->st_shndx,
			    .st_value = narrow->st_value,
			    .st_size = narrow->st_size };
}

/* libelf would keep all that it read, so this reads the file itself. */
static void search(struct reader *reader)
{
	Elf *elf = reader->file->elf;
	size_t unit = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
	union {
		Elf32_Sym narrow[CHUNK_SYMBOLS];
		Elf64_Sym wide[CHUNK_SYMBOLS];
	} chunk;
	Elf_Data data = { &chunk, ELF_T_SYM, .d_version = EV_CURRENT };
	GElf_Sym symbol;

	reader->table->partial = true;
	reader->nearest =
		xcalloc(reader->wanted.count, sizeof(*reader->nearest));
	for (uint64_t at = 0; at < reader->symbols.sh_size; at += data.d_size) {
		data.d_size =
			MIN(CHUNK_SYMBOLS * unit, reader->symbols.sh_size - at);
		if (pread(reader->file->fd, &chunk, data.d_size,
			  reader->symbols.sh_offset + at) !=
			    (ssize_t)data.d_size ||
		    !gelf_xlatetom(elf, &data, &data,
				   reader->header.e_ident[EI_DATA])) {
			/* A symbol that was missed may end any of the others. */
			reader->wanted.count = 0;
			break;
		}
		for (size_t i = 0; i < data.d_size / unit; i++) {
			if (unit == sizeof(symbol))
				symbol = chunk.wide[i];
			else
				widen(&symbol, &chunk.narrow[i]);
			consider(reader, &symbol);
		}
	}
	for (size_t i = 0; i < reader->wanted.count; i++)
		if (reader->nearest[i].symbol.st_shndx != SHN_UNDEF)
			add_from_file(reader, &reader->nearest[i].symbol,
				      reader->nearest[i].start);
	free(reader->nearest);
}

static bool is_worth_a_search(const struct reader *reader)
{
	return reader->symbols.sh_size + reader->names.sh_size >
		       WHOLE_TABLE_LIMIT &&
	       !((reader->symbols.sh_flags | reader->names.sh_flags) &
		 SHF_COMPRESSED) &&
	       !elf_file_is_packed(reader->file);
}

bool read_elf_symbols(struct symtab *table, const struct image *image,
		      const struct elf_file *file, GElf_Word type,
		      const struct offsets *wanted)
{
	struct reader reader = { .table = table, .image = image, .file = file };
	Elf_Scn *section =
		elf_section_of_type(file->elf, type, &reader.symbols);

	if (!section || !gelf_getehdr(file->elf, &reader.header) ||
	    !gelf_getshdr(elf_getscn(file->elf, reader.symbols.sh_link),
			  &reader.names))
		return false;
	if (!wanted || !wanted->count || !is_worth_a_search(&reader))
		return read_whole(&reader, section);
	reader.wanted = *wanted;
	search(&reader);
	return true;
}

/* What the dynamic section says of the symbols. */
struct dynamic_tables {
	uint64_t symbols, names, names_size, hash, gnu_hash;
};

static struct dynamic_tables find_dynamic_tables(Elf *elf)
{
	struct dynamic_tables tables = {};
	Elf_Data *data = NULL;
	GElf_Phdr segment;
	GElf_Dyn entry;

	for (int i = 0; !data && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_DYNAMIC)
			data = elf_loaded_data(elf, segment.p_vaddr,
					       segment.p_filesz, ELF_T_DYN);
	for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag; i++) {
		if (entry.d_tag == DT_SYMTAB)
			tables.symbols = entry.d_un.d_ptr;
		else if (entry.d_tag == DT_STRTAB)
			tables.names = entry.d_un.d_ptr;
		else if (entry.d_tag == DT_STRSZ)
			tables.names_size = entry.d_un.d_val;
		else if (entry.d_tag == DT_HASH)
			tables.hash = entry.d_un.d_ptr;
		else if (entry.d_tag == DT_GNU_HASH)
			tables.gnu_hash = entry.d_un.d_ptr;
	}
	return tables;
}

/* Only a hash table tells how many there are.  GNU's ends with its last chain. */
static uint64_t count_dynamic_symbols(Elf *elf,
				      const struct dynamic_tables *tables)
{
	const Elf_Data *data = elf_loaded_data(elf,
					       tables->gnu_hash ?: tables->hash,
					       WHOLE_TABLE_LIMIT, ELF_T_WORD);
	uint64_t size, buckets, chains, last = 0;
	const uint32_t *words;

	if (!data || data->d_size < 4 * sizeof(*words) ||
	    !(tables->gnu_hash | tables->hash))
		return 0;
	words = data->d_buf;
	if (!tables->gnu_hash)
		return words[1];
	size = data->d_size / sizeof(*words);
	buckets = 4 + words[2] * (gelf_getclass(elf) == ELFCLASS64 ? 2ULL : 1);
	chains = buckets + words[0];
	for (uint64_t i = buckets; i < chains && i < size; i++)
		last = MAX(last, words[i]);
	if (last < words[1])
		return 0;
	for (uint64_t i = chains + last - words[1]; i < size; i++)
		if (words[i] & 1)
			return i - chains + words[1] + 1;
	return 0;
}

void read_loaded_symbols(struct symtab *table, const struct image *image)
{
	struct reader reader = { table, image, .file = &image->code };
	Elf *elf = image->code.elf;
	struct dynamic_tables tables = find_dynamic_tables(elf);
	uint64_t count = count_dynamic_symbols(elf, &tables), start;
	Elf_Data *names = elf_loaded_data(elf, tables.names, tables.names_size,
					  ELF_T_BYTE);
	Elf_Data *symbols = elf_loaded_data(
		elf, tables.symbols,
		gelf_fsize(elf, ELF_T_SYM, count, EV_CURRENT), ELF_T_SYM);
	GElf_Sym symbol;

	if (!ends_with_nul(names) || !gelf_getehdr(elf, &reader.header))
		return;
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
		if (symbol.st_name < names->d_size &&
		    place_symbol(&reader, &symbol, &start))
			add_symbol(&reader, &symbol, start,
				   (char *)names->d_buf + symbol.st_name);
}
