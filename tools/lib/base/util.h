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

#ifndef __printf
#define __printf(string, first) __attribute__((format(printf, string, first)))
#endif

#define __maybe_unused __attribute__((unused))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, for qsort() callbacks; a subtraction could overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Warnings are warnx() and warn().  Pass outside text through escape(). */
#define die(...) errx(EXIT_FAILURE, __VA_ARGS__)
#define die_errno(...) err(EXIT_FAILURE, __VA_ARGS__)

/* These end the program when memory runs out. */
void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size)
	__attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length)
	__attribute__((returns_nonnull));
__printf(1, 2) char *xasprintf(const char *format, ...)
	__attribute__((returns_nonnull));
FILE *xopen_memstream(char **text, size_t *size)
	__attribute__((returns_nonnull));
void xclose_memstream(FILE *stream);

static inline void *array_grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two. */
	if (!(count & (count - 1)))
		array = xreallocarray(array, count ? 2 * count : 1, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

/*
 * Adds a zeroed element to a heap array and yields its address:
 *
 *	*ARRAY_APPEND(list->rows, list->nr_rows) = row;
 *
 * The capacity follows from the count, so the array must start as NULL and
 * grow only this way.  The count may be lowered.  Elements move as it grows.
 */
#define ARRAY_APPEND(array, count)                                 \
	((array) = array_grow((array), (count), sizeof(*(array))), \
	 &(array)[(count)++])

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
