/* SPDX-License-Identifier: GPL-2.0 */
/* The ELF files behind a mapping, checked to be the ones that were recorded. */
#ifndef NMIPROF_LIB_SYMBOLS_IMAGE_H
#define NMIPROF_LIB_SYMBOLS_IMAGE_H

#include "lib/symbols/elf_file.h"

/* Where the user says that files are.  Any may be NULL. */
struct image_paths {
	const char *sysroot;
	const char *vmlinux;
	const char *system_map;
	/* Directories, separated by commas, to search in depth by file name. */
	const char *search;
};

/* A run of code: where it is in the mapping, and where the ELF file puts it. */
struct image_extent {
	uint64_t offset;
	uint64_t size;
	uint64_t address; /* in a module, 0: addresses count from the section */
	size_t section; /* in a module, its index; else 0 */
};

struct image {
	struct elf_file code;
	struct elf_file debug; /* found by build ID or debuglink */
	struct image_extent *extents;
	size_t nr_extents;
};

/*
 * Finds a program, library, module or vmlinux by its path or build ID.
 * @release is the recording's INFO_KERNEL, or NULL.  Returns NULL and a message
 * in *@error, for the caller to free, if there is none or it is another build.
 */
struct image *image_find(const struct mapping *mapping, const char *release,
			 const struct image_paths *paths, char **error);

/* The same for @fd, which is known to be the file.  Takes @fd over. */
struct image *image_from_fd(const struct mapping *mapping, int fd,
			    const struct image_paths *paths, char **error);

/* The same for @file, which it takes over. */
struct image *image_from_file(const struct mapping *mapping,
			      struct elf_file file,
			      const struct image_paths *paths, char **error);

/* Fills in @image->debug, if there is such a file. */
void find_debug_file(struct image *image, const struct mapping *mapping,
		     const struct image_paths *paths);

/*
 * The file at @link, into which dwz has moved some of the DWARF of @user.
 * *@is_special says whether a FIFO or the like was found in its place.
 */
bool find_shared_dwarf(struct elf_file *shared, const struct elf_file *user,
		       const char *link, const char *build_id,
		       const struct image_paths *paths, bool *is_special);

void image_close(struct image *image);

/* The extent that holds a location's @offset, or NULL. */
const struct image_extent *image_extent_at(const struct image *image,
					   uint64_t offset);

/* The name of the section that an extent of a module is. */
const char *extent_section_name(const struct image *image,
				const struct image_extent *extent);

/* The address that objdump and DWARF use for @offset. */
static inline uint64_t extent_address(const struct image_extent *extent,
				      uint64_t offset)
{
	return offset - extent->offset + extent->address;
}

#endif
