// SPDX-License-Identifier: GPL-2.0
/* The layouts of opctl annotate. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/amount.h"
#include "opctl/annotate/listing.h"
#include "opctl/terminal.h"

#define COLUMN_WIDTH 16
#define PERCENT_WIDTH 8
#define CODE_WIDTH 40

/* A longer run of lines with no samples is shown by its ends. */
#define LONGEST_GAP 60
#define GAP_CONTEXT 5

/* The lines of one function, real or inlined, in one file. */
struct block {
	struct source_place place; /* of the hottest line */
	bool inlined;
	uint64_t hottest, samples;
	unsigned int first_line, last_line;
};

struct blocks {
	struct block *blocks;
	size_t count;
};

static int column_width(const struct listing *listing, uint32_t event)
{
	return MAX(COLUMN_WIDTH,
		   strlen(escape(listing->profile->events[event].name)) + 1);
}

/* @samples is NULL for a row that has none. */
static void print_margin(const struct listing *listing, const uint64_t *samples,
			 bool hottest)
{
	printf("%s%c%s", colour(COLOUR_BOLD), hottest ? '>' : ' ',
	       colour(COLOUR_PLAIN));
	for (uint32_t e = listing->first_event; e < listing->end_event; e++) {
		int width = column_width(listing, e);
		double share;

		if (!samples || !samples[e]) {
			printf("%*s", width, "");
			continue;
		}
		share = percent_of(samples[e], listing->sums.samples[e]);
		printf("%s%*" PRIu64 " %6.2f%%%s",
		       colour(colour_of_share(share)), width - PERCENT_WIDTH,
		       samples[e], share, colour(COLOUR_PLAIN));
	}
	fputs("  ", stdout);
}

/* Ends the row of an instruction or a line that branches were taken from. */
static void print_branch_mark(const struct listing *listing,
			      const uint64_t *samples)
{
	double missed;

	if (!samples || listing->taken == PROFILE_NONE ||
	    listing->mispredicted == PROFILE_NONE || !samples[listing->taken])
		return;
	missed = percent_of(samples[listing->mispredicted],
			    samples[listing->taken]);
	printf("  %s<- taken, %.1f%% mispredicted%s",
	       colour(colour_of_share(missed)), missed, colour(COLOUR_PLAIN));
}

static void print_place(const struct source_place *place)
{
	printf("%s:%u", escape(basename(place->file)), place->line);
}

static const struct line_sum *hottest_line(const struct listing *listing)
{
	const struct line_sum *best = NULL;

	for (size_t i = 0; i < listing->sums.nr_lines; i++) {
		const struct line_sum *sum = &listing->sums.lines[i];

		if (sum->self[listing->lead] >
		    (best ? best->self[listing->lead] : 0))
			best = sum;
	}
	return best;
}

static const struct offset_sum *hottest_offset(const struct listing *listing)
{
	const struct offset_sum *best = listing->sums.offsets;

	for (size_t i = 1; i < listing->sums.nr_offsets; i++)
		if (listing->sums.offsets[i].samples[listing->lead] >
		    best->samples[listing->lead])
			best = &listing->sums.offsets[i];
	return best;
}

static void print_hottest(const struct listing *listing)
{
	const struct line_sum *line = hottest_line(listing);
	const struct offset_sum *offset = hottest_offset(listing);
	const struct instruction *instruction =
		disassembly_at(&listing->code, offset->offset);
	uint64_t total = listing->sums.samples[listing->lead];

	if (line) {
		fputs("  hottest line: ", stdout);
		print_place(&line->place);
		printf(" (%.2f%%)\n",
		       percent_of(line->self[listing->lead], total));
	}
	if (instruction)
		printf("  hottest instruction: %" PRIx64 " (%.2f%%)\n",
		       instruction->address,
		       percent_of(offset->samples[listing->lead], total));
}

void listing_print_heading(const struct listing *listing)
{
	const struct event *events = listing->profile->events;

	printf("%s%s%s in %s\n", colour(COLOUR_BOLD),
	       escape(listing->function->name), colour(COLOUR_PLAIN),
	       escape(binary_path(listing->binary)));
	for (uint32_t e = listing->first_event; e < listing->end_event; e++) {
		uint64_t samples = listing->sums.samples[e];

		printf("  %s: %" PRIu64 "%s, %.2f%% of all",
		       escape(events[e].name), samples,
		       event_is_branches(&events[e]) ? "" : " samples",
		       percent_of(samples, events[e].samples));
		if (event_is_timed_wall(&events[e]))
			printf("; %s, with its callees",
			       amount_of_samples(&events[e], samples).text);
		putchar('\n');
	}
	print_hottest(listing);

	printf("\n %s", colour(COLOUR_BOLD));
	for (uint32_t e = listing->first_event; e < listing->end_event; e++)
		printf("%*s", column_width(listing, e), escape(events[e].name));
	printf("%s\n", colour(COLOUR_PLAIN));
}

static struct block *find_block(const struct blocks *blocks,
				const struct source_place *place, bool inlined)
{
	for (size_t i = 0; i < blocks->count; i++) {
		struct block *block = &blocks->blocks[i];

		if (block->inlined == inlined &&
		    block->place.file == place->file &&
		    block->place.function == place->function)
			return block;
	}
	return NULL;
}

static void widen_block(struct block *block, const struct source_place *place)
{
	block->first_line = MIN(block->first_line, place->line);
	if (place->first_line)
		block->first_line = MIN(block->first_line, place->first_line);
	block->last_line = MAX(block->last_line, place->line);
}

static void add_line(struct blocks *blocks, const struct line_sum *sum,
		     uint64_t samples)
{
	struct block *block = find_block(blocks, &sum->place, sum->inlined);

	if (!block) {
		block = ARRAY_APPEND(blocks->blocks, blocks->count);
		block->place = sum->place;
		block->inlined = sum->inlined;
		block->first_line = sum->place.line;
	}
	if (samples > block->hottest) {
		block->hottest = samples;
		block->place = sum->place;
	}
	block->samples += samples;
	widen_block(block, &sum->place);
}

/* DWARF does not say where a function's source ends, but its code does. */
static void widen_to_all_code(const struct listing *listing,
			      struct blocks *blocks)
{
	const struct symbol *symbol =
		binary_symbol(listing->binary, listing->sums.offsets->offset);
	struct source_place places[LINES_MAX_FRAMES];

	for (uint64_t at = 0; symbol && at < symbol->size; at++) {
		size_t depth = lines_at(binary_lines(listing->binary),
					symbol->start + at, places);

		for (size_t i = 0; i < depth; i++) {
			struct block *block =
				find_block(blocks, &places[i], i + 1 < depth);

			if (block && places[i].line >= places[i].first_line)
				widen_block(block, &places[i]);
		}
	}
}

static int compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return COMPARE(a->inlined, b->inlined)	       ?:
		       COMPARE(b->samples, a->samples) ?:
		       COMPARE(a->first_line, b->first_line);
}

/* The first line from @from on that has samples, or the one after the block. */
static uint64_t next_sampled_line(const struct listing *listing,
				  const struct block *block, uint64_t from)
{
	uint64_t next = block->last_line + 1ULL;

	for (size_t i = 0; i < listing->sums.nr_lines; i++) {
		const struct line_sum *sum = &listing->sums.lines[i];

		if (sum->place.line >= from && sum->inlined == block->inlined &&
		    sum->place.file == block->place.file &&
		    sum->place.function == block->place.function)
			next = MIN(next, sum->place.line);
	}
	return next;
}

static void print_block_line(const struct listing *listing,
			     const struct block *block, unsigned int line)
{
	const struct source_file *file =
		sources_get(listing->sources, block->place.file);
	const char *text = source_line(file, line);
	struct source_place place = block->place;
	const struct line_sum *sum;

	place.line = line;
	sum = annotation_line(&listing->sums, &place, block->inlined);
	if (!sum && !text)
		return;
	print_margin(listing, sum ? sum->samples : NULL,
		     block->hottest && line == block->place.line);
	printf("%s%5u%s  ", colour(COLOUR_DIM), line, colour(COLOUR_PLAIN));
	fputs_source(text ?: "", stdout);
	print_branch_mark(listing, sum ? sum->samples : NULL);
	putchar('\n');
}

static void print_block(const struct listing *listing,
			const struct block *block)
{
	const char *file = block->place.file;
	bool has_text = sources_get(listing->sources, file)->path;

	print_margin(listing, NULL, false);
	printf("%s%s", colour(COLOUR_CYAN), escape(file));
	if (block->inlined)
		printf(": %s, inlined", escape(block->place.function));
	printf("%s\n", colour(COLOUR_PLAIN));

	for (uint64_t line = block->first_line; line <= block->last_line;) {
		uint64_t next = next_sampled_line(listing, block, line);

		if (next - line > LONGEST_GAP) {
			for (int i = 0; i < GAP_CONTEXT; i++)
				print_block_line(listing, block, line + i);
			if (has_text) {
				print_margin(listing, NULL, false);
				puts("  ...");
			}
			line = next - GAP_CONTEXT;
		}
		for (; line <= MIN(next, block->last_line); line++)
			print_block_line(listing, block, line);
	}
}

static void print_lineless(const struct listing *listing)
{
	uint64_t rest[PROFILE_MAX_EVENTS] = {}, any = 0;

	for (uint32_t e = listing->first_event; e < listing->end_event; e++) {
		rest[e] = listing->sums.samples[e];
		for (size_t i = 0; i < listing->sums.nr_lines; i++)
			rest[e] -= listing->sums.lines[i].self[e];
		any |= rest[e];
	}
	if (any) {
		print_margin(listing, rest, false);
		puts("[code with no line]");
	}
}

void listing_print_source(const struct listing *listing)
{
	struct blocks blocks = {};

	for (size_t i = 0; i < listing->sums.nr_lines; i++)
		add_line(&blocks, &listing->sums.lines[i],
			 listing->sums.lines[i].samples[listing->lead]);
	widen_to_all_code(listing, &blocks);
	if (blocks.count)
		qsort(blocks.blocks, blocks.count, sizeof(*blocks.blocks),
		      compare_blocks);

	for (size_t i = 0; i < blocks.count; i++) {
		if (i)
			putchar('\n');
		print_block(listing, &blocks.blocks[i]);
	}
	print_lineless(listing);
	free(blocks.blocks);
}

static void print_inlining(const struct source_place *places, size_t depth)
{
	for (size_t i = 1; i < depth; i++) {
		printf("%s%s inlined at ", i == 1 ? "  [" : ", ",
		       escape(places[i - 1].function));
		print_place(&places[i]);
	}
	if (depth > 1)
		putchar(']');
}

static void print_source_row(const struct listing *listing,
			     const struct source_place *places, size_t depth,
			     const struct line_sum *hottest)
{
	const char *text = source_line(
		sources_get(listing->sources, places->file), places->line);

	print_margin(listing, NULL,
		     hottest && same_place(places, &hottest->place));
	fputs(colour(COLOUR_CYAN), stdout);
	print_place(places);
	fputs(colour(COLOUR_PLAIN), stdout);
	if (text) {
		fputs("  ", stdout);
		fputs_source(text + strspn(text, " \t"), stdout);
	}
	fputs(colour(COLOUR_DIM), stdout);
	print_inlining(places, depth);
	printf("%s\n", colour(COLOUR_PLAIN));
}

/* Copies @places to @last, and says whether they differed. */
static bool line_changes(struct source_place *last, size_t *last_depth,
			 const struct source_place *places, size_t depth)
{
	bool changed = depth != *last_depth;

	for (size_t i = 0; i < depth; i++) {
		changed = changed || !same_place(&last[i], &places[i]);
		last[i] = places[i];
	}
	*last_depth = depth;
	return changed;
}

void listing_print_code(const struct listing *listing, bool source)
{
	struct source_place places[LINES_MAX_FRAMES], last[LINES_MAX_FRAMES];
	const struct offset_sum *hottest = hottest_offset(listing);
	const struct line_sum *hot_line = hottest_line(listing);
	struct lines *lines = binary_lines(listing->binary);
	size_t last_depth = 0;

	for (size_t i = 0; i < listing->code.nr_instructions; i++) {
		const struct instruction *code = &listing->code.instructions[i];
		const struct offset_sum *sum =
			annotation_offset(&listing->sums, code->offset);
		size_t depth = lines_at(lines, code->offset, places);
		bool changed = line_changes(last, &last_depth, places, depth);
		bool comment = changed && depth && !source;

		if (changed && source && depth) {
			print_source_row(listing, places, depth, hot_line);
		} else if (changed && source) {
			print_margin(listing, NULL, false);
			puts("[code with no line]");
		}

		print_margin(listing, sum ? sum->samples : NULL,
			     sum == hottest);
		printf("%s%8" PRIx64 ":%s  %-*s", colour(COLOUR_DIM),
		       code->address, colour(COLOUR_PLAIN),
		       comment ? CODE_WIDTH : 0, escape(code->text));
		if (comment) {
			printf(" %s// ", colour(COLOUR_CYAN));
			print_place(places);
			print_inlining(places, depth);
			fputs(colour(COLOUR_PLAIN), stdout);
		}
		print_branch_mark(listing, sum ? sum->samples : NULL);
		putchar('\n');
	}
}
