// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "lib/base/alloc.h"
#include "lib/base/escape.h"

static bool is_plain(char byte)
{
	return byte >= ' ' && byte <= '~' && byte != '\\';
}

/* These show nothing, but reorder the text or make two names look alike. */
static bool is_deceptive(wchar_t wide)
{
	switch (wide) {
	case 0x00ad:
	case 0x061c:
	case 0x200b:
	case 0x200e ... 0x200f:
	case 0x2028 ... 0x202e:
	case 0x2060 ... 0x206f:
	case 0xfeff:
	case 0xfff9 ... 0xfffb:
	case 0xe0000 ... 0xe007f:
		return true;
	default:
		return false;
	}
}

/* The bytes in the printable non-ASCII character at @text, or 0. */
static size_t wide_length(const char *text)
{
	static __thread locale_t utf8;
	mbstate_t state = {};
	locale_t previous;
	size_t length;
	wchar_t wide;

	if (!(*text & 0x80))
		return 0;

	/* Output must not depend on the user's locale. */
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	length = mbrtowc(&wide, text, strnlen(text, 4), &state);
	if (length > 4 || !iswprint(wide) || is_deceptive(wide))
		length = 0;
	uselocale(previous);
	return length;
}

char *escape_dup(const char *text, const char *also)
{
	static const char named[] = "\\\t\n\r", letters[] = "\\tnr";
	char *copy = xreallocarray(NULL, strlen(text) + 1, strlen("\\xNN"));
	char *to = copy;

	while (*text) {
		const char *name = strchr(named, *text);
		size_t length = wide_length(text);

		if (is_plain(*text) && !strchr(also, *text))
			length = 1;
		if (length)
			to = mempcpy(to, text, length);
		else if (name)
			to += sprintf(to, "\\%c", letters[name - named]);
		else
			to += sprintf(to, "\\x%02x", (unsigned char)*text);
		text += length ?: 1;
	}
	*to = '\0';
	return copy;
}

const char *escape(const char *text)
{
	static __thread char *slots[ESCAPE_SLOTS];
	static __thread unsigned int next;
	const char *end = text;
	int saved_errno = errno;
	char *copy;

	while (is_plain(*end))
		end++;
	if (!*end)
		return text;

	copy = escape_dup(text, "");
	next = (next + 1) % ESCAPE_SLOTS;
	free(slots[next]);
	slots[next] = copy;
	errno = saved_errno;
	return copy;
}

void fputs_escaped(const char *text, FILE *out)
{
	fputs(escape(text), out);
}

void fputs_source(const char *line, FILE *out)
{
	for (int column = 0; *line;) {
		size_t length = wide_length(line);

		if (is_plain(*line) || *line == '\\')
			length = 1;
		if (length) {
			fwrite(line, 1, length, out);
			column++;
		} else if (*line == '\t') {
			column += fprintf(out, "%*s", 8 - column % 8, "");
		} else {
			column += fprintf(out, "\\x%02x", (unsigned char)*line);
		}
		line += length ?: 1;
	}
}
