/* SPDX-License-Identifier: GPL-2.0 */
/* Small steps with ELF files, for the code behind image.h and symtab.h. */
#ifndef NMIPROF_LIB_SYMBOLS_ELF_FILE_H
#define NMIPROF_LIB_SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "lib/profile/naming.h"

struct elf_file {
	Elf *elf; /* NULL if there is no such file */
	int fd;
	char *path;
};

/* In nanoseconds; 0 on an error. */
uint64_t file_mtime(int fd);

/* Is it root's or ours?  Only such are unpacked, since that has no bound. */
bool file_is_trusted(int fd);

#define ELF_TOO_LARGE "has more sections, or larger tables, than are read"

/*
 * Takes @fd over, and unpacks a compressed file.  False with ENOEXEC if it is not
 * ELF, and with EFBIG for the above.
 */
bool elf_file_adopt(struct elf_file *file, int fd, const char *path);
bool elf_file_open(struct elf_file *file, const char *path);
bool elf_file_from_memory(struct elf_file *file, const void *bytes, size_t size,
			  const char *name);
bool elf_file_own_vdso(struct elf_file *file);
/* Is @file->fd a compressed form of @file->elf? */
bool elf_file_is_packed(const struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* These take a NULL @elf as a file with nothing in it. */
void elf_build_id(Elf *elf, char hex[BUILD_ID_SIZE]);
bool elf_has_build_id(Elf *elf, const char *hex);
Elf_Scn *elf_section_of_type(Elf *elf, GElf_Word type, GElf_Shdr *header);
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);

/* If so, @header is that of its main section. */
bool elf_has_dwarf(Elf *elf, GElf_Shdr *header);

/* What is loaded at @address, or less if its segment ends sooner; or NULL. */
Elf_Data *elf_loaded_data(Elf *elf, uint64_t address, uint64_t size,
			  Elf_Type type);

/* "" if it has none. */
const char *section_name(Elf *elf, const GElf_Shdr *header);

static inline bool section_is_code(const GElf_Shdr *header)
{
	return header->sh_flags & SHF_ALLOC && header->sh_flags & SHF_EXECINSTR;
}

/*
 * Sets the build ID of a file's @mapping from @fd, using @hex to hold it, or
 * the mtime if it has none.  Call it before profile_add_mapping().
 */
void mapping_identify(struct mapping *mapping, int fd, char hex[BUILD_ID_SIZE]);

#endif
