/* SPDX-License-Identifier: GPL-2.0 */
/* Inlined functions as frames of a profile's stacks, from its images' DWARF. */
#ifndef NMIPROF_LIB_ANALYSIS_INLINES_H
#define NMIPROF_LIB_ANALYSIS_INLINES_H

#include "lib/symbols/image.h"

/*
 * Puts the functions that are inlined at each frame before it.  They become the
 * profile's last ->nr_inlined locations.  Warns of the images that have many
 * samples and no DWARF.  The profile must be sealed.
 */
void inlines_expand(struct profile *profile, const struct image_paths *paths);

/*
 * After that: keeps the samples that an annotation of the locations in @set
 * counts, each at its real function, and makes @set those real functions' places.
 * Returns whether any was in inlined code.
 */
bool inlines_fold(struct profile *profile, bool *set);

#endif
