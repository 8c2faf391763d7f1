// SPDX-License-Identifier: GPL-2.0
/* libiberty's header clashes with lib/base/util.h, so it has this file to itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "lib/profile/demangle.h"

char *demangle(const char *name)
{
	const char *suffix = strchrnul(name, '@');
	char *stem, *plain, *whole;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return NULL;
	stem = strndup(name, suffix - name);
	if (!stem)
		return NULL;
	/* Rust goes first, since its older names are valid C++ ones too. */
	plain = rust_demangle(stem, DMGL_NO_OPTS);
	if (!plain)
		plain = cplus_demangle_v3(stem, DMGL_PARAMS | DMGL_ANSI);
	free(stem);
	if (!plain || !*suffix)
		return plain;
	if (asprintf(&whole, "%s%s", plain, suffix) < 0)
		whole = NULL;
	free(plain);
	return whole;
}
