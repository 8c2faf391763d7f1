// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "legacy/annotated.h"
#include "legacy/layout.h"
#include "legacy/legacy.h"
#include "opctl/output.h"

#define MARGIN_WIDTH 15

/* Samples at a line, or with @is_start the whole of a symbol that begins there. */
struct mark {
	const char *file;
	unsigned int line;
	bool is_start;
	const struct node *node;
};

struct file {
	struct mark *marks;
	size_t nr_marks;
	uint64_t *counts;
};

static void add_counts(uint64_t *sum, const struct node *node)
{
	for (size_t i = 0; i < node->tree->nr_columns; i++)
		sum[i] += node->counts[i];
}

static uint64_t *new_counts(const struct annotated *annotated)
{
	return xcalloc(annotated->tree->nr_columns, sizeof(uint64_t));
}

static bool any_counts(const struct annotated *annotated,
		       const uint64_t *counts)
{
	for (size_t i = 0; i < annotated->tree->nr_columns; i++)
		if (counts[i])
			return true;
	return false;
}

static void print_counts(const struct annotated *annotated,
			 const uint64_t *counts)
{
	const struct report_tree *tree = annotated->tree;
	char text[PERCENT_SIZE];

	for (size_t i = 0; i < tree->nr_columns; i++) {
		double percent = percent_of(counts[i], tree->root->counts[i]);

		if (annotated->of_2003)
			printf("%" PRIu64 " %.4g%% ", counts[i], percent);
		else
			printf("%6" PRIu64 " %s ", counts[i],
			       format_percent(text, percent));
	}
}

/* What goes before a line of source or code.  @counts may be NULL. */
static void print_margin(const struct annotated *annotated,
			 const uint64_t *counts)
{
	if (counts && any_counts(annotated, counts)) {
		fputs(annotated->of_2003 ? "/* " : "", stdout);
		print_counts(annotated, counts);
		fputs(annotated->of_2003 ? "*/\n" : ":", stdout);
	} else if (!annotated->of_2003) {
		printf("%*s:", (int)annotated->tree->nr_columns * MARGIN_WIDTH,
		       "");
	}
}

static void print_total(const struct annotated *annotated,
			const struct node *symbol)
{
	printf(annotated->of_2003 ? "/* %s " : " /* %s total: ",
	       escape(symbol->name));
	print_counts(annotated, symbol->counts);
	fputs(annotated->of_2003 ? "*/\n" : "*/", stdout);
}

static void print_preamble(const struct annotated *annotated)
{
	printf("/*\n * Command line: %s\n *\n",
	       escape(annotated->command_line));
	print_heading(annotated->tree, annotated->of_2003, " * ");
	puts(" */");
}

/* The hottest come first.  @shown is the share of those before this one. */
static bool makes_the_cut(const struct annotated *annotated,
			  const uint64_t *counts, double *shown)
{
	const struct report_tree *tree = annotated->tree;
	bool reaches = false;

	for (size_t i = 0; i < tree->nr_columns; i++)
		reaches |= percent_of(counts[i], tree->root->counts[i]) >=
			   annotated->threshold;
	if (!reaches || (annotated->until && *shown >= annotated->until))
		return false;
	*shown += percent_of(counts[0], tree->root->counts[0]);
	return true;
}

static bool wants_file(const struct annotated *annotated, const char *path)
{
	return !images_match(&annotated->excluded_files, path, false) &&
	       (!annotated->files.nr_strings ||
		images_match(&annotated->files, path, false));
}

static void add_mark(const struct annotated *annotated, struct file *all,
		     const struct node *node, bool is_start)
{
	struct source_place place = node_line(node);

	if (is_start && place.first_line)
		place.line = place.first_line;
	if (place.file && wants_file(annotated, place.file))
		*ARRAY_APPEND(all->marks, all->nr_marks) =
			(struct mark){ place.file, place.line, is_start, node };
}

static int compare_marks(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;
	int result = strcmp(a->file, b->file);

	return result ? result : COMPARE(a->line, b->line);
}

static int compare_files(const void *left, const void *right)
{
	const struct file *a = left, *b = right;

	if (a->counts[0] != b->counts[0])
		return COMPARE(b->counts[0], a->counts[0]);
	return strcmp(a->marks->file, b->marks->file);
}

/* The source files that have samples, the hottest first. */
static struct file *find_files(const struct annotated *annotated,
			       size_t *nr_files)
{
	const struct nodes *symbols = &annotated->tree->symbols;
	struct file all = {}, *files = NULL, *file = NULL;

	for (size_t s = 0; s < symbols->nr; s++) {
		const struct nodes *addresses = &symbols->at[s]->children;

		add_mark(annotated, &all, symbols->at[s], true);
		for (size_t i = 0; i < addresses->nr; i++)
			add_mark(annotated, &all, addresses->at[i], false);
	}
	if (!all.marks)
		die("no debug information for the chosen images and files; compile with -g, or use --assembly");
	qsort(all.marks, all.nr_marks, sizeof(*all.marks), compare_marks);

	*nr_files = 0;
	for (struct mark *mark = all.marks; all.nr_marks--; mark++) {
		if (!file || strcmp(mark->file, file->marks->file) != 0) {
			file = ARRAY_APPEND(files, *nr_files);
			file->marks = mark;
			file->counts = new_counts(annotated);
		}
		file->nr_marks++;
		if (!mark->is_start)
			add_counts(file->counts, mark->node);
	}
	if (files)
		qsort(files, *nr_files, sizeof(*files), compare_files);
	return files;
}

static void print_file_total(const struct annotated *annotated,
			     const struct file *file)
{
	printf("/*\n * Total samples for file : \"%s\"\n *\n * ",
	       escape(file->marks->file));
	print_counts(annotated, file->counts);
	puts("\n */");
}

static void print_totals(const struct annotated *annotated,
			 const struct mark *mark, const struct mark *end)
{
	for (; mark < end; mark++)
		if (mark->is_start)
			print_total(annotated, mark->node);
}

static void print_lines(const struct annotated *annotated,
			const struct file *file, const struct source_file *text)
{
	const struct mark *next = file->marks, *end = next + file->nr_marks;

	for (unsigned int line = 1; line <= text->nr_lines; line++) {
		uint64_t *counts = new_counts(annotated);
		const struct mark *first = next;

		for (; next < end && next->line <= line; next++)
			if (!next->is_start && next->line == line)
				add_counts(counts, next->node);
		if (annotated->of_2003)
			print_totals(annotated, first, next);
		print_margin(annotated, counts);
		fputs_source(source_line(text, line), stdout);
		if (!annotated->of_2003)
			print_totals(annotated, first, next);
		putchar('\n');
		free(counts);
	}
}

/* By its real path, so that no name in the DWARF leads out of the directory. */
static void redirect_for(const struct annotated *annotated, const char *source)
{
	char *real = realpath(source, NULL), *path, *existing;

	if (!real)
		die_errno("cannot find %s", escape(source));
	path = xasprintf("%s%s", annotated->output_dir, real);
	existing = realpath(path, NULL);
	if (existing && !strcmp(existing, real))
		die("will not write over %s; choose another output directory",
		    escape(real));
	*strrchr(path, '/') = '\0';
	make_directories(path);
	path[strlen(path)] = '/';
	if (fflush(stdout))
		die_errno("cannot write the output");
	output_redirect(path);
	free(existing);
	free(path);
	free(real);
}

void annotated_print_sources(struct annotated *annotated)
{
	size_t nr_files;
	struct file *files = find_files(annotated, &nr_files);
	double shown = 0;

	if (!annotated->output_dir)
		print_preamble(annotated);
	for (struct file *file = files; nr_files--; file++) {
		const struct source_file *text;

		if (!makes_the_cut(annotated, file->counts, &shown))
			continue;
		text = sources_get(&annotated->sources, file->marks->file);
		if (!text->path)
			warnx("cannot find the source file %s",
			      escape(file->marks->file));
		if (!annotated->output_dir) {
			print_file_total(annotated, file);
			print_lines(annotated, file, text);
		} else if (text->path) {
			/* The comments go last, so that lines keep their numbers. */
			redirect_for(annotated, text->path);
			print_lines(annotated, file, text);
			print_file_total(annotated, file);
			print_preamble(annotated);
		}
	}
	free(files);
}

static void print_source_of(struct annotated *annotated, struct lines *lines,
			    uint64_t offset, struct source_place *last)
{
	struct source_place places[LINES_MAX_FRAMES];
	const char *text;

	if (!lines_at(lines, offset, places) ||
	    (places->file == last->file && places->line == last->line))
		return;
	*last = places[0];
	text = source_line(sources_get(&annotated->sources, last->file),
			   last->line);
	if (!text)
		return;
	print_margin(annotated, NULL);
	fputs_source(text, stdout);
	putchar('\n');
}

static void print_code(struct annotated *annotated, struct node *symbol,
		       const struct disassembly *code)
{
	struct lines *lines =
		annotated->source ? binary_lines(node_binary(symbol)) : NULL;
	const struct nodes *addresses = &symbol->children;
	struct source_place last = {};
	size_t next = 0;

	nodes_sort(&symbol->children, compare_node_offsets);
	if (annotated->of_2003)
		print_total(annotated, symbol);
	printf("%016" PRIx64 " <%s>:", node_address(symbol),
	       escape(symbol->name));
	if (!annotated->of_2003)
		print_total(annotated, symbol);
	putchar('\n');

	for (size_t i = 0; i < code->nr_instructions; i++) {
		const struct instruction *instruction = &code->instructions[i];
		uint64_t *counts = new_counts(annotated);

		while (next < addresses->nr &&
		       disassembly_at(code, addresses->at[next]->offset) ==
			       instruction)
			add_counts(counts, addresses->at[next++]);
		print_source_of(annotated, lines, instruction->offset, &last);
		print_margin(annotated, counts);
		printf("%8" PRIx64 ":\t", instruction->address);
		fputs_source(instruction->text, stdout);
		putchar('\n');
		free(counts);
	}
}

static bool disassemble_symbol(const struct annotated *annotated,
			       const struct node *symbol,
			       struct disassembly *code)
{
	struct binary *binary = node_binary(symbol);
	const struct symbol *extent;
	char *error;

	if (!binary->image || !strcmp(symbol->name, NO_SYMBOLS))
		return false;
	extent = binary_symbol(binary, symbol->offset);
	if (!extent) {
		warnx("%s has no symbol %s", escape(binary->image->code.path),
		      escape(symbol->name));
		return false;
	}
	if (disassemble(code, binary->image, extent->start, extent->size,
			annotated->objdump_options, &error))
		return true;
	warnx("%s", error);
	free(error);
	return false;
}

void annotated_print_assembly(struct annotated *annotated)
{
	struct nodes *symbols = &annotated->tree->symbols;
	const char *image = NULL;
	double shown = 0;

	nodes_sort(symbols, compare_node_counts);
	print_preamble(annotated);
	for (size_t i = 0; i < symbols->nr; i++) {
		struct node *symbol = symbols->at[i];
		struct disassembly code = {};

		if (!makes_the_cut(annotated, symbol->counts, &shown) ||
		    !disassemble_symbol(annotated, symbol, &code))
			continue;
		if (image != symbol_image(symbol)) {
			image = symbol_image(symbol);
			print_margin(annotated, NULL);
			printf("%s:\n", escape(image));
		}
		print_code(annotated, symbol, &code);
		disassembly_free(&code);
	}
	if (!image)
		die("none of the chosen symbols can be disassembled");
}
