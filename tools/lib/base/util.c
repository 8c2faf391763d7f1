// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"

static void *allocated(void *memory)
{
	if (!memory)
		die("out of memory");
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

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return allocated(strndup(text, length));
}

static __printf(1, 0) char *xvasprintf(const char *format, va_list args)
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
		die("out of memory");
}

bool parse_u64(const char *text, int base, uint64_t *value)
{
	char *end;

	if (!isxdigit((unsigned char)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, base);
	return !errno && !*end;
}

uint64_t parse_option_number(const char *option, const char *text, uint64_t min,
			     uint64_t max)
{
	uint64_t value;

	if (!parse_u64(text, 10, &value) || value < min || value > max)
		die("%s takes a number from %" PRIu64 " to %" PRIu64
		    ", not '%s'",
		    option, min, max, escape(text));
	return value;
}

double parse_option_real(const char *option, const char *text, double min,
			 double max)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !(value >= min && value <= max))
		die("%s takes a number from %g to %g, not '%s'", option, min,
		    max, escape(text));
	return value;
}

void *fail(char **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*error = xvasprintf(format, args);
	va_end(args);
	return NULL;
}
