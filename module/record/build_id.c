// SPDX-License-Identifier: GPL-2.0
/*
 * The build ID of a mapped ELF file; the kernel's own parser is not exported.
 * Linkers put the note in the first page, and the loader has just read that, so
 * the page cache is enough and no filesystem can make the drain wait.
 *
 * The page's owner may be writing to it.  Each header is therefore copied once,
 * and only the copy is checked and used.  The page may also be one that the
 * kernel has no mapping of, as memfd_secret()'s are, so a copy may fail.
 */
#include <linux/elf.h>
#include <linux/highmem.h>
#include <linux/pagemap.h>
#include <linux/uaccess.h>

#include "record/build_id.h"

#define NOTE_GNU_BUILD_ID 3

static bool fetch(void *to, const u8 *page, u64 offset, size_t size)
{
	return offset <= PAGE_SIZE - size &&
	       !copy_from_kernel_nofault(to, page + offset, size);
}

static unsigned int search_notes(const u8 *page, const Elf64_Phdr *segment,
				 u8 *id)
{
	unsigned int align = segment->p_align == 8 ? 8 : 4;
	u64 at = segment->p_offset;
	struct {
		Elf32_Nhdr header;
		char name[4];
	} note;

	while (at - segment->p_offset < segment->p_filesz &&
	       fetch(&note, page, at, sizeof(note))) {
		u32 size = note.header.n_descsz;

		at = ALIGN(at + sizeof(note.header) + note.header.n_namesz,
			   align);
		if (note.header.n_type == NOTE_GNU_BUILD_ID &&
		    note.header.n_namesz == 4 && !memcmp(note.name, "GNU", 4))
			return size <= NP_BUILD_ID_SIZE &&
					       fetch(id, page, at, size) ?
				       size :
				       0;
		at = ALIGN(at + size, align);
	}
	return 0;
}

static bool fetch_segment(Elf64_Phdr *segment, const u8 *page, bool wide,
			  u64 table, unsigned int index)
{
	Elf32_Phdr narrow;

	if (wide)
		return fetch(segment, page, table + index * sizeof(*segment),
			     sizeof(*segment));
	if (!fetch(&narrow, page, table + index * sizeof(narrow),
		   sizeof(narrow)))
		return false;
	segment->p_type = narrow.p_type;
	segment->p_offset = narrow.p_offset;
	segment->p_filesz = narrow.p_filesz;
	segment->p_align = narrow.p_align;
	return true;
}

static unsigned int search_page(const u8 *page, u8 *id)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} elf;
	unsigned int i, nr, size = 0;
	Elf64_Phdr segment;
	bool wide;
	u64 table;

	if (!fetch(&elf, page, 0, sizeof(elf)) ||
	    memcmp(elf.wide.e_ident, ELFMAG, SELFMAG))
		return 0;
	wide = elf.wide.e_ident[EI_CLASS] == ELFCLASS64;
	table = wide ? elf.wide.e_phoff : elf.narrow.e_phoff;
	nr = wide ? elf.wide.e_phnum : elf.narrow.e_phnum;

	for (i = 0; i < nr && !size; i++) {
		if (!fetch_segment(&segment, page, wide, table, i))
			break;
		if (segment.p_type == PT_NOTE)
			size = search_notes(page, &segment, id);
	}
	return size;
}

unsigned int np_build_id(struct address_space *mapping, u8 id[NP_BUILD_ID_SIZE])
{
	struct folio *folio = filemap_get_folio(mapping, 0);
	unsigned int size = 0;

	if (IS_ERR_OR_NULL(folio))
		return 0;
	if (folio_test_uptodate(folio)) {
		u8 *page = kmap_local_folio(folio, 0);

		size = search_page(page, id);
		kunmap_local(page);
	}
	folio_put(folio);
	return size;
}
