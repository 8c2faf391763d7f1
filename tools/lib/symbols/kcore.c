// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/symbols/kcore.h"
#include "lib/symbols/kernel_notes.h"
#include "lib/symbols/kmap.h"

#define FUNCTION_LIMIT (1 << 20)

bool mapping_is_running(const struct mapping *mapping)
{
	char hex[BUILD_ID_SIZE];

	return running_kernel_build_id(mapping, hex) &&
	       !strcmp(hex, mapping->build_id);
}

/* It may have been loaded anew since the recording.  0 if it is not found. */
static uint64_t module_base(const struct mapping *mapping)
{
	size_t length = strlen(mapping->path) - 2, room;
	FILE *modules = fopen("/proc/modules", "re");
	uint64_t base = 0;
	char *line = NULL;

	if (!modules)
		return 0;
	while (getline(&line, &room, modules) > 0)
		if (!strncmp(line, mapping->path + 1, length) &&
		    line[length] == ' ' && strstr(line, " 0x"))
			base = strtoull(strstr(line, " 0x"), NULL, 16);
	free(line);
	fclose(modules);
	return base;
}

static void add_section(Elf *elf, GElf_Shdr header, Elf_Data contents)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data)
		die("out of memory");
	*data = contents;
	data->d_align = 1;
	data->d_version = EV_CURRENT;
	gelf_update_shdr(section, &header);
}

/* objdump is slow over all of kcore, so it gets a file of this code alone. */
static int wrap_code(Elf *kcore, const Elf_Data *code, uint64_t address)
{
	char names[] = "\0.text\0.shstrtab";
	int fd = memfd_create("kcore", MFD_CLOEXEC);
	Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
	GElf_Ehdr header;

	if (!gelf_getehdr(kcore, &header) ||
	    !gelf_newehdr(elf, gelf_getclass(kcore)))
		die("cannot copy from " KCORE_PATH ": %s", elf_errmsg(-1));
	header.e_type = ET_EXEC;
	header.e_phoff = header.e_phnum = 0;
	header.e_shstrndx = 2;
	gelf_update_ehdr(elf, &header);
	add_section(elf,
		    (GElf_Shdr){ .sh_name = 1,
				 .sh_type = SHT_PROGBITS,
				 .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				 .sh_addr = address },
		    *code);
	add_section(elf, (GElf_Shdr){ .sh_name = 7, .sh_type = SHT_STRTAB },
		    (Elf_Data){ names, ELF_T_BYTE, .d_size = sizeof(names) });
	if (elf_update(elf, ELF_C_WRITE) < 0)
		die("cannot copy from " KCORE_PATH ": %s", elf_errmsg(-1));
	elf_end(elf);
	return fd;
}

/* Returns a file that holds the @extent, or -1 and errno. */
static int copy_code(const struct image_extent *extent)
{
	int kcore = open(KCORE_PATH, O_RDONLY | O_CLOEXEC), fd = -1;
	const Elf_Data *code;
	Elf *elf;

	if (kcore < 0)
		return -1;
	elf_version(EV_CURRENT);
	elf = elf_begin(kcore, ELF_C_READ, NULL);
	code = elf_loaded_data(elf, extent->address, extent->size, ELF_T_BYTE);
	if (code)
		fd = wrap_code(elf, code, extent->address);
	elf_end(elf);
	close(kcore);
	errno = EFAULT;
	return fd;
}

/* With no symbols, objdump ends a jump or a call with a bare address. */
static void name_target(struct instruction *instruction, const struct kmap *map)
{
	char *text = instruction->text, *last = strrchr(text, ' ');
	const struct kmap_symbol *symbol;
	uint64_t address;

	if (!last || strncmp(last, " 0x", 3) != 0 ||
	    !parse_u64(last + 3, 16, &address))
		return;
	symbol = kmap_lookup(map, address, NULL);
	if (!symbol)
		return;
	*last = '\0';
	if (address == symbol->address)
		instruction->text = xasprintf("%s %" PRIx64 " <%s>", text,
					      address, symbol->name);
	else
		instruction->text = xasprintf("%s %" PRIx64 " <%s+%#" PRIx64
					      ">",
					      text, address, symbol->name,
					      address - symbol->address);
	free(text);
}

static bool disassemble_at(struct disassembly *code, const struct kmap *map,
			   uint64_t base, uint64_t offset, char **error)
{
	struct image_extent extent = {};
	struct image image = { .extents = &extent, .nr_extents = 1 };
	uint64_t end;
	const struct kmap_symbol *symbol =
		kmap_lookup(map, base + offset, &end);
	int fd;

	if (!base || !symbol || end - symbol->address > FUNCTION_LIMIT)
		return fail(error, KALLSYMS_PATH " has no function there");
	extent.address = symbol->address;
	extent.offset = symbol->address - base;
	extent.size = end - symbol->address;
	fd = copy_code(&extent);
	if (fd < 0 || !elf_file_adopt(&image.code, fd, KCORE_PATH))
		return fail(error, "cannot read " KCORE_PATH ": %s",
			    strerror(errno));
	disassemble(code, &image, extent.offset, extent.size, NULL, error);
	elf_file_close(&image.code);
	for (size_t i = 0; i < code->nr_instructions; i++)
		name_target(&code->instructions[i], map);
	return code->nr_instructions;
}

bool kcore_disassemble(struct disassembly *code, const struct mapping *mapping,
		       uint64_t offset, char **error)
{
	struct kmap *map;
	bool done;

	if (access(KCORE_PATH, R_OK))
		return fail(error, "cannot read " KCORE_PATH ": %s",
			    strerror(errno));
	map = kmap_load(KALLSYMS_PATH, error);
	if (!map)
		return false;
	done = disassemble_at(code, map,
			      mapping->kind == MAPPING_KERNEL ?
				      map->stext :
				      module_base(mapping),
			      offset, error);
	kmap_free(map);
	return done;
}
