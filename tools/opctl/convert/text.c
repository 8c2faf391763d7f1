// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "lib/base/escape.h"
#include "lib/base/file.h"
#include "lib/profile/naming.h"
#include "opctl/convert/text.h"

void text_reject(struct text *text, const char *why)
{
	if (!text->error)
		fail(&text->error, "%s, line %zu: %s", escape(text->name),
		     text->number, why);
}

static int next_byte(FILE *file)
{
	int c = getc_unlocked(file);

	if (c != '\r')
		return c;
	c = getc_unlocked(file);
	if (c != '\n')
		ungetc(c, file);
	return '\n';
}

/* Such as "grep --color=always" leaves. */
static void remove_colours(char *line)
{
	char *to = strchr(line, '\033');

	for (const char *from = to; from;) {
		const char *last = from;

		if (from[0] == '\033' && from[1] == '[')
			last = from + 2 + strspn(from + 2, "0123456789;");
		if (last != from && (*last == 'm' || *last == 'K')) {
			from = last + 1;
			continue;
		}
		*to++ = *from;
		from = *from ? from + 1 : NULL;
	}
}

static bool read_line(struct text *text)
{
	size_t length = 0;
	int c;

	if (!text->buffer)
		text->buffer = xmalloc(TEXT_LINE_LIMIT + 1);
	text->number++;
	while ((c = next_byte(text->file)) != EOF && c != '\n') {
		if (!c || length == TEXT_LINE_LIMIT) {
			text_reject(text, c ? "it is over the limit of 4 MiB" :
					      "it has a NUL byte");
			return false;
		}
		text->buffer[length++] = c;
	}
	if (c == EOF && !length)
		return false;
	text->buffer[length] = '\0';
	remove_colours(text->buffer);
	length = strlen(text->buffer);
	while (length && isspace((unsigned char)text->buffer[length - 1]))
		length--;
	text->buffer[length] = '\0';
	text->line = skip_byte_order_mark(text->buffer);
	return true;
}

bool text_next(struct text *text)
{
	while (!text->error && read_line(text)) {
		const char *line = text->line;

		/* The name of a task or a function may begin with one. */
		if (*line == '#' ? line[1] && line[1] != ' ' : *line)
			return true;
	}
	return false;
}

void text_free(struct text *text)
{
	free(text->buffer);
}

/*
 * Text does not tell which build an image was, nor what its addresses count
 * from.  As anonymous code, it is never looked up in a file that is here now.
 */
uint32_t text_add_frame(struct profile *profile, const struct text_frame *frame)
{
	struct mapping mapping = {
		.kind = frame->kernel ? MAPPING_KERNEL_ANON : MAPPING_ANON,
		.path = frame->image,
	};
	struct location location = {
		.offset = frame->address,
		.mapping = profile_add_mapping(profile, &mapping),
		.function = PROFILE_NONE,
	};

	if (frame->symbol) {
		char *plain = demangle(frame->symbol);
		struct function function = { .name = plain ?: frame->symbol,
					     .system_name = frame->symbol,
					     .mapping = location.mapping };

		location.function = profile_add_function(profile, &function);
		free(plain);
	}
	return profile_add_named_location(profile, &location);
}
