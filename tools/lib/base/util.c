// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"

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
