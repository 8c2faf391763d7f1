/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_LIB_ANALYSIS_GMON_H
#define NMIPROF_LIB_ANALYSIS_GMON_H

#include <stdio.h>

#include "lib/symbols/binaries.h"

/*
 * Writes one event's samples in one mapping as gprof's gmon.out.  Where gprof
 * expects the number of calls along an arc, it gets the samples under them.
 * Returns NULL, or a message to be freed, in which case it wrote nothing.
 */
char *gmon_write(FILE *out, struct binaries *binaries, uint32_t mapping,
		 uint32_t event);

#endif
