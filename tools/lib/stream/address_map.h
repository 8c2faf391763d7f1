/* SPDX-License-Identifier: GPL-2.0 */
/* From the cookies and addresses of a stream to locations. */
#ifndef NMIPROF_LIB_STREAM_ADDRESS_MAP_H
#define NMIPROF_LIB_STREAM_ADDRESS_MAP_H

#include "lib/stream/options.h"
#include "uapi/stream.h"

#define ADDRESS_MAP_GUESSES 65536

struct known_file;

struct address_map {
	struct profile *profile;
	const struct stream_options *options;
	struct process_identity process; /* of the latest task */
	uint64_t stext, etext;

	/* private: */
	struct known_file *files;
	uint32_t nr_files;
	struct index file_index;
	struct strtab strings;
	void *symbols;
	uint32_t kernel;
	/* By its low bits, the location that a kernel address last had. */
	uint32_t *guesses;
};

void address_map_init(struct address_map *map, struct profile *profile,
		      const struct stream_options *options);
void address_map_free(struct address_map *map);

/* The structures are in this machine's byte order, and have been checked. */
void address_map_add_file(struct address_map *map,
			  const struct np_stream_file *file, const char *path);
void address_map_add_symbol(struct address_map *map,
			    const struct np_stream_symbol *symbol,
			    const char *name, const char *module);

/* NULL for a cookie that was not announced. */
const char *address_map_path(struct address_map *map, uint64_t cookie);

/* The mapping of a cookie, which may be 0, or else PROFILE_NONE. */
uint32_t address_map_user_mapping(struct address_map *map, uint64_t cookie,
				  uint32_t pid);

uint32_t address_map_find_kernel_location(struct address_map *map,
					  uint64_t address);

/* Most frames are in the kernel's own text, at an address that was met before. */
static inline uint32_t address_map_kernel_location(struct address_map *map,
						   uint64_t address)
{
	const struct profile *profile = map->profile;
	uint32_t *guess = &map->guesses[address % ADDRESS_MAP_GUESSES];

	if (address >= map->stext && address < map->etext &&
	    *guess < profile->nr_locations) {
		const struct location *known = &profile->locations[*guess];

		if (known->offset == address - map->stext &&
		    known->mapping == map->kernel &&
		    known->function != PROFILE_NONE)
			return *guess;
	}
	*guess = address_map_find_kernel_location(map, address);
	return *guess;
}

#endif
