// SPDX-License-Identifier: GPL-2.0
/* libiberty's header clashes with lib/base/util.h, so it has this file to itself. */
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "lib/profile/demangle.h"

/* A name of 240 bytes can stand for hundreds of megabytes. */
#define PLAIN_LIMIT (16 << 10)

struct output {
	jmp_buf too_long;
	size_t length;
	char text[PLAIN_LIMIT];
};

/* The demanglers that call back keep their state on the stack. */
static void append(const char *text, size_t length, void *arg)
{
	struct output *out = arg;

	if (length > sizeof(out->text) - out->length)
		longjmp(out->too_long, 1);
	memcpy(out->text + out->length, text, length);
	out->length += length;
}

static bool demangle_into(struct output *out, const char *name)
{
	if (setjmp(out->too_long))
		return false;
	/* Rust goes first, since its older names are valid C++ ones too. */
	out->length = 0;
	if (rust_demangle_callback(name, DMGL_NO_OPTS, append, out))
		return true;
	out->length = 0;
	return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, append,
					  out);
}

char *demangle(const char *name)
{
	const char *suffix = strchrnul(name, '@');
	char *stem, *whole = NULL;
	struct output out;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return NULL;
	stem = strndup(name, suffix - name);
	if (stem && demangle_into(&out, stem) &&
	    asprintf(&whole, "%.*s%s", (int)out.length, out.text, suffix) < 0)
		whole = NULL;
	free(stem);
	return whole;
}
