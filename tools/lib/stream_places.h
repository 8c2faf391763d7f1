/* SPDX-License-Identifier: GPL-2.0 */
/* For lib/stream.c: from the cookies and addresses of a stream to locations. */
#ifndef NMIPROF_LIB_STREAM_PLACES_H
#define NMIPROF_LIB_STREAM_PLACES_H

#include "lib/stream.h"
#include "uapi/stream.h"

#define PLACES_GUESSES 65536

struct known_file;

struct places {
	struct profile *profile;
	const struct stream_options *options;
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

void places_init(struct places *places, struct profile *profile,
		 const struct stream_options *options);
void places_free(struct places *places);

/* The structures are in this machine's byte order, and have been checked. */
void places_add_file(struct places *places, const struct np_stream_file *file,
		     const char *path);
void places_add_symbol(struct places *places,
		       const struct np_stream_symbol *symbol, const char *name,
		       const char *module);

/* NULL for a cookie that was not announced. */
const char *places_path(struct places *places, uint64_t cookie);

/* The mapping of a cookie, which may be 0, or else PROFILE_NONE. */
uint32_t places_user_mapping(struct places *places, uint64_t cookie,
			     uint32_t pid);

uint32_t places_find_kernel_location(struct places *places, uint64_t address);

/* Most frames are in the kernel's own text, at an address that was met before. */
static inline uint32_t places_kernel_location(struct places *places,
					      uint64_t address)
{
	const struct profile *profile = places->profile;
	uint32_t *guess = &places->guesses[address % PLACES_GUESSES];

	if (address >= places->stext && address < places->etext &&
	    *guess < profile->nr_locations) {
		const struct location *known = &profile->locations[*guess];

		if (known->offset == address - places->stext &&
		    known->mapping == places->kernel &&
		    known->function != PROFILE_NONE)
			return *guess;
	}
	*guess = places_find_kernel_location(places, address);
	return *guess;
}

#endif
