// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/create.h"
#include "lib/base/file.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"

/* Tables are read into memory, and a sparse or packed file can claim any size. */
#define TABLES_LIMIT (1ULL << 30)
#define SMALL_TABLES_LIMIT (16 << 20)
#define LOADED_DATA_LIMIT (128 << 20)

uint64_t file_mtime(int fd)
{
	struct stat status;

	if (fstat(fd, &status))
		return 0;
	return status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
}

bool file_is_trusted(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && !is_foreign(&status);
}

/* libelf spends 270 bytes on each section before anything can be checked. */
static bool has_too_many_sections(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	/* A count that 16 bits cannot hold is given as 0. */
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return header.narrow.e_shoff && !header.narrow.e_shnum;
	return header.wide.e_shoff && !header.wide.e_shnum;
}

static bool spend(uint64_t *room, uint64_t size)
{
	return !__builtin_sub_overflow(*room, size, room);
}

/* Notes, names of sections and what is compressed are always read whole. */
static bool tables_fit(Elf *elf)
{
	uint64_t room = TABLES_LIMIT, small_room = SMALL_TABLES_LIMIT;
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;
	GElf_Chdr packed;
	size_t names = 0;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE &&
		    !spend(&small_room, segment.p_filesz))
			return false;
	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		bool is_packed = header.sh_flags & SHF_COMPRESSED;
		bool is_small = is_packed || header.sh_type == SHT_NOTE ||
				elf_ndxscn(section) == names;

		if (header.sh_type != SHT_SYMTAB &&
		    header.sh_type != SHT_DYNSYM &&
		    header.sh_type != SHT_STRTAB && header.sh_type != SHT_NOTE)
			continue;
		if (!spend(is_small ? &small_room : &room, header.sh_size) ||
		    (is_packed && gelf_getchdr(section, &packed) &&
		     !spend(&small_room, packed.ch_size)))
			return false;
	}
	return true;
}

/* NULL and errno if it is not ELF, or too large. */
static Elf *begin_elf(int fd)
{
	Elf *elf;
	int error;

	if (has_too_many_sections(fd)) {
		errno = EFBIG;
		return NULL;
	}
	/* Read, not mapped: a file that its owner cuts short raises no SIGBUS. */
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf_kind(elf) != ELF_K_ELF && file_is_trusted(fd)) {
		elf_end(elf);
		elf = dwelf_elf_begin(fd);
	}
	if (elf_kind(elf) == ELF_K_ELF && tables_fit(elf))
		return elf;
	error = elf_kind(elf) == ELF_K_ELF ? EFBIG : ENOEXEC;
	elf_end(elf);
	errno = error;
	return NULL;
}

bool elf_file_adopt(struct elf_file *file, int fd, const char *path)
{
	Elf *elf = begin_elf(fd);
	int error = errno;

	if (!elf) {
		close(fd);
		errno = error;
		return false;
	}
	*file = (struct elf_file){ elf, fd, xstrdup(path) };
	return true;
}

void mapping_identify(struct mapping *mapping, int fd, char hex[BUILD_ID_SIZE])
{
	Elf *elf = begin_elf(fd);

	elf_build_id(elf, hex);
	elf_end(elf);
	mapping->build_id = hex;
	mapping->mtime = *hex ? 0 : file_mtime(fd);
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	int fd = open_regular(AT_FDCWD, path, 0);

	return fd >= 0 && elf_file_adopt(file, fd, path);
}

bool elf_file_from_memory(struct elf_file *file, const void *bytes, size_t size,
			  const char *name)
{
	int fd = memfd_create("elf", MFD_CLOEXEC);

	if (fd < 0)
		return false;
	if (pwrite(fd, bytes, size, 0) == (ssize_t)size)
		return elf_file_adopt(file, fd, name);
	close(fd);
	return false;
}

bool elf_file_own_vdso(struct elf_file *file)
{
	ElfW(Ehdr) header;
	const void *start = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!start)
		return false;
	memcpy(&header, start, sizeof(header));
	/* The section headers come last. */
	return elf_file_from_memory(file, start,
				    header.e_shoff + (size_t)header.e_shnum *
							     header.e_shentsize,
				    "[vdso]");
}

bool elf_file_is_packed(const struct elf_file *file)
{
	char magic[SELFMAG];

	return pread(file->fd, magic, SELFMAG, 0) != SELFMAG ||
	       memcmp(magic, ELFMAG, SELFMAG) != 0;
}

void elf_file_close(struct elf_file *file)
{
	if (!file->elf)
		return;
	elf_end(file->elf);
	close(file->fd);
	free(file->path);
	*file = (struct elf_file){};
}

void elf_build_id(Elf *elf, char hex[BUILD_ID_SIZE])
{
	const void *bytes = NULL;
	ssize_t size = 0;

	if (elf)
		size = dwelf_elf_gnu_build_id(elf, &bytes);
	build_id_format(hex, bytes, size > 0 ? size : 0);
}

bool elf_has_build_id(Elf *elf, const char *hex)
{
	size_t length = strlen(hex);
	char own[BUILD_ID_SIZE];

	/* The kernel reports 20 bytes at most. */
	elf_build_id(elf, own);
	return !strncmp(own, hex, length) && (!own[length] || length == 40);
}

Elf_Scn *elf_section_of_type(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) &&
		    !strcmp(section_name(elf, header), name))
			return header->sh_size <= TABLES_LIMIT ? section : NULL;
	return NULL;
}

bool elf_has_dwarf(Elf *elf, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) &&
		    header->sh_type != SHT_NOBITS &&
		    (!strcmp(section_name(elf, header), ".debug_info") ||
		     !strcmp(section_name(elf, header), ".zdebug_info")))
			break;
	return section;
}

Elf_Data *elf_loaded_data(Elf *elf, uint64_t address, uint64_t size,
			  Elf_Type type)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t skip = address - segment.p_vaddr;

		if (segment.p_type != PT_LOAD || skip >= segment.p_filesz)
			continue;
		size = MIN(size, segment.p_filesz - skip);
		if (size > LOADED_DATA_LIMIT)
			break;
		return elf_getdata_rawchunk(
			elf, (int64_t)(segment.p_offset + skip), size, type);
	}
	return NULL;
}

const char *section_name(Elf *elf, const GElf_Shdr *header)
{
	const char *name = NULL;
	size_t names;

	if (!elf_getshdrstrndx(elf, &names))
		name = elf_strptr(elf, names, header->sh_name);
	return name ? name : "";
}
