// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "lib/analysis/aggregate.h"
#include "lib/analysis/annotation.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/top/view.h"

#define MAX_CALLERS 8
#define FIGURES "%9" PRIu64 " %7.2f%%"
#define FIGURE_TITLES "  SAMPLES  PERCENT"

const char *const grouping_names[NR_GROUPINGS] = {
	"symbol", "image", "comm", "pid", "tid", "cpu",
};

const char *const order_names[NR_ORDERS] = { "self", "total", "name" };

static const struct {
	unsigned int by;
	const char *titles;
} groupings[NR_GROUPINGS] = {
	[GROUP_SYMBOL] = { BY_SYMBOL, "IMAGE                 SYMBOL" },
	[GROUP_IMAGE] = { BY_IMAGE, "IMAGE" },
	[GROUP_COMM] = { BY_COMM, "COMM" },
	[GROUP_PID] = { BY_PID, "    PID  COMM" },
	[GROUP_TID] = { BY_TID, "    TID  COMM" },
	[GROUP_CPU] = { BY_CPU, "    CPU" },
};

/* Takes @text over. */
static struct page_line *add_line(struct page *page, char *text)
{
	struct page_line *line = ARRAY_APPEND(page->lines, page->nr_lines);

	line->text = text;
	return line;
}

static void add_heading(struct page *page, char *text)
{
	add_line(page, xstrdup(""));
	add_line(page, text)->heading = true;
}

/* Takes @label over.  @extra stands between it and the figures. */
static struct page_line *add_row(struct page *page, uint64_t samples,
				 uint64_t whole, const char *extra, char *label)
{
	double percent = 100.0 * samples / whole;
	struct page_line *line =
		add_line(page, xasprintf(FIGURES "%s  %s", samples, percent,
					 extra, label));

	line->label = line->text + strlen(line->text) - strlen(label);
	line->percent = percent;
	free(label);
	return line;
}

static uint64_t start_of(const struct profile *profile, uint32_t id)
{
	const struct location *location = &profile->locations[id];

	if (location->function == PROFILE_NONE)
		return location->offset;
	return profile->functions[location->function].start;
}

static void set_target(struct page_line *line, const struct profile *profile,
		       uint32_t location)
{
	char buffer[LOCATION_NAME_SIZE];

	line->target.path = xstrdup(location_mapping(profile, location)->path);
	line->target.name = xstrdup(location_name(profile, location, buffer));
	line->target.start = start_of(profile, location);
}

static char *numbered_label(uint32_t number, const char *name)
{
	if (number == PROFILE_NONE)
		return xasprintf("%7s", "-");
	return xasprintf("%7u%s%s", number, *name ? "  " : "", escape(name));
}

static char *label_of(const struct profile *profile, enum grouping grouping,
		      const struct row *row)
{
	const struct context *context = &profile->contexts[row->context];
	const char *image =
		mapping_name(location_mapping(profile, row->location));
	char buffer[LOCATION_NAME_SIZE];

	switch (grouping) {
	case GROUP_SYMBOL:
		return xasprintf(
			"%-20s  %s", escape(image),
			escape(location_name(profile, row->location, buffer)));
	case GROUP_IMAGE:
		return xstrdup(escape(image));
	case GROUP_COMM:
		return xstrdup(*context->comm ? escape(context->comm) : "-");
	case GROUP_PID:
		return numbered_label(context->pid, context->comm);
	case GROUP_TID:
		return numbered_label(context->tid, context->comm);
	default:
		return numbered_label(context->cpu, "");
	}
}

/* What the rows and their totals leave out. */
static void put_caveats(FILE *out, const struct profile *profile,
			uint32_t event)
{
	uint64_t idle = profile->tally[TALLY_IDLE_NS], cut = 0;

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];

		if (sample->event == event &&
		    stack_is_cut(profile->contexts[sample->context].stack_end))
			cut += sample->count;
	}
	if (idle)
		fprintf(out, "; CPUs idle %.1f%%",
			percent_of(idle, idle + profile->tally[TALLY_BUSY_NS]));
	if (cut)
		fprintf(out, "; %.1f%% of stacks cut",
			percent_of(cut, profile->events[event].samples));
}

static char *title_of(const struct profile *profile, uint32_t event)
{
	const char *source = profile_info(profile, INFO_SOURCE);
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	fprintf(out, "%s: %s%s%s",
		escape(profile_info(profile, INFO_TARGET) ?: "recording"),
		escape(profile->events[event].name), source ? " from " : "",
		escape(source ?: ""));
	put_caveats(out, profile, event);
	xclose_memstream(out);
	return text;
}

static void add_summary(const struct top_view *view, struct page *page)
{
	const struct profile *profile = view->profile;
	const struct event *event = &profile->events[view->event];
	uint64_t kernel = 0;

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		uint32_t leaf = profile_frames(profile, sample)[0];

		if (sample->event == view->event &&
		    mapping_is_kernel(location_mapping(profile, leaf)))
			kernel += sample->count;
	}
	add_line(page, title_of(profile, view->event));
	add_line(page,
		 xasprintf("%" PRIu64 " samples in %.1f s, %" PRIu64
			   " in the kernel, %" PRIu64 " late; %" PRIu64 " lost",
			   event->samples,
			   profile->tally[TALLY_DURATION_NS] / 1e9, kernel,
			   profile->tally[TALLY_LATE], profile_lost(profile)));
}

static int compare_self(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(b->self, a->self) ?: COMPARE(b->samples, a->samples);
}

static int compare_names(const void *left, const void *right)
{
	const struct page_line *a = left, *b = right;

	return strcmp(a->target.name ?: a->label, b->target.name ?: b->label);
}

static void add_table(const struct top_view *view, struct page *page)
{
	const struct profile *profile = view->profile;
	bool totals = profile_has_stacks(profile) &&
		      view->grouping <= GROUP_IMAGE;
	const struct query query = {
		.event = view->event,
		.by = groupings[view->grouping].by,
		.view = totals ? VIEW_INCLUSIVE : VIEW_SELF,
	};
	struct table table;

	add_heading(page,
		    xasprintf(FIGURE_TITLES "%s  %s", totals ? "    TOTAL" : "",
			      groupings[view->grouping].titles));
	page->nr_fixed = page->nr_lines;

	aggregate(&table, profile, &query);
	if (table.nr_rows && view->order == ORDER_SELF)
		qsort(table.rows, table.nr_rows, sizeof(*table.rows),
		      compare_self);
	for (size_t i = 0; i < table.nr_rows; i++) {
		const struct row *row = &table.rows[i];
		char *label = label_of(profile, view->grouping, row);
		struct page_line *line;
		char total[16] = "";

		if (!strcasestr(label, view->filter)) {
			free(label);
			continue;
		}
		if (totals)
			snprintf(total, sizeof(total), " %7.2f%%",
				 100.0 * row->samples / table.samples);
		line = add_row(page, row->self, table.samples, total, label);
		if (view->grouping == GROUP_SYMBOL)
			set_target(line, profile, row->location);
	}
	if (view->order == ORDER_NAME)
		qsort(page->lines + page->nr_fixed,
		      page->nr_lines - page->nr_fixed, sizeof(*page->lines),
		      compare_names);
	table_free(&table);
}

/* A flag for each location, as in struct query. */
static bool *locations_of(const struct profile *profile,
			  const struct function_name *id)
{
	bool *set = xcalloc(profile->nr_locations, sizeof(*set));
	char buffer[LOCATION_NAME_SIZE];

	for (uint32_t i = 0; i < profile->nr_locations; i++)
		set[i] = start_of(profile, i) == id->start &&
			 !strcmp(location_name(profile, i, buffer), id->name) &&
			 !strcmp(location_mapping(profile, i)->path, id->path);
	return set;
}

static void add_callers(const struct top_view *view, struct page *page,
			const bool *subject)
{
	const struct profile *profile = view->profile;
	const struct query query = {
		.event = view->event,
		.by = BY_SYMBOL,
		.view = VIEW_CALLERS,
		.subject = subject,
	};
	struct table table;

	aggregate(&table, profile, &query);
	add_heading(page, xasprintf(FIGURE_TITLES "  CALLERS"));
	for (size_t i = 0; i < table.nr_rows && i < MAX_CALLERS; i++) {
		const struct row *row = &table.rows[i];

		set_target(add_row(page, row->samples, table.samples, "",
				   label_of(profile, GROUP_SYMBOL, row)),
			   profile, row->location);
	}
	if (table.nr_rows > MAX_CALLERS)
		add_line(page, xasprintf("%18s  and %zu more", "",
					 table.nr_rows - MAX_CALLERS));
	if (table.rest)
		add_row(page, table.rest, table.samples, "",
			xstrdup("(no caller was recorded)"));
	table_free(&table);
}

static void look_up_code(const struct top_view *view, struct subject *subject,
			 const struct location *location)
{
	struct binaries binaries = { .profile = view->profile,
				     .paths = view->paths };
	struct binary *binary = binaries_get(&binaries, location->mapping);
	struct source_place places[LINES_MAX_FRAMES];
	struct disassembly *code = &subject->code;

	subject->looked_up = true;
	binary_disassemble(binary, location->offset, code, &subject->error);
	subject->places = xcalloc(code->nr_instructions, sizeof(char *));
	for (size_t i = 0; i < code->nr_instructions; i++)
		if (lines_at(binary_lines(binary), code->instructions[i].offset,
			     places))
			subject->places[i] = xasprintf(
				"%s:%u", basename(places->file), places->line);
	binaries_free(&binaries);
}

static char *instruction_label(const struct subject *subject, uint64_t start,
			       uint64_t offset)
{
	const struct instruction *code = disassembly_at(&subject->code, offset);
	const char *place;

	if (!code)
		return xasprintf("+0x%" PRIx64, offset - start);
	place = subject->places[code - subject->code.instructions];
	return xasprintf("+0x%-5" PRIx64 " %-*s%s%s", offset - start,
			 place ? 31 : 0, escape(code->text), place ? " " : "",
			 place ? escape(place) : "");
}

static int compare_hits(const void *left, const void *right, void *event)
{
	const struct offset_sum *a = left, *b = right;

	return COMPARE(b->samples[*(uint32_t *)event], a->samples[*(uint32_t *)event]) ?:
		       COMPARE(a->offset, b->offset);
}

/* A location that was sampled in the subject itself, or NULL. */
static const struct location *own_location(const struct top_view *view,
					   const bool *subject)
{
	const struct profile *profile = view->profile;

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		uint32_t leaf =
			profile_frames(profile, &profile->samples[i])[0];

		if (subject[leaf] && profile->samples[i].event == view->event)
			return &profile->locations[leaf];
	}
	return NULL;
}

static void add_instructions(const struct top_view *view, struct page *page,
			     struct subject *subject,
			     const struct location *location)
{
	uint64_t start = view->profile->functions[location->function].start;
	uint32_t event = view->event;
	struct annotation sums;

	if (!subject->looked_up)
		look_up_code(view, subject, location);
	annotation_init(&sums, view->profile, location->function);
	annotation_align(&sums, &subject->code);
	qsort_r(sums.offsets, sums.nr_offsets, sizeof(*sums.offsets),
		compare_hits, &event);

	add_heading(page, xasprintf(FIGURE_TITLES "  HOT INSTRUCTIONS"));
	if (subject->error)
		add_line(page, xasprintf("  (%s)", subject->error));
	for (size_t i = 0;
	     i < sums.nr_offsets && sums.offsets[i].samples[event]; i++)
		add_row(page, sums.offsets[i].samples[event],
			sums.samples[event], "",
			instruction_label(subject, start,
					  sums.offsets[i].offset));
	annotation_free(&sums);
}

static void add_subject(const struct top_view *view, struct page *page,
			struct subject *subject)
{
	bool *set = locations_of(view->profile, &subject->id);
	const struct location *location = own_location(view, set);

	add_heading(page, xasprintf("%s in %s", escape(subject->id.name),
				    escape(subject->id.path)));
	page->nr_fixed = page->nr_lines;
	add_callers(view, page, set);
	if (location && location->function != PROFILE_NONE)
		add_instructions(view, page, subject, location);
	free(set);
}

void view_render(struct top_view *view, struct page *page)
{
	page_free(page);
	if (!view->profile->nr_events) {
		add_line(page, xstrdup("Collecting samples..."));
		page->nr_fixed = page->nr_lines;
		return;
	}
	add_summary(view, page);
	if (view->nr_subjects)
		add_subject(view, page, &view->subjects[view->nr_subjects - 1]);
	else
		add_table(view, page);
}

void view_step_in(struct top_view *view, const struct function_name *target)
{
	struct subject *subject =
		ARRAY_APPEND(view->subjects, view->nr_subjects);

	subject->id.path = xstrdup(target->path);
	subject->id.name = xstrdup(target->name);
	subject->id.start = target->start;
}

void view_step_out(struct top_view *view)
{
	struct subject *subject;

	if (!view->nr_subjects)
		return;
	subject = &view->subjects[--view->nr_subjects];
	for (size_t i = 0; i < subject->code.nr_instructions; i++)
		free(subject->places[i]);
	free(subject->places);
	disassembly_free(&subject->code);
	free(subject->error);
	free(subject->id.path);
	free(subject->id.name);
}

void view_free(struct top_view *view)
{
	while (view->nr_subjects)
		view_step_out(view);
	free(view->subjects);
}

void page_free(struct page *page)
{
	for (size_t i = 0; i < page->nr_lines; i++) {
		free(page->lines[i].text);
		free(page->lines[i].target.path);
		free(page->lines[i].target.name);
	}
	free(page->lines);
	*page = (struct page){};
}
