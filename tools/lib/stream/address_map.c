// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <string.h>

#include "lib/base/util.h"
#include "lib/stream/address_map.h"

static const struct file_version no_file;

struct known_file {
	struct file_version version;
	struct mapping image;
	/* Not until it has a location: most programs are only ever named. */
	uint32_t mapping;
};

/* The tree holds no two that overlap. */
struct known_symbol {
	uint64_t start, last;
	const char *name;
	struct mapping image;
	uint32_t mapping;
};

void address_map_init(struct address_map *map, struct profile *profile,
		      const struct stream_options *options)
{
	*map = (struct address_map){
		.profile = profile,
		.options = options,
		.kernel = PROFILE_NONE,
		.guesses = xcalloc(ADDRESS_MAP_GUESSES, sizeof(*map->guesses)),
	};
}

void address_map_free(struct address_map *map)
{
	tdestroy(map->symbols, free);
	free(map->guesses);
	free(map->files);
	index_free(&map->file_index);
	strtab_free(&map->strings);
}

static uint32_t add_mapping(struct address_map *map, struct mapping image,
			    const struct file_version *file)
{
	const struct stream_options *options = map->options;
	char hex[BUILD_ID_SIZE];
	uint32_t mapping;

	if (!image.build_id && options->identify)
		options->identify(&image, file, hex, options->arg);
	mapping = profile_add_mapping(map->profile, &image);
	if (options->mapped)
		options->mapped(mapping, file, options->arg);
	return mapping;
}

static struct known_file *find_file(struct address_map *map, uint64_t cookie)
{
	uint32_t hash = hash_finish(hash_word(0, cookie));

	index_for_each(&map->file_index, hash, slot)
		if (map->files[slot->id].version.cookie == cookie)
			return &map->files[slot->id];
	return NULL;
}

/* No file that could be found says what was at its offsets. */
static void make_nameless(struct address_map *map, struct mapping *image,
			  uint32_t flags)
{
	char *path = flags & NP_FILE_LOCKED ?
			     xstrdup("[locked mappings]") :
			     xasprintf("%s (rewritten)", image->path);

	*image = (struct mapping){ MAPPING_FILE,
				   strtab_intern(&map->strings, path), "",
				   .mtime = MAPPING_UNNAMED };
	free(path);
}

void address_map_add_file(struct address_map *map,
			  const struct np_stream_file *file, const char *path)
{
	struct known_file *known = find_file(map, file->cookie);
	bool special = file->flags & NP_FILE_SPECIAL;
	char hex[BUILD_ID_SIZE];

	if (!known) {
		index_add(&map->file_index,
			  hash_finish(hash_word(0, file->cookie)),
			  map->nr_files);
		known = ARRAY_APPEND(map->files, map->nr_files);
	}
	*known = (struct known_file){
		.version = { file->cookie, file->size, file->mtime_ns },
		.image.kind = special ? MAPPING_VDSO : MAPPING_FILE,
		.image.path = strtab_intern(&map->strings,
					    *path ? path : "[unknown file]"),
		.mapping = PROFILE_NONE,
	};
	if (file->flags & (NP_FILE_CHANGED | NP_FILE_LOCKED)) {
		make_nameless(map, &known->image, file->flags);
	} else if (file->build_id_size) {
		build_id_format(hex, file->build_id, file->build_id_size);
		known->image.build_id = strtab_intern(&map->strings, hex);
	} else {
		known->image.mtime = file->mtime_ns;
	}
}

const char *address_map_path(struct address_map *map, uint64_t cookie)
{
	const struct known_file *known = find_file(map, cookie);

	return known ? known->image.path : NULL;
}

uint32_t address_map_user_mapping(struct address_map *map, uint64_t cookie,
				  uint32_t pid)
{
	struct known_file *known;

	if (!cookie) {
		struct mapping anon = { MAPPING_ANON, "[anon]", "",
					.pid = pid };
		uint32_t id = add_mapping(map, anon, &no_file);

		if (map->options->owned && map->process.own_pid &&
		    map->process.pid == pid)
			map->options->owned(id, &map->process,
					    map->options->arg);
		return id;
	}
	known = find_file(map, cookie);
	if (!known)
		return PROFILE_NONE;
	if (known->mapping == PROFILE_NONE) {
		bool is_file = known->image.kind == MAPPING_FILE &&
			       known->image.mtime != MAPPING_UNNAMED;

		known->mapping =
			add_mapping(map, known->image,
				    is_file ? &known->version : &no_file);
	}
	return known->mapping;
}

static int compare_extents(const void *left, const void *right)
{
	const struct known_symbol *a = left, *b = right;

	return a->last < b->start ? -1 : a->start > b->last;
}

static struct known_symbol *find_symbol(const struct address_map *map,
					uint64_t start, uint64_t last)
{
	const struct known_symbol wanted = { .start = start, .last = last };
	struct known_symbol **node =
		tfind(&wanted, &map->symbols, compare_extents);

	return node ? *node : NULL;
}

void address_map_add_symbol(struct address_map *map,
			    const struct np_stream_symbol *symbol,
			    const char *name, const char *module)
{
	struct known_symbol *new = xcalloc(1, sizeof(*new)), *old;

	new->start = symbol->start;
	new->last = symbol->start + symbol->size - 1;
	new->name = strtab_intern(&map->strings, name);
	new->mapping = PROFILE_NONE;
	new->image.base = symbol->module_base;
	new->image.kind = new->image.base ? MAPPING_MODULE :
					    MAPPING_KERNEL_ANON;
	if (!*module)
		module = strncmp(name, "bpf_", 4) ? "[kernel-other]" : "[bpf]";
	new->image.path = strtab_intern(&map->strings, module);

	while ((old = find_symbol(map, new->start, new->last))) {
		tdelete(old, &map->symbols, compare_extents);
		free(old);
	}
	if (!tsearch(new, &map->symbols, compare_extents))
		die("out of memory");
}

static uint32_t core_location(struct address_map *map, uint64_t address)
{
	struct profile *profile = map->profile;
	const struct known_symbol *symbol;
	uint32_t location;

	if (map->kernel == PROFILE_NONE) {
		struct mapping kernel = { MAPPING_KERNEL, "[kernel]",
					  .base = map->stext };

		map->kernel = add_mapping(map, kernel, &no_file);
	}
	location = profile_add_location(profile, map->kernel,
					address - map->stext);
	if (profile->locations[location].function != PROFILE_NONE)
		return location;
	symbol = find_symbol(map, address, address);
	if (symbol && *symbol->name && symbol->start >= map->stext)
		location_set_symbol(profile, location, symbol->name,
				    symbol->start - map->stext);
	return location;
}

/*
 * Another module of the same name, or another BPF program, may have had this
 * offset before.  With no build ID to tell them apart, the later one gets a
 * mapping of its own, which differs in mtime alone.
 */
static uint32_t named_location(struct address_map *map,
			       struct known_symbol *symbol, uint64_t address)
{
	struct profile *profile = map->profile;
	uint64_t base = symbol->image.base;

	for (;; symbol->image.mtime++, symbol->mapping = PROFILE_NONE) {
		uint32_t location, function;

		if (symbol->mapping == PROFILE_NONE)
			symbol->mapping =
				add_mapping(map, symbol->image, &no_file);
		location = profile_add_location(profile, symbol->mapping,
						address - base);
		function = profile->locations[location].function;
		if (function == PROFILE_NONE)
			location_set_symbol(profile, location, symbol->name,
					    symbol->start - base);
		else if (strcmp(profile->functions[function].system_name,
				symbol->name) != 0)
			continue;
		return location;
	}
}

uint32_t address_map_find_kernel_location(struct address_map *map,
					  uint64_t address)
{
	static const struct mapping unknown = { MAPPING_KERNEL_ANON,
						"[kernel-unknown]",
						.build_id = "" };
	struct known_symbol *symbol;

	if (address >= map->stext && address < map->etext)
		return core_location(map, address);
	symbol = find_symbol(map, address, address);
	if (symbol && *symbol->name)
		return named_location(map, symbol, address);
	return profile_add_location(
		map->profile, add_mapping(map, unknown, &no_file), address);
}
