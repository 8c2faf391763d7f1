/* SPDX-License-Identifier: GPL-2.0 */
/* A set of strings, numbered from 0 in order of arrival.  Zeroed, it is empty. */
#ifndef NMIPROF_LIB_BASE_STRTAB_H
#define NMIPROF_LIB_BASE_STRTAB_H

#include "lib/base/index.h"

struct strtab {
	char **strings;
	uint32_t nr_strings;
	struct index index;
};

uint32_t strtab_add(struct strtab *table, const char *text);

/* The table's own copy: equal strings give equal pointers. */
const char *strtab_intern(struct strtab *table, const char *text);

/* Leaves the table empty. */
void strtab_free(struct strtab *table);

#endif
