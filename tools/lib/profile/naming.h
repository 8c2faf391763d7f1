/* SPDX-License-Identifier: GPL-2.0 */
/* Names for a profile's images and locations, in the forms that it keeps. */
#ifndef NMIPROF_LIB_PROFILE_NAMING_H
#define NMIPROF_LIB_PROFILE_NAMING_H

#include "lib/profile/demangle.h"
#include "lib/profile/profile.h"

/* The mtime of a mapping that no file may name, such as one rewritten since. */
#define MAPPING_UNNAMED UINT64_MAX

/* Room for the longest build ID that is kept, in hex. */
#define BUILD_ID_SIZE (2 * 64 + 1)

void build_id_format(char hex[BUILD_ID_SIZE], const void *bytes, size_t size);

/* @start is the offset of the function.  Its name is demangled. */
void location_set_symbol(struct profile *profile, uint32_t location,
			 const char *system_name, uint64_t start);

#endif
