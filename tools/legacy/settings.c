// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "legacy/legacy.h"
#include "legacy/settings.h"
#include "legacy/store.h"
#include "lib/base/file.h"

#define FORMAT 1
#define EVENT_KEY "CHOSEN_EVENTS_"

/* clang-format off */
#define TEXT(key, member) { key, offsetof(struct settings, member), 0, true }
#define NUMBER(key, member) { key, offsetof(struct settings, member), 0, false }
#define SEPARATION(bit) { #bit, offsetof(struct settings, separate), bit, false }
/* clang-format on */

static const struct key {
	const char *name;
	size_t offset;
	unsigned int bit;
	bool is_text;
} keys[] = {
	TEXT("SESSION_DIR", session_dir),
	TEXT("VMLINUX", vmlinux),
	TEXT("IMAGE_FILTER", images),
	SEPARATION(SEPARATE_LIB),
	SEPARATION(SEPARATE_KERNEL),
	SEPARATION(SEPARATE_THREAD),
	SEPARATION(SEPARATE_CPU),
	NUMBER("KERNEL_ONLY", kernel_only),
	NUMBER("CALLGRAPH", depth),
	NUMBER("BUF_SIZE", buffer_size),
	NUMBER("BUF_WATERSHED", buffer_watershed),
	NUMBER("CPU_BUF_SIZE", cpu_buffer_size),
};

static void set(struct settings *settings, const struct key *key,
		const char *value)
{
	void *member = (char *)settings + key->offset;
	uint64_t *number = member;

	if (!*value)
		return;
	if (key->is_text)
		*(const char **)member = xstrdup(value);
	else if (!key->bit)
		*number = parse_c_number(key->name, value);
	else if (parse_c_number(key->name, value))
		*number |= key->bit;
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && strchr(" \t\r", end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t");
}

/* OProfile's own file has more keys, which have no meaning here. */
static void read_line(struct settings *settings, char *line, const char *path)
{
	const char *name = trim(strsep(&line, "="));

	if (*name == '#' || (!*name && !line))
		return;
	if (!line)
		die("%s: '%s' is not of the form KEY=VALUE", path,
		    escape(name));
	line = trim(line);
	if (!strcmp(name, "FORMAT") && parse_c_number(name, line) > FORMAT)
		die("%s is from a later version; delete it to start afresh",
		    path);
	if (!strncmp(name, EVENT_KEY, strlen(EVENT_KEY)) && *line)
		strtab_add(&settings->events, line);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(name, keys[i].name))
			set(settings, &keys[i], line);
}

bool settings_load(struct settings *settings, const char *path)
{
	char *text, *rest, *error;
	size_t size;

	*settings = (struct settings){ .session_dir = STORE_SYSTEM,
				       .vmlinux = "",
				       .images = "" };
	if (access(path, F_OK) && errno == ENOENT)
		return false;
	text = read_file(path, &size, &error);
	if (!text)
		die("%s", error);
	for (rest = skip_byte_order_mark(text); rest;)
		read_line(settings, strsep(&rest, "\n"), path);
	free(text);
	return true;
}

/* To be freed. */
static char *format(const struct settings *settings)
{
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	fprintf(out, "FORMAT=%d\n", FORMAT);
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys);
	     key++) {
		const void *member = (const char *)settings + key->offset;
		const char *const *value = member;
		const uint64_t *number = member;

		if (key->is_text && strchr(*value, '\n'))
			die("cannot save '%s', which has a newline in it",
			    escape(*value));
		if (key->is_text)
			fprintf(out, "%s=%s\n", key->name, *value);
		else
			fprintf(out, "%s=%" PRIu64 "\n", key->name,
				key->bit ? !!(*number & key->bit) : *number);
	}
	fprintf(out, "NR_CHOSEN=%u\n", settings->events.nr_strings);
	for (uint32_t i = 0; i < settings->events.nr_strings; i++)
		fprintf(out, EVENT_KEY "%u=%s\n", i,
			settings->events.strings[i]);
	xclose_memstream(out);
	return text;
}

void settings_save(const struct settings *settings, const char *path)
{
	char *text = format(settings), *draft = xasprintf("%s.new", path);
	FILE *out = fopen(draft, "we");

	if (!out || fputs(text, out) < 0 || fclose(out) || rename(draft, path))
		die_errno("cannot write %s", path);
	free(draft);
	free(text);
}

bool settings_equal(const struct settings *a, const struct settings *b)
{
	char *one = format(a), *other = format(b);
	bool equal = !strcmp(one, other);

	free(one);
	free(other);
	return equal;
}

static void print_if_set(const char *title, uint64_t number)
{
	if (number)
		printf("%s: %" PRIu64 "\n", title, number);
}

void settings_print(const struct settings *settings)
{
	char *separate = separate_format(settings->separate);

	printf("Session-dir: %s\n", escape(settings->session_dir));
	for (uint32_t i = 0; i < settings->events.nr_strings; i++)
		printf("Event %u: %s\n", i,
		       escape(settings->events.strings[i]));
	for (char *comma = separate; (comma = strchr(comma, ','));)
		*comma = ' ';
	printf("Separate options: %s\n", separate);
	printf("vmlinux file: %s\n",
	       *settings->vmlinux ? escape(settings->vmlinux) : "none");
	printf("Image filter: %s\n",
	       *settings->images ? escape(settings->images) : "none");
	printf("Call-graph depth: %" PRIu64 "\n", settings->depth);
	print_if_set("Buffer size", settings->buffer_size);
	print_if_set("CPU buffer watershed", settings->buffer_watershed);
	print_if_set("CPU buffer size", settings->cpu_buffer_size);
	free(separate);
}

/* The first four are the bits, in order. */
static const struct {
	const char *word;
	unsigned int separate;
} separations[] = {
	{ "library", SEPARATE_LIB },
	{ "kernel", SEPARATE_LIB | SEPARATE_KERNEL },
	{ "thread", SEPARATE_THREAD },
	{ "cpu", SEPARATE_CPU },
	{ "lib", SEPARATE_LIB },
	{ "all", 2 * SEPARATE_CPU - 1 },
	{ "none", 0 },
};

bool separate_parse(const char *list, unsigned int *separate)
{
	struct strtab words = {};
	uint32_t known = 0;
	bool ok;

	*separate = 0;
	list_add(&words, list);
	for (uint32_t w = 0; w < words.nr_strings; w++) {
		for (size_t i = 0; i < ARRAY_SIZE(separations); i++) {
			if (strcmp(words.strings[w], separations[i].word) != 0)
				continue;
			*separate |= separations[i].separate;
			known++;
		}
	}
	ok = known == words.nr_strings;
	strtab_free(&words);
	return ok;
}

char *separate_format(unsigned int separate)
{
	char text[sizeof(",library,kernel,thread,cpu")], *end = text;

	for (int i = 0; 1U << i <= SEPARATE_CPU; i++)
		if (separate & 1U << i)
			end += sprintf(end, ",%s", separations[i].word);
	return xstrdup(end == text ? "none" : text + 1);
}

char *find_vmlinux(const char *path)
{
	char *real = realpath(path, NULL);

	if (!real)
		die_errno("cannot use the vmlinux file %s", escape(path));
	return real;
}
