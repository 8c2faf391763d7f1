/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that ends the program when memory runs out. */
#ifndef NMIPROF_LIB_BASE_ALLOC_H
#define NMIPROF_LIB_BASE_ALLOC_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __printf
#define __printf(string, first) __attribute__((format(printf, string, first)))
#endif

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size)
	__attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length)
	__attribute__((returns_nonnull));
__printf(1, 2) char *xasprintf(const char *format, ...)
	__attribute__((returns_nonnull));
__printf(1, 0) char *xvasprintf(const char *format, va_list args)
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

/* Whether the last element and the last of @more have the same top bit. */
static inline bool array_is_roomy(size_t count, size_t more)
{
	return count && ((count - 1) ^ (count - 1 + more)) < count;
}

void *array_make_room(void *array, size_t count, size_t size);

/* The same for @more elements, which are not zeroed.  Yields the first. */
#define ARRAY_EXTEND(array, count, more)                                      \
	((array) = array_is_roomy((count), (more)) ?                          \
			   (array) :                                          \
			   array_make_room((array), (size_t)(count) + (more), \
					   sizeof(*(array))),                 \
	 &(array)[((count) += (more)) - (more)])

#endif
