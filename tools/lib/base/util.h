/* SPDX-License-Identifier: GPL-2.0 */
/* Errors, memory and numbers, for every tool. */
#ifndef NMIPROF_LIB_BASE_UTIL_H
#define NMIPROF_LIB_BASE_UTIL_H

#include <err.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

#define __maybe_unused __attribute__((unused))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, for qsort() callbacks; a subtraction could overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Warnings are warnx() and warn().  Pass outside text through escape(). */
#define die(...) errx(EXIT_FAILURE, __VA_ARGS__)
#define die_errno(...) err(EXIT_FAILURE, __VA_ARGS__)

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

/* True if all of @text is a number in @base: no sign, space or overflow. */
bool parse_u64(const char *text, int base, uint64_t *value);

/* The decimal argument of @option, or an error that gives the range. */
uint64_t parse_option_number(const char *option, const char *text, uint64_t min,
			     uint64_t max);

/* The same for a number that may have a fraction. */
double parse_option_real(const char *option, const char *text, double min,
			 double max);

/* Stores a message, for the caller to free, in *@error.  Returns NULL. */
__printf(2, 3) void *fail(char **error, const char *format, ...);

#endif
