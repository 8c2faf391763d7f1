/* SPDX-License-Identifier: GPL-2.0 */
/* Folded stacks: a line "outermost;...;innermost COUNT" for each. */
#ifndef NMIPROF_OPCTL_CONVERT_FOLDED_H
#define NMIPROF_OPCTL_CONVERT_FOLDED_H

#include "opctl/convert/text.h"

bool is_folded_line(const char *line);

/* Reads from the current line on, into an empty @profile. */
void folded_read(struct text *text, struct profile *profile);

#endif
