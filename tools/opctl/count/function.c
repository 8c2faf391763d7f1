// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the ELF tables itself, because a symtab keeps one name for each address
 * and does not tell a function from its PLT stub or its IFUNC resolver.
 */
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/symtab.h"
#include "opctl/child.h"
#include "opctl/count/function.h"

struct search {
	const char *symbol;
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
			die("several functions are called %s: give its parameters or its linkage name",
			    escape(search->symbol));
		search->found = true;
		search->offset = extent->offset + distance;
	}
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
		    is_called(name, search->symbol))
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
static bool find_in_file(struct function_site *site, const char *symbol,
			 const char *path, const char *name)
{
	struct mapping mapping = { .kind = MAPPING_FILE, .path = name };
	struct search search = { .symbol = symbol };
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
	if (image) {
		search.image = image;
		search_elf(&search, image->code.elf);
		search_elf(&search, image->debug.elf);
		image_close(image);
	}

	if (!search.found)
		close(site->fd);
	site->offset = search.offset;
	return search.found;
}

/* map_files opens the very file, whatever has become of its name. */
static bool find_in_process(struct function_site *site, const char *symbol,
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
		found = find_in_file(site, symbol, path, name);
	}
	fclose(maps);
	free(line);
	free(path);
	return found;
}

struct function_site function_find(const char *name, const char *command,
				   pid_t pid)
{
	char *symbol = xstrndup(name, strcspn(name, "@")), *path = NULL;
	struct function_site site;

	if (name[strlen(symbol)])
		path = xstrdup(name + strlen(symbol) + 1);
	else if (command)
		path = child_find(command);

	if (path && !find_in_file(&site, symbol, path, path))
		die("%s has no function %s; for one in a library, write %s@FILE",
		    escape(path), escape(symbol), escape(symbol));
	if (!path && !find_in_process(&site, symbol, pid))
		die("process %d has no function %s", pid, escape(symbol));
	free(symbol);
	free(path);
	return site;
}
