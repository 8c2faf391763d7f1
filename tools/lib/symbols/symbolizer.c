// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/jit_code.h"
#include "lib/symbols/kmap.h"
#include "lib/symbols/symbolizer.h"

struct source {
	struct symtab table;
	bool loaded;
};

struct symbolizer {
	struct profile *profile;
	struct symbolizer_options options;
	struct kmap *system_map;
	struct source *sources;
	uint32_t nr_sources;
	/* Locations before this one, of this generation, have been tried. */
	uint32_t next_location;
	uint32_t generation;
};

static struct source *source_of(struct symbolizer *symbolizer, uint32_t mapping)
{
	while (symbolizer->nr_sources <= mapping)
		ARRAY_APPEND(symbolizer->sources, symbolizer->nr_sources);
	return &symbolizer->sources[mapping];
}

/*
 * A map has no build ID, but the names that the recording already holds can
 * show it to be another kernel's.  Aliases differ, so go by where they start.
 */
static bool contradicts(const struct profile *profile, uint32_t mapping,
			const struct symtab *table)
{
	uint32_t agree = 0, differ = 0;

	for (uint32_t i = 0; i < profile->nr_functions; i++) {
		const struct function *known = &profile->functions[i];
		const struct symbol *symbol;

		if (known->mapping != mapping)
			continue;
		symbol = symtab_lookup(table, known->start);
		if (symbol && symbol->start == known->start)
			agree++;
		else if (symbol)
			differ++;
	}
	return differ > agree;
}

static void load_system_map(struct symbolizer *symbolizer, uint32_t mapping,
			    struct symtab *table)
{
	symtab_read_kmap(table, symbolizer->system_map);
	if (!contradicts(symbolizer->profile, mapping, table))
		return;
	warnx("%s is the map of another kernel than was recorded; not using it",
	      escape(symbolizer->options.paths.system_map));
	symtab_free(table);
}

static int compare_offsets(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Of a huge table, only what this run needs is kept. */
static void read_wanted(const struct profile *profile, uint32_t mapping,
			struct symtab *table, const struct image *image)
{
	uint64_t *offsets = NULL;
	size_t count = 0;

	for (uint32_t id = 0; id < profile->nr_locations; id++)
		if (profile->locations[id].mapping == mapping)
			*ARRAY_APPEND(offsets, count) =
				profile->locations[id].offset;
	if (count)
		qsort(offsets, count, sizeof(*offsets), compare_offsets);
	symtab_read_for(table, image, (struct offsets){ offsets, count });
	free(offsets);
}

static void load_image(const struct symbolizer *symbolizer, uint32_t mapping,
		       struct symtab *table, bool quiet)
{
	struct profile *profile = symbolizer->profile;
	char *error = NULL;
	struct image *image = image_find(&profile->mappings[mapping],
					 profile_info(profile, INFO_KERNEL),
					 &symbolizer->options.paths, &error);

	if (image) {
		read_wanted(profile, mapping, table, image);
		mapping_set_problem(profile, mapping, symtab_lack(table));
	} else if (!quiet) {
		warnx("%s", error);
	}
	image_close(image);
	free(error);
}

static void load(struct symbolizer *symbolizer, uint32_t id,
		 struct symtab *table)
{
	const struct symbolizer_options *options = &symbolizer->options;
	const struct mapping *mapping = &symbolizer->profile->mappings[id];
	const struct image_paths *paths = &options->paths;
	bool is_kernel = mapping->kind == MAPPING_KERNEL;

	if (mapping->mtime == MAPPING_UNNAMED ||
	    mapping->kind == MAPPING_KERNEL_ANON)
		return;
	if (is_kernel && symbolizer->system_map && !paths->vmlinux) {
		load_system_map(symbolizer, id, table);
	} else if (is_kernel && paths->vmlinux) {
		load_image(symbolizer, id, table, options->quiet);
	} else if (options->kernel_only) {
		if (options->by_build_id && *mapping->build_id)
			load_image(symbolizer, id, table, true);
	} else if (mapping->kind != MAPPING_ANON) {
		load_image(symbolizer, id, table, options->quiet);
	} else if (paths->sysroot) {
		symtab_read_saved_jit(table, paths->sysroot, mapping->pid);
	}
}

static const struct symtab *symbols_of(struct symbolizer *symbolizer,
				       uint32_t mapping)
{
	struct source *source = source_of(symbolizer, mapping);

	if (!source->loaded)
		load(symbolizer, mapping, &source->table);
	source->loaded = true;
	return &source->table;
}

void symbolizer_run(struct symbolizer *symbolizer)
{
	struct profile *profile = symbolizer->profile;
	uint32_t first = symbolizer->generation == profile->generation ?
				 symbolizer->next_location :
				 0;
	char buffer[LOCATION_NAME_SIZE];

	for (uint32_t id = first; id < profile->nr_locations; id++) {
		const struct location *location = &profile->locations[id];
		const struct symtab *table;
		const struct symbol *symbol;

		if (location_has_name(profile, id))
			continue;
		table = symbols_of(symbolizer, location->mapping);
		symbol = symtab_lookup(table, location->offset);
		if (symbol)
			location_set_symbol(profile, id,
					    symbol_label(table, symbol, buffer),
					    symbol->start);
	}
	for (uint32_t i = 0; i < symbolizer->nr_sources; i++) {
		if (symbolizer->sources[i].table.partial) {
			symtab_free(&symbolizer->sources[i].table);
			symbolizer->sources[i].loaded = false;
		}
	}
	symbolizer->next_location = profile->nr_locations;
	symbolizer->generation = profile->generation;
}

static void check_paths(const struct image_paths *paths)
{
	struct elf_file vmlinux;
	struct stat status;

	if (paths->sysroot) {
		if (stat(paths->sysroot, &status))
			die_errno("cannot use the sysroot %s",
				  escape(paths->sysroot));
		if (!S_ISDIR(status.st_mode))
			die("the sysroot %s is not a directory",
			    escape(paths->sysroot));
	}
	if (paths->vmlinux) {
		if (access(paths->vmlinux, R_OK))
			die_errno("cannot read %s", escape(paths->vmlinux));
		if (!elf_file_open(&vmlinux, paths->vmlinux))
			die("%s is not an ELF file", escape(paths->vmlinux));
		elf_file_close(&vmlinux);
	}
}

struct symbolizer *symbolizer_new(struct profile *profile,
				  const struct symbolizer_options *options)
{
	struct symbolizer *symbolizer = xcalloc(1, sizeof(*symbolizer));
	char *error;

	check_paths(&options->paths);
	symbolizer->profile = profile;
	symbolizer->options = *options;
	if (options->paths.system_map) {
		symbolizer->system_map =
			kmap_load(options->paths.system_map, &error);
		if (!symbolizer->system_map)
			die("%s", error);
	}
	return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	for (uint32_t i = 0; i < symbolizer->nr_sources; i++)
		symtab_free(&symbolizer->sources[i].table);
	kmap_free(symbolizer->system_map);
	free(symbolizer->sources);
	free(symbolizer);
}
