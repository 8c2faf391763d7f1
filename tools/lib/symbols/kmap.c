// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/file.h"
#include "lib/base/util.h"
#include "lib/symbols/kmap.h"

#define SMALLEST_PAGE 4096

/*
 * A map has over 100,000 lines, and strtoull() and strtok() would take most of
 * readprof's time.  The table holds each digit's value plus one.
 */
static const uint8_t hex_digits[256] = {
	['0'] = 1,  ['1'] = 2,	['2'] = 3,  ['3'] = 4,	['4'] = 5,  ['5'] = 6,
	['6'] = 7,  ['7'] = 8,	['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
	['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
	['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static char *skip_blanks(char *at)
{
	while (is_blank(*at))
		at++;
	return at;
}

static char *trim_blanks(const char *start, char *end)
{
	while (end > start && is_blank(end[-1]))
		end--;
	*end = '\0';
	return end;
}

/* Returns the next field, or NULL if this one is not a hexadecimal number. */
static char *parse_hex_field(char *field, uint64_t *value)
{
	uint64_t sum = 0;
	char *at;

	for (at = field; hex_digits[(uint8_t)*at]; at++)
		sum = sum << 4 | (hex_digits[(uint8_t)*at] - 1);
	if (at == field || at - field > 16 || !is_blank(*at))
		return NULL;
	*value = sum;
	return skip_blanks(at);
}

static bool is_type_field(const char *field)
{
	return field[0] && is_blank(field[1]);
}

/* Cuts " [module]" off the name that ends at @end, and returns "module". */
static const char *split_module(char *name, char *end)
{
	char *bracket;

	if (end[-1] != ']')
		return NULL;
	bracket = strrchr(name, '[');
	if (!bracket || bracket == name || !is_blank(bracket[-1]))
		return NULL;
	end[-1] = '\0';
	trim_blanks(name, bracket - 1);
	return bracket + 1;
}

/* ADDRESS [SIZE] TYPE NAME [[MODULE]], without blanks at either end. */
static bool parse_symbol(char *line, char *end, struct kmap_symbol *symbol)
{
	char *at = parse_hex_field(line, &symbol->address);
	uint64_t size;

	if (at && !is_type_field(at))
		at = parse_hex_field(at, &size);
	if (!at || !is_type_field(at))
		return false;
	symbol->type = *at;
	at = skip_blanks(at + 1);
	symbol->name = at;
	symbol->module = split_module(at, end);
	return true;
}

/* nm lists these with no address. */
static bool is_undefined_symbol(const char *line)
{
	return is_type_field(line) && strchr("Uwv", *line);
}

bool kmap_is_landmark(const struct kmap_symbol *symbol, const char *name)
{
	const char *own = symbol->name;

	if (own[0] != '_' || symbol->module)
		return false;
	own += own[1] == '_';
	/* Half of a map may be __pfx_ names, so spare those the call. */
	return own[1] == name[1] && !strcmp(own, name);
}

/* Returns 0, or the number of the first line that is not a symbol. */
static size_t parse_lines(struct kmap *map, char *line, char *limit,
			  bool *has_stext)
{
	struct kmap_symbol symbol;
	char *newline, *end;

	for (size_t number = 1; line < limit; number++, line = newline + 1) {
		newline = memchr(line, '\n', limit - line) ?: limit;
		end = trim_blanks(line, newline);
		line = skip_blanks(line);
		if (line == end || is_undefined_symbol(line))
			continue;
		if (!parse_symbol(line, end, &symbol))
			return number;

		*ARRAY_APPEND(map->symbols, map->nr_symbols) = symbol;
		if (!*has_stext && kmap_is_landmark(&symbol, "_stext")) {
			map->stext = symbol.address;
			*has_stext = true;
		} else if (!map->etext && kmap_is_landmark(&symbol, "_etext")) {
			map->etext = symbol.address;
		}
	}
	return 0;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct kmap_symbol *a = left, *b = right;

	/* Names point into the text, so they give the order of the file. */
	return COMPARE(a->address, b->address) ?: COMPARE(a->name, b->name);
}

/* Only the modules at the end of kallsyms are out of order, as a rule. */
static void sort_symbols(struct kmap_symbol *symbols, size_t count)
{
	size_t head = 1, tail;
	struct kmap_symbol *rest;

	while (head < count &&
	       symbols[head - 1].address <= symbols[head].address)
		head++;

	tail = count - head;
	rest = xreallocarray(NULL, tail, sizeof(*rest));
	memcpy(rest, symbols + head, tail * sizeof(*rest));
	qsort(rest, tail, sizeof(*rest), compare_symbols);
	while (tail) {
		if (head && symbols[head - 1].address > rest[tail - 1].address)
			symbols[--count] = symbols[--head];
		else
			symbols[--count] = rest[--tail];
	}
	free(rest);
}

static const char *why_unusable(const struct kmap *map, bool has_stext)
{
	if (!map->nr_symbols)
		return "the map is empty";
	if (map->nr_symbols == 1 && strstr(map->symbols->name, "System.map"))
		return "this is Debian's stub; the real System.map is in the kernel's -dbg package, and /proc/kallsyms will do as well";
	if (map->nr_symbols == 1 && strchr(map->symbols->name, '\r'))
		return "its lines end in CR alone, not in LF or CRLF";
	if (!has_stext)
		return "there is no _stext, so this is not a kernel's map";
	if (!map->stext)
		return "the addresses are zero; the kernel shows them only to root, and to nobody if kernel.kptr_restrict is 2";
	if (map->etext && map->etext <= map->stext)
		return "_etext is not above _stext";
	return NULL;
}

struct kmap *kmap_parse(char *text, size_t size, const char *name, char **error)
{
	struct kmap *map = xcalloc(1, sizeof(*map));
	bool has_stext = false;
	const char *problem;
	size_t bad_line;

	map->text = text;
	bad_line = parse_lines(map, skip_byte_order_mark(text), text + size,
			       &has_stext);
	if (bad_line) {
		kmap_free(map);
		return fail(
			error,
			"%s:%zu: not a map line (ADDRESS TYPE NAME, in ASCII)",
			escape(name), bad_line);
	}
	problem = why_unusable(map, has_stext);
	if (problem) {
		kmap_free(map);
		return fail(error, "%s: %s", escape(name), problem);
	}
	sort_symbols(map->symbols, map->nr_symbols);
	return map;
}

struct kmap *kmap_load(const char *path, char **error)
{
	size_t size;
	char *text = read_file(path, &size, error);

	return text ? kmap_parse(text, size, path, error) : NULL;
}

void kmap_free(struct kmap *map)
{
	if (!map)
		return;
	free(map->symbols);
	free(map->text);
	free(map);
}

size_t kmap_first_above(const struct kmap *map, uint64_t address)
{
	size_t low = 0, high = map->nr_symbols;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (map->symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), wanted = strlen(suffix);

	return length >= wanted && !strcmp(text + length - wanted, suffix);
}

/* A label that the linker script puts at the edge of a section. */
static bool is_marker(const struct kmap_symbol *symbol)
{
	const char *name = symbol->name;

	return name[0] == '_' &&
	       (kmap_is_landmark(symbol, "_stext") ||
		kmap_is_landmark(symbol, "_text") ||
		ends_with(name, "_text_start") || ends_with(name, "_text_end"));
}

const struct kmap_symbol *kmap_best_alias(const struct kmap *map, size_t last)
{
	uint64_t address = map->symbols[last].address;
	const struct kmap_symbol *marker = NULL;

	for (size_t i = last + 1; i-- && map->symbols[i].address == address;) {
		const struct kmap_symbol *symbol = &map->symbols[i];

		if (!kmap_is_text(symbol) &&
		    !kmap_is_landmark(symbol, "_stext"))
			continue;
		if (!is_marker(symbol))
			return symbol;
		marker = marker ?: symbol;
	}
	return marker;
}

static bool same_image(const struct kmap_symbol *a, const struct kmap_symbol *b)
{
	if (a->module && b->module)
		return !strcmp(a->module, b->module);
	return a->module == b->module;
}

const struct kmap_symbol *kmap_lookup(const struct kmap *map, uint64_t address,
				      uint64_t *end)
{
	size_t next = kmap_first_above(map, address);
	const struct kmap_symbol *symbol;
	uint64_t limit;

	symbol = next ? kmap_best_alias(map, next - 1) : NULL;
	if (!symbol || (!symbol->module && symbol->address == map->etext))
		return NULL;

	limit = (symbol->address | (SMALLEST_PAGE - 1)) + 1;
	if (next < map->nr_symbols &&
	    (same_image(symbol, &map->symbols[next]) ||
	     map->symbols[next].address < limit))
		limit = map->symbols[next].address;
	if (address >= limit)
		return NULL;
	if (end)
		*end = limit;
	return symbol;
}

const struct kmap_symbol *kmap_find(const struct kmap *map, const char *name)
{
	for (size_t i = 0; i < map->nr_symbols; i++) {
		const struct kmap_symbol *symbol = &map->symbols[i];

		if (!symbol->module && !strcmp(symbol->name, name))
			return symbol;
	}
	return NULL;
}
