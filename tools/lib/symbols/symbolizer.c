// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/jit.h"
#include "lib/symbols/kmap.h"
#include "lib/symbols/symbolizer.h"

/* Above this many bytes of symbols, tables that a run did not use are dropped. */
#define SYMBOLS_BUDGET (32 << 20)

/* What is known of one mapping. */
struct source {
	struct symtab table;
	struct jit_map *jit;
	bool loaded;
	bool orphan; /* the JIT's process had gone at the end of the last run */
	uint32_t last_run;
};

struct symbolizer {
	struct profile *profile;
	struct symbolizer_options options;
	struct kmap *system_map;
	struct source *sources;
	uint32_t nr_sources;
	uint32_t run;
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

static struct image *open_image(const struct symbolizer *symbolizer,
				uint32_t id, char **error)
{
	const struct symbolizer_options *options = &symbolizer->options;
	const struct mapping *mapping = &symbolizer->profile->mappings[id];
	struct elf_file vdso;
	int fd = -1;

	if (mapping->kind == MAPPING_FILE && options->open_file)
		fd = options->open_file(id, options->arg);
	if (fd >= 0)
		return image_from_fd(mapping, fd, &options->paths, error);
	if (mapping->kind == MAPPING_VDSO && options->live &&
	    !*mapping->build_id && !strcmp(mapping->path, "[vdso]") &&
	    elf_file_own_vdso(&vdso))
		return image_from_file(mapping, vdso, &options->paths, error);
	return image_find(mapping,
			  profile_info(symbolizer->profile, INFO_KERNEL),
			  &options->paths, error);
}

static void load_image(const struct symbolizer *symbolizer, uint32_t mapping,
		       struct symtab *table)
{
	char *error = NULL;
	struct image *image = open_image(symbolizer, mapping, &error);

	if (image)
		symtab_read_image(table, image);
	else if (!symbolizer->options.live)
		warnx("%s", error);
	image_close(image);
	free(error);
}

static void load(struct symbolizer *symbolizer, uint32_t id,
		 struct symtab *table)
{
	const struct symbolizer_options *options = &symbolizer->options;
	const struct mapping *mapping = &symbolizer->profile->mappings[id];
	const struct image_paths *paths = &options->paths;

	if (mapping->kind == MAPPING_KERNEL) {
		if (symbolizer->system_map && !paths->vmlinux)
			load_system_map(symbolizer, id, table);
		else if (paths->vmlinux || !options->live)
			load_image(symbolizer, id, table);
	} else if (options->kernel_only) {
		return;
	} else if (mapping->kind == MAPPING_ANON) {
		if (options->live)
			symbolizer_watch_jit(symbolizer, id);
		else if (paths->sysroot)
			jit_map_read_saved(paths->sysroot, mapping->pid, table);
	} else if (mapping->kind == MAPPING_MODULE) {
		if (!options->live)
			load_image(symbolizer, id, table);
	} else if (mapping->kind != MAPPING_KERNEL_ANON) {
		load_image(symbolizer, id, table);
	}
}

static const struct symtab *symbols_of(struct symbolizer *symbolizer,
				       uint32_t mapping)
{
	struct source *source = source_of(symbolizer, mapping);

	if (!source->loaded)
		load(symbolizer, mapping, &source->table);
	source->loaded = true;
	if (source->jit && source->last_run != symbolizer->run)
		jit_map_update(source->jit, &source->table);
	source->last_run = symbolizer->run;
	return &source->table;
}

static size_t table_size(const struct symtab *table)
{
	return table->names_room + table->nr_symbols * sizeof(struct symbol);
}

static void unload(struct source *source)
{
	symtab_free(&source->table);
	jit_map_free(source->jit);
	*source = (struct source){};
}

static void trim(struct symbolizer *symbolizer)
{
	size_t size = 0;

	for (uint32_t i = 0; i < symbolizer->nr_sources; i++) {
		struct source *source = &symbolizer->sources[i];

		/* A process's last samples may come a run after its end. */
		if (source->orphan)
			unload(source);
		else if (source->jit)
			source->orphan = jit_map_is_orphan(source->jit);
		else
			size += table_size(&source->table);
	}
	for (uint32_t i = 0;
	     i < symbolizer->nr_sources && size > SYMBOLS_BUDGET; i++) {
		struct source *source = &symbolizer->sources[i];

		if (source->jit || source->last_run == symbolizer->run ||
		    !source->table.nr_symbols)
			continue;
		size -= table_size(&source->table);
		unload(source);
	}
}

void symbolizer_run(struct symbolizer *symbolizer)
{
	struct profile *profile = symbolizer->profile;
	uint32_t first = symbolizer->generation == profile->generation ?
				 symbolizer->next_location :
				 0;

	symbolizer->run++;
	for (uint32_t id = first; id < profile->nr_locations; id++) {
		const struct location *location = &profile->locations[id];
		const struct symtab *table;
		const struct symbol *symbol;

		if (location->function != PROFILE_NONE)
			continue;
		table = symbols_of(symbolizer, location->mapping);
		symbol = symtab_lookup(table, location->offset);
		if (symbol)
			location_set_symbol(profile, id,
					    symbol_name(table, symbol),
					    symbol->start);
	}
	symbolizer->next_location = profile->nr_locations;
	symbolizer->generation = profile->generation;
	trim(symbolizer);
}

void symbolizer_watch_jit(struct symbolizer *symbolizer, uint32_t mapping)
{
	struct source *source = source_of(symbolizer, mapping);

	if (!source->jit)
		source->jit = jit_map_watch(
			symbolizer->profile->mappings[mapping].pid);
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
		unload(&symbolizer->sources[i]);
	if (symbolizer->system_map)
		kmap_free(symbolizer->system_map);
	free(symbolizer->sources);
	free(symbolizer);
}
