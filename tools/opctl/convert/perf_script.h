/* SPDX-License-Identifier: GPL-2.0 */
/* The text that "perf script" prints. */
#ifndef NMIPROF_OPCTL_CONVERT_PERF_SCRIPT_H
#define NMIPROF_OPCTL_CONVERT_PERF_SCRIPT_H

#include "opctl/convert/text.h"

/* Does a sample begin with this line? */
bool is_perf_script_line(const char *line);

/* Reads from the current line on, into an empty @profile. */
void perf_script_read(struct text *text, struct profile *profile);

#endif
