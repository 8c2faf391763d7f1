/* SPDX-License-Identifier: GPL-2.0 */
/* A function's name as people say it. */
#ifndef NMIPROF_LIB_PROFILE_BARE_NAME_H
#define NMIPROF_LIB_PROFILE_BARE_NAME_H

#include <stdbool.h>

/*
 * To be freed: @name with its namespaces, but with no return type, template
 * arguments, parameters, JIT tier, source position or compiler's suffix.
 */
char *bare_name(const char *name);

/* Is @name what the C library runs for @function on some kind of CPU? */
bool is_cpu_variant(const char *name, const char *function);

#endif
