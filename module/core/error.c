// SPDX-License-Identifier: GPL-2.0
/* A sentence to go with an errno, since echo shows only the errno. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/error.h"

static __printf(2, 0) void add_clause(struct np_error *why, const char *fmt,
				      va_list args)
{
	size_t used;
	char *c;

	if (why->text[0])
		strlcat(why->text, "; ", sizeof(why->text));
	used = strlen(why->text);
	vscnprintf(why->text + used, sizeof(why->text) - used, fmt, args);

	/* The sentence quotes what a user wrote, and others will read it. */
	for (c = why->text + used; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
}

int np_fail(struct np_error *why, int err, const char *fmt, ...)
{
	struct np_error fresh = {};
	va_list args;

	/* Not in place: an argument may be the old sentence. */
	va_start(args, fmt);
	add_clause(&fresh, fmt, args);
	va_end(args);
	*why = fresh;
	return err;
}

void np_error_append(struct np_error *why, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add_clause(why, fmt, args);
	va_end(args);
}
