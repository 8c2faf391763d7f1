// SPDX-License-Identifier: GPL-2.0
#include <sys/queue.h>

#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/symbols/live_files.h"
#include "lib/symbols/name_jobs.h"

/* Above this many bytes of symbols, the tables longest unused are dropped. */
#define CACHE_BUDGET (32 << 20)
/* The names that one address may have had in the time that is asked about. */
#define JIT_HISTORY 8

struct cached_table {
	TAILQ_ENTRY(cached_table) link;
	uint32_t mapping;
	struct symtab table;
	struct name_reply reply;
};

struct history {
	uint32_t entries[JIT_HISTORY];
	uint32_t count;
};

static TAILQ_HEAD(table_list,
		  cached_table) cache = TAILQ_HEAD_INITIALIZER(cache);
static size_t cache_size;

static struct offsets offsets_of(const struct name_request *request,
				 size_t size)
{
	return (struct offsets){ request->offsets,
				 (size - sizeof(*request)) / sizeof(uint64_t) };
}

static void set_problem(struct name_reply *reply, const char *problem)
{
	snprintf(reply->problem, sizeof(reply->problem), "%s", problem ?: "");
}

static void put_answer(FILE *out, struct name_answer answer, const char *name)
{
	char *plain = demangle(name);

	fwrite(&answer, sizeof(answer), 1, out);
	fwrite(name, strlen(name) + 1, 1, out);
	fputs(plain ?: "", out);
	putc('\0', out);
	free(plain);
}

static size_t size_of(const struct cached_table *cached)
{
	return sizeof(*cached) + symtab_size(&cached->table);
}

static void free_table(struct cached_table *cached)
{
	symtab_free(&cached->table);
	free(cached);
}

static void remove_table(struct cached_table *cached)
{
	TAILQ_REMOVE(&cache, cached, link);
	cache_size -= size_of(cached);
}

static void keep_table(struct cached_table *cached)
{
	while (!TAILQ_EMPTY(&cache) &&
	       cache_size + size_of(cached) > CACHE_BUDGET) {
		struct cached_table *oldest = TAILQ_LAST(&cache, table_list);

		remove_table(oldest);
		free_table(oldest);
	}
	TAILQ_INSERT_HEAD(&cache, cached, link);
	cache_size += size_of(cached);
}

static struct cached_table *take_table(uint32_t mapping)
{
	struct cached_table *cached = TAILQ_FIRST(&cache);

	while (cached && cached->mapping != mapping)
		cached = TAILQ_NEXT(cached, link);
	if (cached)
		remove_table(cached);
	return cached;
}

static struct cached_table *read_table(uint32_t mapping, struct offsets wanted)
{
	struct cached_table *cached = xcalloc(1, sizeof(*cached));
	struct name_reply *reply = &cached->reply;
	char *error = NULL;
	struct image *image = job_open_image(&error);

	cached->mapping = mapping;
	if (image) {
		symtab_read_for(&cached->table, image, wanted);
		elf_build_id(image->code.elf, reply->build_id);
		error = job_close_image(image);
	}
	if (error) {
		symtab_free(&cached->table);
		*reply->build_id = '\0';
	}
	reply->has_names = !error;
	reply->stamp = !error;
	set_problem(reply, error ?: symtab_lack(&cached->table));
	free(error);
	return cached;
}

char *name_file_offsets(const void *input, size_t size, FILE *out)
{
	const struct name_request *request = input;
	struct offsets wanted = offsets_of(request, size);
	struct cached_table *cached =
		take_table(request->mapping) ?:
			read_table(request->mapping, wanted);
	const struct symtab *table = &cached->table;
	char buffer[LOCATION_NAME_SIZE];

	fwrite(&cached->reply, sizeof(cached->reply), 1, out);
	for (size_t i = 0; i < wanted.count;) {
		const struct symbol *symbol =
			symtab_lookup(table, wanted.values[i]);
		size_t first = i++;

		if (!symbol)
			continue;
		while (i < wanted.count &&
		       wanted.values[i] - symbol->start < symbol->size)
			i++;
		put_answer(out,
			   (struct name_answer){ symbol->start, 0, first,
						 i - first },
			   symbol_label(table, symbol, buffer));
	}
	if (cached->reply.has_names && !table->partial)
		keep_table(cached);
	else
		free_table(cached);
	return NULL;
}

static void add_to_history(struct history *history, uint32_t entry,
			   bool ends_all_before)
{
	if (ends_all_before)
		history->count = 0;
	if (history->count == JIT_HISTORY)
		memmove(history->entries, history->entries + 1,
			--history->count * sizeof(entry));
	history->entries[history->count++] = entry;
}

static void put_histories(FILE *out, const struct jit_code *code,
			  struct offsets wanted, uint64_t horizon_ns)
{
	struct history *histories = xcalloc(wanted.count, sizeof(*histories));
	const struct symtab *entries = &code->entries;

	for (size_t entry = 0; entry < entries->nr_symbols; entry++) {
		const struct symbol *symbol = &entries->symbols[entry];

		for (size_t i = offsets_below(wanted, symbol->start);
		     i < wanted.count &&
		     wanted.values[i] - symbol->start < symbol->size;
		     i++)
			add_to_history(&histories[i], entry,
				       code->times[entry] <= horizon_ns);
	}
	for (size_t i = 0; i < wanted.count; i++) {
		for (uint32_t step = 0; step < histories[i].count; step++) {
			uint32_t entry = histories[i].entries[step];
			const struct symbol *symbol = &entries->symbols[entry];

			put_answer(out,
				   (struct name_answer){ symbol->start,
							 code->times[entry], i,
							 1 },
				   symbol_name(entries, symbol));
		}
	}
	free(histories);
}

char *name_jit_addresses(const void *input, size_t size, FILE *out)
{
	const struct name_request *request = input;
	struct name_reply reply = { .process = request->process };
	struct jit_view view = jit_look(&reply.process, request->directory);

	reply.has_names = view.code;
	reply.stamp = view.stamp;
	set_problem(&reply, view.code ? PROBLEM_GAPS : view.refusal);
	fwrite(&reply, sizeof(reply), 1, out);
	if (view.code && request->horizon_ns < view.ended_ns)
		put_histories(out, view.former, offsets_of(request, size),
			      request->horizon_ns);
	if (view.code)
		put_histories(out, view.code, offsets_of(request, size),
			      request->horizon_ns);
	return NULL;
}
