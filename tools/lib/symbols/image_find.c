// SPDX-License-Identifier: GPL-2.0
/*
 * Looks for a mapping's files on this machine.  libdwfl has such a search, but
 * it knows no sysroot, and would ask a debuginfod server even for the recorder.
 */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/image.h"
#include "lib/symbols/debuginfod.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
/* The largest debug file that is known by its checksum. */
#define CRC_LIMIT (512 << 20)

static const char not_regular[] = "is no regular file";

struct search {
	const struct mapping *mapping;
	const char *root;
	/* The user or the kernel release vouches for a file with no build ID. */
	bool vouched;
	struct elf_file found;
	bool met_special_file;
	char *complaint; /* about the first file that was passed over */
};

/* What is wrong with @file, or NULL. */
static const char *mismatch(const struct search *search,
			    const struct elf_file *file)
{
	const struct mapping *mapping = search->mapping;

	if (*mapping->build_id) {
		if (elf_has_build_id(file->elf, mapping->build_id))
			return NULL;
		return "is another build than was recorded: the build IDs differ";
	}
	if (search->vouched)
		return NULL;
	if (!mapping->mtime)
		return "cannot be checked, as no build ID was recorded; --sysroot vouches for it";
	if (mapping->mtime != file_mtime(file->fd))
		return "has changed since it was recorded";
	return NULL;
}

/* Does nothing once the file has been found. */
static __printf(2, 3) void try_path(struct search *search, const char *format,
				    ...)
{
	const char *problem = NULL;
	char path[PATH_MAX];
	va_list arguments;
	int length;

	if (search->found.elf)
		return;
	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (length >= (int)sizeof(path))
		return;

	if (elf_file_open(&search->found, path))
		problem = mismatch(search, &search->found);
	else if (errno == ENOEXEC)
		problem = "is not an ELF file";
	else if (errno == EINVAL)
		problem = not_regular;
	else if (errno == EFBIG)
		problem = ELF_TOO_LARGE;
	else if (errno == EACCES)
		problem = "may not be read";
	if (!problem)
		return;
	search->met_special_file |= problem == not_regular;
	elf_file_close(&search->found);
	if (!search->complaint)
		search->complaint = xasprintf("%s %s", escape(path), problem);
}

static void try_build_id(struct search *search, const char *root,
			 const char *suffix)
{
	const char *id = search->mapping->build_id;

	if (strlen(id) > 2)
		try_path(search, "%s" DEBUG_DIRECTORY "/.build-id/%.2s/%s%s",
			 root, id, id + 2, suffix);
}

static void try_server(struct search *search, enum fetched_kind kind,
		       const char *name)
{
	char *path = search->found.elf ?
			     NULL :
			     fetch_file(kind, search->mapping->build_id, name);

	if (path)
		try_path(search, "%s", path);
	free(path);
}

/* "[snd_hda]" is in snd-hda.ko or snd_hda.ko, which may be compressed. */
static bool is_file_of(const struct mapping *mapping, const char *file)
{
	const char *name = mapping->path + (mapping->path[0] == '[');

	if (mapping->kind == MAPPING_KERNEL)
		return !strcmp(file, "vmlinux");
	if (mapping->kind != MAPPING_MODULE)
		return !strcmp(file, mapping_name(mapping));
	for (; *name && *name != ']'; name++, file++)
		if (*name != *file && !(*name == '_' && *file == '-'))
			return false;
	return !strncmp(file, ".ko", 3) && (!file[3] || file[3] == '.');
}

static void try_tree(struct search *search, char *directory)
{
	char *roots[2] = { directory, NULL };
	const FTSENT *entry;
	FTS *walk;

	if (search->found.elf || !*directory)
		return;
	walk = fts_open(roots,
			FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR |
				FTS_NOSTAT | FTS_XDEV,
			NULL);
	if (!walk)
		return;
	while (!search->found.elf && (entry = fts_read(walk)))
		if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
		    is_file_of(search->mapping, entry->fts_name))
			try_path(search, "%s", entry->fts_path);
	fts_close(walk);
}

static void try_trees(struct search *search, const char *list)
{
	char *copy = xstrdup(list), *rest = copy;

	while (rest)
		try_tree(search, strsep(&rest, ","));
	free(copy);
}

static void try_module_tree(struct search *search, const char *prefix,
			    const char *release)
{
	char *tree =
		xasprintf("%s%s/lib/modules/%s", search->root, prefix, release);

	try_tree(search, tree);
	free(tree);
}

static void find_module(struct search *search, const char *release)
{
	char *root = xstrdup(search->root);

	if (release) {
		try_module_tree(search, "", release);
		try_module_tree(search, DEBUG_DIRECTORY, release);
	}
	if (strcmp(root, "/") != 0)
		try_tree(search, root);
	free(root);
}

static void find_kernel(struct search *search, const char *release)
{
	const char *root = search->root;

	if (release) {
		try_path(search, "%s" DEBUG_DIRECTORY "/boot/vmlinux-%s", root,
			 release);
		try_path(search, "%s" DEBUG_DIRECTORY "/lib/modules/%s/vmlinux",
			 root, release);
		try_path(search, "%s/boot/vmlinux-%s", root, release);
		try_path(search, "%s/lib/modules/%s/build/vmlinux", root,
			 release);
	}
	try_path(search, "%s/boot/vmlinux", root);
	try_path(search, "%s/vmlinux", root);
}

static void find_vdso(struct search *search)
{
	search->vouched = false;
	if (elf_file_own_vdso(&search->found) &&
	    mismatch(search, &search->found))
		elf_file_close(&search->found);
}

static void find_anywhere(struct search *search, const char *release,
			  const struct image_paths *paths)
{
	const struct mapping *mapping = search->mapping;

	search->vouched = paths->sysroot;
	if (mapping->kind == MAPPING_FILE)
		try_path(search, "%s%s", search->root, mapping->path);
	else if (mapping->kind == MAPPING_VDSO)
		find_vdso(search);

	search->vouched = true;
	if (paths->search)
		try_trees(search, paths->search);

	search->vouched = paths->sysroot;
	if (mapping->kind == MAPPING_KERNEL)
		find_kernel(search, release);
	else if (mapping->kind == MAPPING_MODULE)
		find_module(search, release);

	/* From here on, only a build ID will do. */
	if (!*mapping->build_id)
		return;
	try_build_id(search, search->root, "");
	/* A debug file keeps its sections' places, but not its file offsets. */
	if (mapping_is_kernel(mapping))
		try_build_id(search, search->root, ".debug");
	if (paths->sysroot && mapping->kind == MAPPING_FILE) {
		try_path(search, "%s/%s", search->root, mapping_name(mapping));
		try_path(search, "%s", mapping->path);
	}
	try_server(search,
		   mapping_is_kernel(mapping) ? FETCH_DEBUG_FILE :
						FETCH_PROGRAM,
		   mapping->path);
}

struct image *image_find(const struct mapping *mapping, const char *release,
			 const struct image_paths *paths, char **error)
{
	struct search search = { .mapping = mapping,
				 .root = paths->sysroot ? paths->sysroot : "" };

	if (mapping->kind == MAPPING_ANON ||
	    mapping->kind == MAPPING_KERNEL_ANON)
		return fail(error, "%s was made at run time, and is in no file",
			    escape(mapping->path));
	if (mapping->mtime == MAPPING_UNNAMED)
		return fail(error, "no file holds the code of %s",
			    escape(mapping->path));
	if (release && strchr(release, '/'))
		release = NULL;

	if (mapping->kind == MAPPING_KERNEL && paths->vmlinux) {
		search.vouched = true;
		try_path(&search, "%s", paths->vmlinux);
	} else {
		find_anywhere(&search, release, paths);
	}

	if (search.found.elf) {
		free(search.complaint);
		return image_from_file(mapping, search.found, paths, error);
	}
	if (search.complaint) {
		*error = search.complaint;
		return NULL;
	}
	if (mapping->kind == MAPPING_KERNEL)
		return fail(
			error, "cannot find %s",
			paths->vmlinux ?
				escape(paths->vmlinux) :
				"the kernel's vmlinux; name it with --vmlinux");
	if (paths->sysroot)
		return fail(error, "cannot find %s under %s",
			    escape(mapping->path), escape(paths->sysroot));
	return fail(error, "cannot find %s; --sysroot says where to look",
		    escape(mapping->path));
}

static bool has_crc(int fd, uint32_t wanted)
{
	uLong crc = crc32(0, NULL, 0);
	uint8_t block[1 << 16];
	off_t offset = 0;
	ssize_t got;

	if (lseek(fd, 0, SEEK_END) > CRC_LIMIT)
		return false;
	while ((got = pread(fd, block, sizeof(block), offset)) > 0 &&
	       offset < CRC_LIMIT) {
		crc = crc32(crc, block, got);
		offset += got;
	}
	return !got && crc == wanted;
}

/* Tries @link in the directory of @path under @prefix, or below that. */
static void try_link(struct search *search, const char *prefix,
		     const char *path, const char *link, uint32_t crc)
{
	const char *slash = strrchr(path, '/');
	int length = slash ? slash - path + 1 : 0;
	GElf_Shdr header;

	for (int below = 0; below < 2 && !search->found.elf; below++) {
		try_path(search, "%s%.*s%s%s", prefix, length, path,
			 below ? ".debug/" : "", link);
		/* A link may bear the name of the stripped file itself. */
		if (search->found.elf &&
		    (!elf_section_of_type(search->found.elf, SHT_SYMTAB,
					  &header) ||
		     (!*search->mapping->build_id &&
		      !has_crc(search->found.fd, crc))))
			elf_file_close(&search->found);
	}
}

void find_debug_file(struct image *image, const struct mapping *mapping,
		     const struct image_paths *paths)
{
	char build_id[BUILD_ID_SIZE];
	struct mapping wanted = { .build_id = build_id };
	struct search search = { .mapping = &wanted, .vouched = true };
	const char *root = paths->sysroot ? paths->sysroot : "";
	const char *link = NULL;
	GElf_Shdr header;
	GElf_Word crc = 0;

	elf_build_id(image->code.elf, build_id);
	if (*root)
		try_build_id(&search, root, ".debug");
	try_build_id(&search, "", ".debug");

	if (elf_section_named(image->code.elf, ".gnu_debuglink", &header))
		link = dwelf_elf_gnu_debuglink(image->code.elf, &crc);
	if (link && !strchr(link, '/')) {
		char *tree = xasprintf("%s" DEBUG_DIRECTORY, root);

		try_link(&search, "", image->code.path, link, crc);
		try_link(&search, tree, mapping->path, link, crc);
		free(tree);
	}
	if (!elf_has_dwarf(image->code.elf, &header))
		try_server(&search, FETCH_DEBUG_FILE, mapping->path);
	free(search.complaint);
	image->debug = search.found;
}

bool find_shared_dwarf(struct elf_file *shared, const struct elf_file *user,
		       const char *link, const char *build_id,
		       const struct image_paths *paths, bool *is_special)
{
	struct mapping wanted = { .build_id = build_id };
	struct search search = { .mapping = &wanted };
	const char *root = paths->sysroot ? paths->sysroot : "";

	if (*link == '/') {
		try_path(&search, "%s%s", root, link);
		try_path(&search, "%s", link);
	} else {
		/* It counts from the file itself, not from a link to that. */
		char *path = realpath(user->path, NULL);

		if (path)
			try_path(&search, "%s/%s", dirname(path), link);
		free(path);
	}
	try_build_id(&search, root, ".debug");
	try_build_id(&search, "", ".debug");
	try_server(&search, FETCH_DEBUG_FILE, link);
	*is_special = search.met_special_file;
	free(search.complaint);
	*shared = search.found;
	return shared->elf;
}
