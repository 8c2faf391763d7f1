// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "lib/base/util.h"
#include "lib/profile/bare_name.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define OPERATOR "operator"

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* V8 writes "JS:*walk /app/tree.js:3:14", where * or ~ is the tier.  Or NULL. */
static char *bare_script_name(const char *name)
{
	const char *at = name + strspn(name, LETTERS);

	if (at == name || at[0] != ':' || at[1] == ':')
		return NULL;
	at += 1 + strspn(at + 1, "*~^+'");
	if (starts_with(at, "get ") || starts_with(at, "set "))
		at += strlen("get ");
	return xstrndup(at, strcspn(at, " "));
}

/* What follows the bracket that closes the one at @text. */
static const char *skip_brackets(const char *text)
{
	const char open = *text, close = strchr("()<>[]{}", open)[1];
	size_t depth = 0;

	do {
		depth += *text == open;
		depth -= *text == close && !(close == '>' && text[-1] == '-');
	} while (*++text && depth);
	return text;
}

/* The bytes in "operator<<" or "operator new", if that is what starts at @at. */
static size_t operator_length(const char *name, const char *at)
{
	const char *end = at + strlen(OPERATOR);

	if (!starts_with(at, OPERATOR) ||
	    (at > name && at[-1] != ':' && at[-1] != ' '))
		return 0;
	if (starts_with(end, "()") || starts_with(end, "[]"))
		return end + 2 - at;
	if (*end == ' ')
		return strcspn(at, "(");
	if (!*end || isalnum((unsigned char)*end) || *end == '_')
		return 0;
	return end + strspn(end, "+-*/%^&|~!=<>,") - at;
}

static bool is_suffix(const char *text)
{
	static const char *const suffixes[] = {
		".abi0",  ".cold",	".constprop.", ".isra.",
		".llvm.", ".lto_priv.", ".part.",      ":/",
	};

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *suffix = suffixes[i];
		size_t length = strlen(suffix);

		if (starts_with(text, suffix) &&
		    (suffix[length - 1] == '/' ||
		     !isalpha((unsigned char)text[length])))
			return true;
	}
	return false;
}

char *bare_name(const char *name)
{
	char *bare = bare_script_name(name), *to;
	const char *at = name;

	if (bare)
		return bare;
	to = bare = xmalloc(strlen(name) + 1);
	while (*at && !is_suffix(at)) {
		size_t length = operator_length(name, at);

		if (length) {
			to = mempcpy(to, at, length);
			at += length + starts_with(at + length, " <");
		} else if (starts_with(at, "(*") &&
			   (at == name || at[-1] == '.')) {
			/* Go's main.(*Tree).Walk */
			at += strlen("(*");
		} else if (*at == '(') {
			at = skip_brackets(at);
			at += starts_with(at, " const::") ? strlen(" const") :
							    0;
			if (!starts_with(at, "::"))
				break;
			at += to == bare || to[-1] == ':' ? strlen("::") : 0;
		} else if (strchr("<[{", *at)) {
			at = skip_brackets(at);
		} else if (*at == ' ') {
			if (strchr("[(", *++at))
				break;
			to = bare;
		} else if (*at++ != ')') {
			*to++ = at[-1];
		}
	}
	*to = '\0';
	return bare;
}

bool is_cpu_variant(const char *name, const char *function)
{
	static const char *const kinds[] = {
		"a64fx",  "asimd", "avx",      "erms", "evex",
		"falkor", "fma",   "generic",  "ia32", "kunpeng",
		"mops",	  "neon",  "power",    "simd", "sse",
		"ssse3",  "sve",   "thunderx", "vfp",
	};
	size_t length = strlen(function);

	/* One piece of code has both names, and either may be the one shown. */
	if (!strcmp(function, "memcpy") && is_cpu_variant(name, "memmove"))
		return true;
	if (!starts_with(name, "__") || !starts_with(name + 2, function) ||
	    name[2 + length] != '_')
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (starts_with(name + 2 + length + 1, kinds[i]))
			return true;
	return false;
}
