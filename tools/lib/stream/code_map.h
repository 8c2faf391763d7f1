/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a process had mapped when its stack was copied. */
#ifndef NMIPROF_LIB_STREAM_CODE_MAP_H
#define NMIPROF_LIB_STREAM_CODE_MAP_H

#include "lib/stream/address_map.h"

struct code_range {
	uint64_t start, size;
	uint64_t offset; /* of @start in the mapping */
	uint64_t cookie;
	uint32_t mapping, pid; /* see code_range_resolve() */
};

/* It must not be looked into once its stream has been freed. */
struct code_map {
	struct address_map *files;
	uint32_t serial;
	unsigned int references;
	unsigned int nr_ranges;
	struct code_range ranges[]; /* in order of address */
};

/* With room for @nr_ranges, and none in it. */
struct code_map *code_map_new(struct address_map *files, size_t nr_ranges);
void code_map_put(struct code_map *code);

static inline struct code_map *code_map_get(struct code_map *code)
{
	code->references++;
	return code;
}

/* NULL if @address is in no code. */
static inline struct code_range *code_map_find(struct code_map *code,
					       uint64_t address)
{
	struct code_range *range = code->ranges;
	unsigned int nr = code->nr_ranges;

	for (; nr > 1; nr -= nr / 2)
		if (range[nr / 2].start <= address)
			range += nr / 2;
	return nr && address - range->start < range->size ? range : NULL;
}

/* The profile gets the mapping only now, as most ranges never have a frame. */
static inline void code_range_resolve(const struct code_map *code,
				      struct code_range *range, uint32_t pid)
{
	/* Anonymous code goes by the process, and two may share a map. */
	if (range->mapping == PROFILE_NONE ||
	    (!range->cookie && range->pid != pid)) {
		range->mapping = address_map_user_mapping(code->files,
							  range->cookie, pid);
		range->pid = pid;
	}
}

/* The maps that a stream may still refer to.  Zeroed, it is empty. */
struct code_maps {
	struct code_map ***by_writer; /* and then by serial */
	uint32_t nr_writers;
};

/* Takes a reference.  False if there can be no such writer. */
bool code_maps_add(struct code_maps *maps, uint32_t writer, uint32_t serial,
		   struct code_map *code);

/* NULL if it is not kept. */
struct code_map *code_maps_find(const struct code_maps *maps, uint32_t writer,
				uint32_t serial);

void code_maps_free(struct code_maps *maps);

#endif
