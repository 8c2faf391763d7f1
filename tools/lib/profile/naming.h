/* SPDX-License-Identifier: GPL-2.0 */
/* Names for a profile's images and locations, in the forms that it keeps. */
#ifndef NMIPROF_LIB_PROFILE_NAMING_H
#define NMIPROF_LIB_PROFILE_NAMING_H

#include "lib/profile/demangle.h"
#include "lib/profile/profile.h"

/* The mtime of a mapping that no file may name, such as one rewritten since. */
#define MAPPING_UNNAMED UINT64_MAX

/* A file as it was when it was sampled. */
struct file_version {
	uint64_t cookie; /* 0 if nothing is known */
	uint64_t size;
	uint64_t mtime_ns;
};

/* Room for the longest build ID that is kept, in hex. */
#define BUILD_ID_SIZE (2 * 64 + 1)

void build_id_format(char hex[BUILD_ID_SIZE], const void *bytes, size_t size);

/* @start is the offset of the function.  Its name is demangled. */
void location_set_symbol(struct profile *profile, uint32_t location,
			 const char *system_name, uint64_t start);

/* The writer then defines the location anew, for the samples from now on. */
void location_set_function(struct profile *profile, uint32_t location,
			   uint32_t function);

/*
 * A function whose bounds are known but whose name is not is called after its
 * start, as a location is after its offset.
 */
const char *nameless_function(char buffer[LOCATION_NAME_SIZE], uint64_t start);
bool is_nameless(const char *name, uint64_t start);
bool location_has_name(const struct profile *profile, uint32_t location);

/* Gives samples that were written before their name was known that name. */
void profile_apply_late_names(struct profile *profile);

/* The problems of a mapping whose names were read, as far as it has any. */
#define PROBLEM_STRIPPED "it is stripped; its debug symbols would name them"
#define PROBLEM_GAPS "its symbols leave these addresses out"

bool mapping_is_unread(const struct mapping *mapping);
void mapping_set_problem(struct profile *profile, uint32_t mapping,
			 const char *problem);

/* Does nothing if it has one, or if @hex is "". */
void mapping_set_build_id(struct profile *profile, uint32_t id,
			  const char *hex);

#endif
