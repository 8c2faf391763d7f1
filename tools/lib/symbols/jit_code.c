// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "lib/base/file.h"
#include "lib/base/util.h"
#include "lib/symbols/jit_code.h"

#define MAP_LIMIT (256L << 20)
#define ENTRIES_LIMIT (4U << 20)

#define DUMP_MAGIC 0x4a695444
#define DUMP_CYCLE_TIMES 1

struct dump_header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

enum {
	DUMP_LOAD,
	DUMP_MOVE
};

struct dump_prefix {
	uint32_t kind, size;
	uint64_t time;
};

/* Either follows a prefix. */
union dump_body {
	struct {
		uint64_t task, mapped_at, address, size, index;
		char name[SYMBOL_NAME_LIMIT];
	} load;
	struct {
		uint64_t task, mapped_at, from, to, size, index;
	} move;
};

static void add_entry(struct jit_code *code, const char *name, uint64_t start,
		      uint64_t size, uint64_t time)
{
	size_t count = code->entries.nr_symbols;

	if (count < ENTRIES_LIMIT)
		symtab_add(&code->entries, name, start, size,
			   SYMBOL_RANK_SIZED + count);
	if (count < code->entries.nr_symbols)
		*ARRAY_APPEND(code->times, count) = time;
}

/* A hexadecimal number and the blanks after it. */
static bool take_hex(char **text, uint64_t *value)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, text, 16);
	if (errno || !isblank((unsigned char)**text))
		return false;
	*text += strspn(*text, " \t");
	return true;
}

/* "START SIZE NAME" */
static void read_line(struct jit_code *code, char *line)
{
	uint64_t start, size;

	line[strcspn(line, "\r\n")] = '\0';
	line += strspn(line, " \t\xef\xbb\xbf");
	if (take_hex(&line, &start) && take_hex(&line, &size))
		add_entry(code, line, start, size, 0);
}

void jit_read_map(struct jit_code *code, FILE *file, bool complete)
{
	char line[SYMBOL_NAME_LIMIT];
	off_t next = code->position;
	size_t length = 0;
	int c;

	if (fseeko(file, next, SEEK_SET))
		return;
	while (next < MAP_LIMIT && (c = getc_unlocked(file)) != EOF) {
		next++;
		if (length < sizeof(line) - 1)
			line[length++] = c;
		if (c != '\n')
			continue;
		line[length] = '\0';
		read_line(code, line);
		code->position = next;
		length = 0;
	}
	line[length] = '\0';
	if (complete && next < MAP_LIMIT)
		read_line(code, line);
	if (complete || length == sizeof(line) - 1)
		code->position = next;
}

static void move_entry(struct jit_code *code, const union dump_body *body,
		       uint64_t time)
{
	const struct symtab *entries = &code->entries;

	for (size_t i = entries->nr_symbols; i--;) {
		char *name;

		if (entries->symbols[i].start != body->move.from)
			continue;
		name = xstrdup(symbol_name(entries, &entries->symbols[i]));
		add_entry(code, name, body->move.to, body->move.size, time);
		free(name);
		return;
	}
}

/* False at the end, which may be in the midst of a record. */
static bool read_record(struct jit_code *code, FILE *file)
{
	const size_t name_at = offsetof(union dump_body, load.name);
	struct dump_prefix prefix;
	union dump_body body;
	size_t size;

	if (fseeko(file, code->position, SEEK_SET) ||
	    !fread(&prefix, sizeof(prefix), 1, file) ||
	    prefix.size < sizeof(prefix))
		return false;
	size = MIN(prefix.size - sizeof(prefix), sizeof(body) - 1);
	if (prefix.kind <= DUMP_MOVE && size && !fread(&body, size, 1, file))
		return false;
	if (prefix.kind == DUMP_LOAD && size > name_at) {
		body.load.name[size - name_at] = '\0';
		add_entry(code, body.load.name, body.load.address,
			  body.load.size, prefix.time);
	} else if (prefix.kind == DUMP_MOVE && size >= sizeof(body.move)) {
		move_entry(code, &body, prefix.time);
	}
	code->position += prefix.size;
	return true;
}

void jit_read_dump(struct jit_code *code, FILE *file)
{
	struct dump_header header;

	if (!code->position) {
		rewind(file);
		if (!fread(&header, sizeof(header), 1, file) ||
		    header.magic != DUMP_MAGIC || header.size < sizeof(header))
			return;
		code->has_times = !(header.flags & DUMP_CYCLE_TIMES);
		code->position = header.size;
	}
	while (read_record(code, file))
		;
}

void jit_code_free(struct jit_code *code)
{
	symtab_free(&code->entries);
	free(code->times);
	*code = (struct jit_code){};
}

/* Takes @path over. */
static FILE *open_saved(char *path)
{
	int fd = open_regular(AT_FDCWD, path, 0);

	free(path);
	return fd < 0 ? NULL : fdopen(fd, "r");
}

void symtab_read_saved_jit(struct symtab *table, const char *root, uint32_t pid)
{
	FILE *file = open_saved(xasprintf("%s/tmp/perf-%u.map", root, pid));
	struct jit_code code = {};

	if (file) {
		jit_read_map(&code, file, true);
	} else {
		file = open_saved(xasprintf("%s/tmp/jit-%u.dump", root, pid));
		if (!file)
			return;
		jit_read_dump(&code, file);
	}
	fclose(file);
	free(code.times);
	*table = code.entries;
	symtab_sort(table);
}
