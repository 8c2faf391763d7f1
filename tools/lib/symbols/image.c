// SPDX-License-Identifier: GPL-2.0
/* Opens an ELF file, and works out where its code lies in a mapping. */
#include <errno.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/image.h"

static void add_extent(struct image *image, struct image_extent extent)
{
	*ARRAY_APPEND(image->extents, image->nr_extents) = extent;
}

static void lay_out_program(struct image *image)
{
	Elf *elf = image->code.elf;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			add_extent(image, (struct image_extent){
						  .offset = segment.p_offset,
						  .size = segment.p_memsz,
						  .address = segment.p_vaddr,
					  });
}

static bool find_stext(Elf *elf, uint64_t *address)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_section_of_type(elf, SHT_SYMTAB, &header);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name =
			elf_strptr(elf, header.sh_link, symbol.st_name);

		if (name && !strcmp(name, "_stext")) {
			*address = symbol.st_value;
			return true;
		}
	}
	return false;
}

static void lay_out_kernel(struct image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	uint64_t stext;

	if (!find_stext(image->code.elf, &stext) &&
	    !find_stext(image->debug.elf, &stext))
		return;
	while ((section = elf_nextscn(image->code.elf, section)))
		if (gelf_getshdr(section, &header) && section_is_code(&header))
			add_extent(image,
				   (struct image_extent){
					   .offset = header.sh_addr - stext,
					   .size = header.sh_size,
					   .address = header.sh_addr,
				   });
}

/* The loader packs the code sections in order, and puts .init apart. */
static void lay_out_module(struct image *image)
{
	Elf *elf = image->code.elf;
	Elf_Scn *section = NULL;
	uint64_t offset = 0;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) ||
		    !section_is_code(&header) ||
		    !strncmp(section_name(elf, &header), ".init", 5))
			continue;
		if (header.sh_addralign)
			offset += -offset % header.sh_addralign;
		add_extent(image, (struct image_extent){
					  .offset = offset,
					  .size = header.sh_size,
					  .section = elf_ndxscn(section),
				  });
		offset += header.sh_size;
	}
}

struct image *image_from_file(const struct mapping *mapping,
			      struct elf_file file,
			      const struct image_paths *paths, char **error)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->code = file;
	find_debug_file(image, mapping, paths);
	if (mapping->kind == MAPPING_KERNEL)
		lay_out_kernel(image);
	else if (mapping->kind == MAPPING_MODULE)
		lay_out_module(image);
	else
		lay_out_program(image);
	if (image->nr_extents)
		return image;

	fail(error, "%s has no %s", escape(file.path),
	     mapping->kind == MAPPING_KERNEL ? "symbol _stext" : "code");
	image_close(image);
	return NULL;
}

struct image *image_from_fd(const struct mapping *mapping, int fd,
			    const struct image_paths *paths, char **error)
{
	struct elf_file file;

	if (!elf_file_adopt(&file, fd, mapping->path))
		return fail(error, "%s %s", escape(mapping->path),
			    errno == EFBIG ? ELF_TOO_LARGE :
					     "is not an ELF file");
	return image_from_file(mapping, file, paths, error);
}

void image_close(struct image *image)
{
	if (!image)
		return;
	elf_file_close(&image->code);
	elf_file_close(&image->debug);
	free(image->extents);
	free(image);
}

const struct image_extent *image_extent_at(const struct image *image,
					   uint64_t offset)
{
	for (size_t i = 0; i < image->nr_extents; i++)
		if (offset - image->extents[i].offset < image->extents[i].size)
			return &image->extents[i];
	return NULL;
}

const char *extent_section_name(const struct image *image,
				const struct image_extent *extent)
{
	Elf *elf = image->code.elf;
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, extent->section), &header))
		return "";
	return section_name(elf, &header);
}
