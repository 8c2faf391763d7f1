/* SPDX-License-Identifier: GPL-2.0 */
/* From what the user typed to functions, saying what was taken. */
#ifndef NMIPROF_OPCTL_CHOOSE_H
#define NMIPROF_OPCTL_CHOOSE_H

#include "lib/profile/profile.h"

/*
 * A flag for each location, to be freed: is it in what the user means by @symbol?
 * Says what that was taken to be, or dies with the nearest names.
 */
bool *choose_symbol(const struct profile *profile, const char *symbol);

/* Would that find a function? */
bool can_choose_function(const struct profile *profile, const char *symbol);

#endif
