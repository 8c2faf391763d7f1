// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "lib/base/alloc.h"

static void *allocated(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *xmalloc(size_t size)
{
	return allocated(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return allocated(reallocarray(old, count ?: 1, size ?: 1));
}

void *array_make_room(void *array, size_t count, size_t size)
{
	size_t capacity = 1;

	while (capacity < count)
		capacity *= 2;
	return xreallocarray(array, capacity, size);
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return allocated(strndup(text, length));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return allocated(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

FILE *xopen_memstream(char **text, size_t *size)
{
	return allocated(open_memstream(text, size));
}

void xclose_memstream(FILE *stream)
{
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
}
