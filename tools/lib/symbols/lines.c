// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/lines.h"

/* Bounds the recursion on a damaged file. */
#define MAX_NESTING 256

struct unit_range {
	Dwarf_Addr start, end;
	Dwarf_Die unit;
	Dwarf_Die split; /* the .dwo file's part, or else the same */
};

struct lines {
	const struct image *image;
	Dwfl *dwfl;
	Dwarf_Addr *extent_addresses; /* where the DWARF has each extent */
	struct unit_range *ranges; /* by address */
	size_t nr_ranges;
	Dwarf_Die last_function; /* lookups come in runs */
	struct strtab strings;
};

struct scopes {
	Dwarf_Die dies[LINES_MAX_FRAMES]; /* outermost first */
	size_t count;
};

/* The image has its debug file already, checked by build ID. */
static int find_no_debuginfo(
	__maybe_unused struct Dwfl_Module *module, __maybe_unused void **data,
	__maybe_unused const char *name, __maybe_unused Dwarf_Addr base,
	__maybe_unused const char *file, __maybe_unused const char *link,
	__maybe_unused GElf_Word crc, __maybe_unused char **found)
{
	return -1;
}

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = find_no_debuginfo,
	.section_address = dwfl_offline_section_address,
};

/*
 * Every section of a module starts at 0, so libdwfl lays them out and relocates
 * the DWARF to match.  A debug file may number them differently.
 */
static void place_extents(struct lines *lines, Dwfl_Module *module)
{
	const struct image *image = lines->image;
	Dwarf_Addr bias;
	Elf *laid_out = dwfl_module_getelf(module, &bias);

	lines->extent_addresses = xcalloc(image->nr_extents, sizeof(bias));
	for (size_t i = 0; i < image->nr_extents; i++) {
		const struct image_extent *extent = &image->extents[i];
		GElf_Shdr header;

		lines->extent_addresses[i] = extent->address;
		if (extent->section &&
		    elf_section_named(laid_out,
				      extent_section_name(image, extent),
				      &header))
			lines->extent_addresses[i] += header.sh_addr;
	}
}

static int compare_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

/* dwarf_addrdie() would need .debug_aranges, which clang does not write. */
static void index_units(struct lines *lines, Dwarf *dwarf)
{
	struct unit_range range;
	Dwarf_CU *unit = NULL;
	Dwarf_Addr base;
	uint8_t type;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, &type, &range.unit,
				&range.split)) {
		ptrdiff_t at = 0;

		if (type != DW_UT_skeleton || !range.split.addr)
			range.split = range.unit;
		/* Code that the linker dropped is left at address 0. */
		while ((at = dwarf_ranges(&range.unit, at, &base, &range.start,
					  &range.end)) > 0)
			if (range.start && range.start < range.end)
				*ARRAY_APPEND(lines->ranges, lines->nr_ranges) =
					range;
	}
	if (lines->nr_ranges)
		qsort(lines->ranges, lines->nr_ranges, sizeof(range),
		      compare_ranges);
}

static struct lines *open_file(const struct image *image,
			       const struct elf_file *file)
{
	Dwfl_Module *module;
	struct lines *lines;
	Dwarf_Addr bias;
	Dwarf *dwarf;
	int fd;

	fd = file->elf ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
	if (fd < 0)
		return NULL;

	lines = xcalloc(1, sizeof(*lines));
	lines->image = image;
	lines->dwfl = dwfl_begin(&callbacks);
	module = dwfl_report_offline(lines->dwfl, "", file->path, fd);
	if (!module)
		close(fd);
	else if (!dwfl_report_end(lines->dwfl, NULL, NULL)) {
		dwarf = dwfl_module_getdwarf(module, &bias);
		if (dwarf)
			index_units(lines, dwarf);
	}

	if (!lines->nr_ranges) {
		lines_close(lines);
		return NULL;
	}
	place_extents(lines, module);
	return lines;
}

struct lines *lines_open(const struct image *image)
{
	return open_file(image, &image->debug) ?:
						 open_file(image, &image->code);
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	dwfl_end(lines->dwfl);
	strtab_free(&lines->strings);
	free(lines->extent_addresses);
	free(lines->ranges);
	free(lines);
}

static int compare_address_to_range(const void *key, const void *element)
{
	const struct unit_range *range = element;
	const Dwarf_Addr *address = key;

	return *address < range->start ? -1 : *address >= range->end;
}

/* These have no addresses of their own, but may hold functions that do. */
static bool is_container(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module ||
	       tag == DW_TAG_class_type || tag == DW_TAG_structure_type;
}

static bool find_function(Dwarf_Die *parent, Dwarf_Addr address,
			  Dwarf_Die *found, unsigned int nesting)
{
	Dwarf_Die die;

	if (nesting > MAX_NESTING || dwarf_child(parent, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    dwarf_haspc(&die, address) > 0) {
			*found = die;
			return true;
		}
		/* A lambda or nested function lies within its parent's entry. */
		if ((is_container(tag) || tag == DW_TAG_subprogram) &&
		    find_function(&die, address, found, nesting + 1))
			return true;
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

static bool find_inner_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
	if (dwarf_child(scope, scope))
		return false;
	do {
		int tag = dwarf_tag(scope);

		if ((tag == DW_TAG_inlined_subroutine ||
		     tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(scope, address) > 0)
			return true;
	} while (!dwarf_siblingof(scope, scope));
	return false;
}

static void find_scopes(struct lines *lines, Dwarf_Die *unit,
			Dwarf_Addr address, struct scopes *scopes)
{
	Dwarf_Die *function = &lines->last_function;
	Dwarf_Die scope;

	scopes->count = 0;
	if ((!function->addr || dwarf_haspc(function, address) <= 0) &&
	    !find_function(unit, address, function, 0))
		return;

	scope = *function;
	scopes->dies[scopes->count++] = scope;
	while (scopes->count < LINES_MAX_FRAMES &&
	       find_inner_scope(&scope, address))
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			scopes->dies[scopes->count++] = scope;
}

static const char *full_path(struct lines *lines, Dwarf_Die *unit,
			     const char *file)
{
	Dwarf_Attribute attribute;
	const char *directory =
		dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	char *path;

	if (!file)
		return strtab_intern(&lines->strings, "");
	/* libdw has put the directory in front of some names already. */
	if (*file == '/' || !directory ||
	    (*directory != '/' && !strncmp(file, directory, strlen(directory))))
		return strtab_intern(&lines->strings, file);

	path = xasprintf("%s/%s", directory, file);
	file = strtab_intern(&lines->strings, path);
	free(path);
	return file;
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value);
	return value;
}

/* dwarf_decl_file() takes file 0 for none, which is wrong since DWARF 5. */
static const char *file_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute),
			    &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL,
			  NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

static void set_function(struct lines *lines, Dwarf_Die *unit, Dwarf_Die *scope,
			 struct source_place *place)
{
	const char *file = file_attribute(scope, DW_AT_decl_file);

	place->function =
		strtab_intern(&lines->strings, dwarf_diename(scope) ?: "");
	place->first_line = 0;
	if (full_path(lines, unit, file) == place->file)
		place->first_line = number_attribute(scope, DW_AT_decl_line);
}

size_t lines_at(struct lines *lines, uint64_t offset,
		struct source_place places[LINES_MAX_FRAMES])
{
	const struct image_extent *extent;
	struct unit_range *range;
	struct scopes scopes;
	Dwarf_Addr address;
	Dwarf_Line *row;
	int line;

	extent = lines ? image_extent_at(lines->image, offset) : NULL;
	if (!extent)
		return 0;
	address = lines->extent_addresses[extent - lines->image->extents] +
		  offset - extent->offset;
	range = bsearch(&address, lines->ranges, lines->nr_ranges,
			sizeof(*range), compare_address_to_range);
	row = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
	if (!row || dwarf_lineno(row, &line) || line <= 0)
		return 0;

	places[0] = (struct source_place){
		.file = full_path(lines, &range->unit,
				  dwarf_linesrc(row, NULL, NULL)),
		.function = strtab_intern(&lines->strings, ""),
		.line = line,
	};
	find_scopes(lines, &range->split, address, &scopes);
	for (size_t i = 0; i < scopes.count; i++) {
		Dwarf_Die *scope = &scopes.dies[scopes.count - 1 - i];

		set_function(lines, &range->unit, scope, &places[i]);
		if (i + 1 == scopes.count)
			break;
		places[i + 1].file =
			full_path(lines, &range->unit,
				  file_attribute(scope, DW_AT_call_file));
		places[i + 1].line = number_attribute(scope, DW_AT_call_line);
	}
	return scopes.count ?: 1;
}
