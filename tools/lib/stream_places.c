// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <string.h>

#include "lib/stream_places.h"
#include "lib/symbolizer.h"
#include "lib/util.h"

struct known_file {
	uint64_t cookie;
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

void places_init(struct places *places, struct profile *profile,
		 const struct stream_options *options)
{
	*places = (struct places){
		.profile = profile,
		.options = options,
		.kernel = PROFILE_NONE,
		.guesses = xcalloc(PLACES_GUESSES, sizeof(*places->guesses)),
	};
}

void places_free(struct places *places)
{
	tdestroy(places->symbols, free);
	free(places->guesses);
	free(places->files);
	index_free(&places->file_index);
	strtab_free(&places->strings);
}

static uint32_t add_mapping(struct places *places, struct mapping image,
			    uint64_t cookie)
{
	const struct stream_options *options = places->options;
	char hex[BUILD_ID_SIZE];
	uint32_t mapping;

	if (!image.build_id && options->identify)
		options->identify(&image, cookie, hex, options->arg);
	mapping = profile_add_mapping(places->profile, &image);
	if (options->mapped)
		options->mapped(mapping, cookie, options->arg);
	return mapping;
}

static struct known_file *find_file(struct places *places, uint64_t cookie)
{
	uint32_t hash = hash_finish(hash_word(0, cookie));

	index_for_each(&places->file_index, hash, slot)
		if (places->files[slot->id].cookie == cookie)
			return &places->files[slot->id];
	return NULL;
}

void places_add_file(struct places *places, const struct np_stream_file *file,
		     const char *path)
{
	const struct stream_options *options = places->options;
	struct known_file *known = find_file(places, file->cookie);
	bool special = file->flags & NP_FILE_SPECIAL;
	char hex[BUILD_ID_SIZE];

	if (!known) {
		index_add(&places->file_index,
			  hash_finish(hash_word(0, file->cookie)),
			  places->nr_files);
		known = ARRAY_APPEND(places->files, places->nr_files);
	}
	*known = (struct known_file){
		.cookie = file->cookie,
		.image.kind = special ? MAPPING_VDSO : MAPPING_FILE,
		.image.path = strtab_intern(&places->strings,
					    *path ? path : "[unknown file]"),
		.mapping = PROFILE_NONE,
	};
	if (file->build_id_size) {
		build_id_format(hex, file->build_id, file->build_id_size);
		known->image.build_id = strtab_intern(&places->strings, hex);
	} else {
		known->image.mtime = file->mtime_ns;
	}
	if (!special && options->announced)
		options->announced(file->cookie, options->arg);
}

const char *places_path(struct places *places, uint64_t cookie)
{
	const struct known_file *known = find_file(places, cookie);

	return known ? known->image.path : NULL;
}

uint32_t places_user_mapping(struct places *places, uint64_t cookie,
			     uint32_t pid)
{
	struct known_file *known;

	if (!cookie) {
		struct mapping anon = { MAPPING_ANON, "[anon]", "",
					.pid = pid };

		return add_mapping(places, anon, 0);
	}
	known = find_file(places, cookie);
	if (!known)
		return PROFILE_NONE;
	if (known->mapping == PROFILE_NONE)
		known->mapping = add_mapping(
			places, known->image,
			known->image.kind == MAPPING_FILE ? cookie : 0);
	return known->mapping;
}

static int compare_extents(const void *left, const void *right)
{
	const struct known_symbol *a = left, *b = right;

	return a->last < b->start ? -1 : a->start > b->last;
}

static struct known_symbol *find_symbol(const struct places *places,
					uint64_t start, uint64_t last)
{
	const struct known_symbol wanted = { .start = start, .last = last };
	struct known_symbol **node =
		tfind(&wanted, &places->symbols, compare_extents);

	return node ? *node : NULL;
}

void places_add_symbol(struct places *places,
		       const struct np_stream_symbol *symbol, const char *name,
		       const char *module)
{
	struct known_symbol *new = xcalloc(1, sizeof(*new)), *old;

	new->start = symbol->start;
	new->last = symbol->start + symbol->size - 1;
	new->name = strtab_intern(&places->strings, name);
	new->mapping = PROFILE_NONE;
	new->image.base = symbol->module_base;
	new->image.kind = new->image.base ? MAPPING_MODULE :
					    MAPPING_KERNEL_ANON;
	if (!*module)
		module = strncmp(name, "bpf_", 4) ? "[kernel-other]" : "[bpf]";
	new->image.path = strtab_intern(&places->strings, module);

	while ((old = find_symbol(places, new->start, new->last))) {
		tdelete(old, &places->symbols, compare_extents);
		free(old);
	}
	if (!tsearch(new, &places->symbols, compare_extents))
		die("out of memory");
}

static uint32_t core_location(struct places *places, uint64_t address)
{
	struct profile *profile = places->profile;
	const struct known_symbol *symbol;
	uint32_t location;

	if (places->kernel == PROFILE_NONE) {
		struct mapping kernel = { MAPPING_KERNEL, "[kernel]",
					  .base = places->stext };

		places->kernel = add_mapping(places, kernel, 0);
	}
	location = profile_add_location(profile, places->kernel,
					address - places->stext);
	if (profile->locations[location].function != PROFILE_NONE)
		return location;
	symbol = find_symbol(places, address, address);
	if (symbol && *symbol->name && symbol->start >= places->stext)
		location_set_symbol(profile, location, symbol->name,
				    symbol->start - places->stext);
	return location;
}

/*
 * Another module of the same name, or another BPF program, may have had this
 * offset before.  With no build ID to tell them apart, the later one gets a
 * mapping of its own, which differs in mtime alone.
 */
static uint32_t named_location(struct places *places,
			       struct known_symbol *symbol, uint64_t address)
{
	struct profile *profile = places->profile;
	uint64_t base = symbol->image.base;

	for (;; symbol->image.mtime++, symbol->mapping = PROFILE_NONE) {
		uint32_t location, function;

		if (symbol->mapping == PROFILE_NONE)
			symbol->mapping = add_mapping(places, symbol->image, 0);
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

uint32_t places_find_kernel_location(struct places *places, uint64_t address)
{
	static const struct mapping unknown = { MAPPING_KERNEL_ANON,
						"[kernel-unknown]",
						.build_id = "" };
	struct known_symbol *symbol;

	if (address >= places->stext && address < places->etext)
		return core_location(places, address);
	symbol = find_symbol(places, address, address);
	if (symbol && *symbol->name)
		return named_location(places, symbol, address);
	return profile_add_location(places->profile,
				    add_mapping(places, unknown, 0), address);
}
