// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/lines.h"

/* Bounds the recursion on a damaged file. */
#define MAX_NESTING 256

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

struct range {
	Dwarf_Addr start, end;
	size_t owner;
};

/* By address, once they are sorted. */
struct ranges {
	struct range *list;
	size_t count;
};

struct unit {
	Dwarf_Die die;
	Dwarf_Die split; /* the .dwo file's part, or else the same */

	/* Read when one is first looked for. */
	bool is_indexed;
	Dwarf_Die *functions;
	size_t nr_functions;
	struct ranges function_ranges;
};

struct lines {
	const struct image *image;
	Dwfl *dwfl;
	struct elf_file shared_file;
	Dwarf *shared;
	Dwarf_Addr *extent_addresses; /* where the DWARF has each extent */
	struct unit *units;
	size_t nr_units;
	struct ranges unit_ranges;
	struct strtab strings;

	/* Lookups come in runs.  See full_path(). */
	const Dwarf_Die *last_unit;
	const char *last_file, *last_path;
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

/* Code that the linker dropped is left at address 0. */
static bool add_ranges(struct ranges *ranges, Dwarf_Die *die, size_t owner)
{
	struct range range = { .owner = owner };
	size_t before = ranges->count;
	ptrdiff_t at = 0;
	Dwarf_Addr base;

	while ((at = dwarf_ranges(die, at, &base, &range.start, &range.end)) >
	       0)
		if (range.start && range.start < range.end)
			*ARRAY_APPEND(ranges->list, ranges->count) = range;
	return ranges->count > before;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

static void sort_ranges(struct ranges *ranges)
{
	if (ranges->count)
		qsort(ranges->list, ranges->count, sizeof(*ranges->list),
		      compare_ranges);
}

static int compare_address_to_range(const void *key, const void *element)
{
	const struct range *range = element;
	const Dwarf_Addr *address = key;

	return *address < range->start ? -1 : *address >= range->end;
}

static const struct range *find_range(const struct ranges *ranges,
				      Dwarf_Addr address)
{
	if (!ranges->count)
		return NULL;
	return bsearch(&address, ranges->list, ranges->count,
		       sizeof(*ranges->list), compare_address_to_range);
}

/* To be freed. */
static char *path_from(const char *directory, const char *name)
{
	return *name == '/' ? xstrdup(name) :
			      xasprintf("%s/%s", directory, name);
}

static bool is_special_file(const char *directory, const char *name)
{
	char *path = path_from(directory, name);
	struct stat status;
	bool special = !stat(path, &status) && !S_ISREG(status.st_mode);

	free(path);
	return special;
}

/* libdw opens a .dwo file beside @home or where it was built, and a FIFO blocks. */
static bool may_open_split(Dwarf_Die *skeleton, const char *home)
{
	Dwarf_Attribute attribute;
	const char *built_in = dwarf_formstring(
		dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
	const char *name = dwarf_formstring(
		dwarf_attr(skeleton, DW_AT_dwo_name, &attribute) ?:
			dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
	char *build_directory = path_from(home, built_in ?: ".");
	bool may = name && !is_special_file(home, name) &&
		   !is_special_file(build_directory, name);

	free(build_directory);
	return may;
}

/* dwarf_addrdie() would need .debug_aranges, which clang does not write. */
static void index_units(struct lines *lines, Dwarf *dwarf,
			const struct elf_file *file)
{
	char *path = realpath(file->path, NULL);
	const char *home = dirname(path);
	struct unit unit = {};
	Dwarf_CU *next = NULL;
	uint8_t type;

	while (!dwarf_get_units(dwarf, next, &next, NULL, &type, &unit.die,
				NULL)) {
		if (type != DW_UT_skeleton ||
		    !may_open_split(&unit.die, home) ||
		    dwarf_cu_info(next, NULL, NULL, NULL, &unit.split, NULL,
				  NULL, NULL) ||
		    !unit.split.addr)
			unit.split = unit.die;
		if (add_ranges(&lines->unit_ranges, &unit.die, lines->nr_units))
			*ARRAY_APPEND(lines->units, lines->nr_units) = unit;
	}
	sort_ranges(&lines->unit_ranges);
	free(path);
}

/* False if libdw, left to itself, would take another build's file, or a FIFO. */
static bool open_shared(struct lines *lines, Dwarf *dwarf,
			const struct elf_file *file,
			const struct image_paths *paths, char **problem)
{
	char hex[BUILD_ID_SIZE];
	bool is_special;
	const char *link;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &id);

	if (size <= 0)
		return true;
	build_id_format(hex, id, size);
	if (find_shared_dwarf(&lines->shared_file, file, link, hex, paths,
			      &is_special))
		lines->shared = dwarf_begin_elf(lines->shared_file.elf,
						DWARF_C_READ, NULL);
	if (lines->shared) {
		dwarf_setalt(dwarf, lines->shared);
		return true;
	}
	fail(problem, "part of its DWARF is in %s, which %s", escape(link),
	     lines->shared_file.elf ? "cannot be read" :
				      "is missing or of another build");
	return !is_special && !dwarf_getalt(dwarf);
}

static bool has_zstd_sections(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Chdr packed;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getchdr(section, &packed) &&
		    packed.ch_type == ELFCOMPRESS_ZSTD)
			return true;
	return false;
}

static void explain(const struct elf_file *file, const char *error,
		    char **problem)
{
	if (*problem)
		return;
	if (has_zstd_sections(file->elf))
		fail(problem,
		     "its DWARF is compressed with zstd, which libdw %s cannot read; 'objcopy --decompress-debug-sections %s' unpacks it",
		     dwfl_version(NULL), escape(file->path));
	else
		fail(problem, "libdw %s cannot read the DWARF in %s: %s",
		     dwfl_version(NULL), escape(file->path), error);
}

static struct lines *open_file(const struct image *image,
			       const struct elf_file *file,
			       const struct image_paths *paths, char **problem)
{
	int fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	struct lines *lines = xcalloc(1, sizeof(*lines));
	Dwarf *dwarf = NULL;
	Dwfl_Module *module;
	Dwarf_Addr bias;

	lines->image = image;
	lines->dwfl = dwfl_begin(&callbacks);
	module = dwfl_report_offline(lines->dwfl, "", file->path, fd);
	if (!module)
		close(fd);
	else if (!dwfl_report_end(lines->dwfl, NULL, NULL))
		dwarf = dwfl_module_getdwarf(module, &bias);
	dwarf_errno();
	if (dwarf && open_shared(lines, dwarf, file, paths, problem))
		index_units(lines, dwarf, file);

	if (lines->nr_units) {
		place_extents(lines, module);
		return lines;
	}
	explain(file,
		dwarf ? dwarf_errmsg(0) ?: "it describes no code" :
			dwfl_errmsg(-1),
		problem);
	lines_close(lines);
	return NULL;
}

struct lines *lines_open(const struct image *image,
			 const struct image_paths *paths, char **problem)
{
	GElf_Shdr header;

	*problem = NULL;
	if (elf_has_dwarf(image->debug.elf, &header))
		return open_file(image, &image->debug, paths, problem);
	if (elf_has_dwarf(image->code.elf, &header))
		return open_file(image, &image->code, paths, problem);
	return NULL;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	for (size_t i = 0; i < lines->nr_units; i++) {
		free(lines->units[i].functions);
		free(lines->units[i].function_ranges.list);
	}
	dwfl_end(lines->dwfl);
	dwarf_end(lines->shared);
	elf_file_close(&lines->shared_file);
	strtab_free(&lines->strings);
	free(lines->extent_addresses);
	free(lines->unit_ranges.list);
	free(lines->units);
	free(lines);
}

/* These have no addresses of their own, but may hold functions that do. */
static bool is_container(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module ||
	       tag == DW_TAG_class_type || tag == DW_TAG_structure_type;
}

static void index_functions(struct unit *unit, Dwarf_Die *parent,
			    unsigned int nesting)
{
	Dwarf_Die die;

	if (nesting > MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    add_ranges(&unit->function_ranges, &die,
			       unit->nr_functions))
			*ARRAY_APPEND(unit->functions, unit->nr_functions) =
				die;
		/* A lambda or nested function lies within its parent's entry. */
		if (is_container(tag) || tag == DW_TAG_subprogram)
			index_functions(unit, &die, nesting + 1);
	} while (!dwarf_siblingof(&die, &die));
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

static void find_scopes(struct unit *unit, Dwarf_Addr address,
			struct scopes *scopes)
{
	const struct range *range;
	Dwarf_Die scope;

	if (!unit->is_indexed) {
		index_functions(unit, &unit->split, 0);
		sort_ranges(&unit->function_ranges);
		unit->is_indexed = true;
	}
	scopes->count = 0;
	range = find_range(&unit->function_ranges, address);
	if (!range)
		return;

	scope = unit->functions[range->owner];
	scopes->dies[scopes->count++] = scope;
	while (scopes->count < LINES_MAX_FRAMES &&
	       find_inner_scope(&scope, address))
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			scopes->dies[scopes->count++] = scope;
}

static const char *make_path(struct lines *lines, Dwarf_Die *unit,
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

static const char *full_path(struct lines *lines, Dwarf_Die *unit,
			     const char *file)
{
	if (unit != lines->last_unit || file != lines->last_file)
		lines->last_path = make_path(lines, unit, file);
	lines->last_unit = unit;
	lines->last_file = file;
	return lines->last_path;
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
	Dwarf_Attribute name;

	place->linkage_name = dwarf_formstring(
		dwarf_attr_integrate(scope, DW_AT_linkage_name, &name));
	place->function =
		strtab_intern(&lines->strings, dwarf_diename(scope) ?: "");
	place->first_line = 0;
	if (full_path(lines, unit, file) == place->file)
		place->first_line = number_attribute(scope, DW_AT_decl_line);
}

/* Returns the unit and stores the DWARF's @address, if the line is known. */
static struct unit *find_line(struct lines *lines, uint64_t offset,
			      Dwarf_Addr *address, struct source_place *place)
{
	const struct image_extent *extent;
	const struct range *range;
	struct unit *unit;
	Dwarf_Line *row;
	int line;

	extent = lines ? image_extent_at(lines->image, offset) : NULL;
	if (!extent)
		return NULL;
	*address = lines->extent_addresses[extent - lines->image->extents] +
		   offset - extent->offset;
	range = find_range(&lines->unit_ranges, *address);
	if (!range)
		return NULL;
	unit = &lines->units[range->owner];
	row = dwarf_getsrc_die(&unit->die, *address);
	if (!row || dwarf_lineno(row, &line) || line <= 0)
		return NULL;

	*place = (struct source_place){
		.file = full_path(lines, &unit->die,
				  dwarf_linesrc(row, NULL, NULL)),
		.function = strtab_intern(&lines->strings, ""),
		.line = line,
	};
	return unit;
}

bool lines_innermost(struct lines *lines, uint64_t offset,
		     struct source_place *place)
{
	Dwarf_Addr address;

	return find_line(lines, offset, &address, place);
}

size_t lines_at(struct lines *lines, uint64_t offset,
		struct source_place places[LINES_MAX_FRAMES])
{
	struct scopes scopes;
	Dwarf_Addr address;
	struct unit *unit = find_line(lines, offset, &address, places);

	if (!unit)
		return 0;
	find_scopes(unit, address, &scopes);
	for (size_t i = 0; i < scopes.count; i++) {
		Dwarf_Die *scope = &scopes.dies[scopes.count - 1 - i];

		set_function(lines, &unit->die, scope, &places[i]);
		if (i + 1 == scopes.count)
			break;
		places[i + 1].file =
			full_path(lines, &unit->die,
				  file_attribute(scope, DW_AT_call_file));
		places[i + 1].line = number_attribute(scope, DW_AT_call_line);
	}
	return scopes.count ?: 1;
}
