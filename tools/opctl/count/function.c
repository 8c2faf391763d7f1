// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the ELF tables itself, because a symtab keeps one name for each address
 * and does not tell a function from its PLT stub or its IFUNC resolver.
 */
#include <ctype.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/symtab.h"
#include "opctl/child.h"
#include "opctl/count/function.h"

/* Set in the version of a dynamic symbol that only old programs still call. */
#define VERSION_HIDDEN 0x8000

struct search {
	const char *symbol;
	const char *version; /* NULL for the default one */
	bool takes_hidden;
	const struct image *image;
	uint64_t offset;
	bool found;
};

/* A C++ function may be named with or without its parameters. */
static bool is_called(const char *linkage_name, const char *wanted)
{
	size_t length = strlen(wanted);
	char *name;
	bool same;

	if (strcspn(linkage_name, "@") == length &&
	    !strncmp(linkage_name, wanted, length))
		return true;
	name = demangle(linkage_name);
	same = name && !strncmp(name, wanted, length) &&
	       (!name[length] || name[length] == '(') &&
	       !strstr(name, "[clone .cold");
	free(name);
	return same;
}

static void note_symbol(struct search *search, const GElf_Sym *symbol)
{
	if (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		die("%s only chooses among several implementations: name one of those",
		    escape(search->symbol));

	for (size_t i = 0; i < search->image->nr_extents; i++) {
		const struct image_extent *extent = &search->image->extents[i];
		uint64_t distance = symbol->st_value - extent->address;

		if (distance >= extent->size)
			continue;
		if (search->found &&
		    search->offset != extent->offset + distance)
			die("several functions are called %s: give its parameters, its version or its linkage name",
			    escape(search->symbol));
		search->found = true;
		search->offset = extent->offset + distance;
	}
}

static const char *version_name(Elf *elf, unsigned int index)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(
		elf_section_of_type(elf, SHT_GNU_verdef, &header), NULL);
	GElf_Verdef version;
	GElf_Verdaux name;

	for (size_t at = 0; at <= INT_MAX && gelf_getverdef(data, at, &version);
	     at += version.vd_next) {
		if (version.vd_ndx == index &&
		    gelf_getverdaux(data, at + version.vd_aux, &name))
			return elf_strptr(elf, header.sh_link, name.vda_name);
		if (!version.vd_next)
			break;
	}
	return NULL;
}

/* The full table spells them NAME@OLD and NAME@@DEFAULT, or not at all. */
static bool has_wanted_version(const struct search *search, Elf *elf,
			       GElf_Word kind, int index, const char *name)
{
	const char *version = strrchr(name, '@');
	bool is_hidden = version && version == strchr(name, '@');
	GElf_Versym number;
	GElf_Shdr header;

	version += !!version;
	if (kind == SHT_DYNSYM &&
	    gelf_getversym(elf_getdata(elf_section_of_type(elf, SHT_GNU_versym,
							   &header),
				       NULL),
			   index, &number)) {
		is_hidden = number & VERSION_HIDDEN;
		version = version_name(elf, number & ~VERSION_HIDDEN);
	}
	if (search->version)
		return version && !strcmp(version, search->version);
	return !is_hidden || search->takes_hidden;
}

static void search_table(struct search *search, Elf *elf, GElf_Word kind)
{
	GElf_Shdr header;
	Elf_Data *data =
		elf_getdata(elf_section_of_type(elf, kind, &header), NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		unsigned int type = GELF_ST_TYPE(symbol.st_info);
		const char *name =
			elf_strptr(elf, header.sh_link, symbol.st_name);

		if ((type == STT_FUNC || type == STT_GNU_IFUNC) &&
		    symbol.st_shndx != SHN_UNDEF && name &&
		    is_called(name, search->symbol) &&
		    has_wanted_version(search, elf, kind, i, name))
			note_symbol(search, &symbol);
	}
}

static void search_elf(struct search *search, Elf *elf)
{
	GElf_Shdr header;

	search_table(search, elf, SHT_SYMTAB);
	search_table(search, elf, SHT_DYNSYM);
	if (search->found && elf_section_named(elf, ".go.buildinfo", &header))
		die("a probe on a function's return would crash a Go program, which moves its stacks");
}

/* @path opens the file, and @name is what its debug file goes by. */
static bool find_in_file(struct function_site *site, struct search search,
			 const char *path, const char *name)
{
	struct mapping mapping = { .kind = MAPPING_FILE, .path = name };
	const struct image_paths paths = {};
	char build_id[BUILD_ID_SIZE];
	struct image *image;
	char *error = NULL;

	site->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (site->fd < 0)
		die_errno("cannot open %s", escape(name));
	mapping.build_id = "";
	mapping_identify(&mapping, site->fd, build_id);
	image = image_from_fd(&mapping, fcntl(site->fd, F_DUPFD_CLOEXEC, 0),
			      &paths, &error);
	free(error);
	search.image = image;
	for (int pass = 0; image && pass < 2 && !search.found; pass++) {
		search.takes_hidden = pass;
		search_elf(&search, image->code.elf);
		search_elf(&search, image->debug.elf);
	}
	image_close(image);

	if (!search.found)
		close(site->fd);
	site->offset = search.offset;
	return search.found;
}

/* map_files opens the very file, whatever has become of its name. */
static bool find_in_process(struct function_site *site, struct search search,
			    pid_t pid)
{
	char *path = xasprintf("/proc/%d/maps", pid), *line = NULL;
	FILE *maps = fopen(path, "re");
	bool found = false;
	size_t size = 0;

	if (!maps)
		die_errno("cannot read %s", path);
	while (!found && getline(&line, &size, maps) > 0) {
		char *name = strchr(line, '/'), *rest;
		unsigned long long start = strtoull(line, &rest, 16);
		unsigned long long end = strtoull(rest + 1, &rest, 16);

		if (!name || rest[strlen(" rw")] != 'x')
			continue;
		name[strcspn(name, "\n")] = '\0';
		free(path);
		path = xasprintf("/proc/%d/map_files/%llx-%llx", pid, start,
				 end);
		found = find_in_file(site, search, path, name);
	}
	fclose(maps);
	free(line);
	free(path);
	return found;
}

/* As nm prints one, such as GLIBC_2.3, unless it is the name of a file. */
static char *take_version(char **rest)
{
	char *version = *rest + (**rest == '@');
	size_t length =
		strspn(version, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.");

	if (version == *rest && (!isupper((unsigned char)*version) ||
				 (version[length] && version[length] != '@') ||
				 !access(version, F_OK)))
		return NULL;
	*rest = version;
	return strsep(rest, "@");
}

struct function_site function_find(const char *name, const char *command,
				   pid_t pid)
{
	char *copy = xstrdup(name), *rest = copy, *path = NULL, *symbol;
	struct search search = { .symbol = strsep(&rest, "@") };
	struct function_site site;

	if (rest)
		search.version = take_version(&rest);
	symbol =
		xstrndup(name, rest ? (size_t)(rest - copy - 1) : strlen(name));
	if (rest)
		path = xstrdup(rest);
	else if (command)
		path = child_find(command);

	if (path && !find_in_file(&site, search, path, path))
		die("%s has no function %s; for one in a library, write %s@FILE",
		    escape(path), escape(symbol), escape(symbol));
	if (!path && !find_in_process(&site, search, pid))
		die("process %d has no function %s", pid, escape(symbol));
	free(symbol);
	free(copy);
	free(path);
	return site;
}
