// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "legacy/legacy.h"
#include "legacy/sheet.h"
#include "legacy/store.h"
#include "lib/analysis/aggregate.h"
#include "lib/client/oldevents.h"

static const char *keep(struct sheet *sheet, char *text)
{
	const char *kept = strtab_intern(&sheet->names, text);

	free(text);
	return kept;
}

/* The name that was asked for, or else an old name that means the same. */
static const struct old_event *old_name_of(struct sheet *sheet,
					   struct shown_event *shown)
{
	const char *asked = profile_info(
		&sheet->profile,
		keep(sheet, xasprintf(INFO_OLD_EVENT "%s", shown->name)));
	const char *colon = asked ? strrchr(asked, ':') : NULL;
	const struct old_event *old;

	if (colon) {
		shown->name = keep(sheet, xstrndup(asked, colon - asked));
		shown->mask = strtoul(colon + 1, NULL, 0);
		old = old_event_find(shown->name);
		return old ? old_event_with_mask(old, shown->mask) : NULL;
	}
	for (old = old_events; old->name; old++) {
		if (!old->loose && !strcmp(old->generic, shown->name)) {
			shown->name = old->name;
			shown->mask = old->mask;
			return old;
		}
	}
	return NULL;
}

struct shown_event sheet_event(struct sheet *sheet, uint32_t id)
{
	const struct event *event = &sheet->profile.events[id];
	struct shown_event shown = { .name = event->name,
				     .description = event->name,
				     .count = event->period };
	const struct old_event *old;

	if (event->clock)
		return (struct shown_event){ "TIMER", "", 0, 0, true };
	old = old_name_of(sheet, &shown);
	if (old && old->loose)
		shown.description =
			keep(sheet, xasprintf("%s, by today's %s",
					      old->description, event->name));
	else if (old)
		shown.description = old->description;
	return shown;
}

const char *sheet_image(struct sheet *sheet, uint32_t id)
{
	const struct mapping *mapping = &sheet->profile.mappings[id];
	const char *path = mapping->path, *vmlinux = sheet->vmlinux;

	if (mapping_is_kernel(mapping) && vmlinux && !strcmp(vmlinux, "none"))
		path = "/no-vmlinux";
	else if (mapping->kind == MAPPING_KERNEL)
		path = vmlinux && *vmlinux == '/' ? vmlinux : "/kallsyms";
	else if (mapping->kind == MAPPING_MODULE && *path == '[')
		return keep(sheet,
			    xasprintf("/%.*s", (int)strcspn(path + 1, "]"),
				      path + 1));
	else if (mapping->kind == MAPPING_ANON)
		return keep(sheet, xasprintf("anon (tgid:%u)", mapping->pid));
	return strtab_intern(&sheet->names, path);
}

static struct node *new_node(struct sheet *sheet)
{
	struct node *node = xcalloc(
		1, sizeof(*node) + sheet->nr_columns * sizeof(*node->counts));

	node->sheet = sheet;
	return node;
}

/* Adds it to @list if it is new.  Equal names must be one pointer. */
static struct node *get_node(struct node *parent, struct nodes *list,
			     const char *name, uint32_t mapping,
			     uint64_t offset)
{
	struct sheet *sheet = parent->sheet;
	uint64_t mix = hash_word(hash_word(0, (uintptr_t)parent), offset);
	uint32_t hash = hash_finish(hash_word(mix, (uintptr_t)name));
	struct node *node;

	index_for_each(&sheet->index, hash, slot) {
		node = sheet->all.at[slot->id];
		if (node->parent == parent && node->name == name &&
		    node->mapping == mapping && node->offset == offset)
			return node;
	}
	node = new_node(sheet);
	node->parent = parent;
	node->name = name;
	node->mapping = mapping;
	node->offset = offset;
	index_add(&sheet->index, hash, sheet->all.nr);
	*ARRAY_APPEND(sheet->all.at, sheet->all.nr) = node;
	*ARRAY_APPEND(list->at, list->nr) = node;
	return node;
}

static bool wants_symbol(const struct selection *selection, const char *name,
			 const char *system_name)
{
	return (!selection->symbols.nr_strings ||
		list_matches(&selection->symbols, name) ||
		list_matches(&selection->symbols, system_name)) &&
	       !list_matches(&selection->excluded_symbols, name) &&
	       !list_matches(&selection->excluded_symbols, system_name);
}

/* NULL if the selection leaves it out. */
static struct node *get_symbol(struct node *image,
			       const struct function *function)
{
	struct sheet *sheet = image->sheet;
	size_t known = image->children.nr;
	const char *name = sheet->selection->mangled ? function->system_name :
						       function->name;
	struct node *symbol;

	if (!wants_symbol(sheet->selection, function->name,
			  function->system_name))
		return NULL;
	symbol = get_node(image, &image->children,
			  strtab_intern(&sheet->names, name), function->mapping,
			  function->start);
	if (image->children.nr > known)
		*ARRAY_APPEND(sheet->symbols.at, sheet->symbols.nr) = symbol;
	return symbol;
}

static bool either_matches(const struct strtab *patterns,
			   const char *application, const char *image,
			   bool is_kernel)
{
	return images_match(patterns, application, false) ||
	       images_match(patterns, image, is_kernel);
}

static bool wants_image(const struct sheet *sheet, const char *application,
			const char *image, bool is_kernel)
{
	const struct strtab *tags = sheet->selection->tags;

	if (sheet->selection->no_dependents && application != image)
		return false;
	if (tags[TAG_LIB_IMAGE].nr_strings &&
	    !images_match(&tags[TAG_LIB_IMAGE], image, is_kernel))
		return false;
	if (either_matches(&tags[TAG_IMAGE_EXCLUDE], application, image,
			   is_kernel))
		return false;
	return !tags[TAG_IMAGE].nr_strings ||
	       either_matches(&tags[TAG_IMAGE], application, image, is_kernel);
}

/* NULL if the selection leaves it out. */
static struct node *symbol_at(struct sheet *sheet, uint32_t location,
			      uint32_t context)
{
	const struct profile *profile = &sheet->profile;
	const struct location *place = &profile->locations[location];
	const struct mapping *mapping = &profile->mappings[place->mapping];
	struct function function = { NO_SYMBOLS, NO_SYMBOLS, 0,
				     place->mapping };
	const char *image = sheet_image(sheet, place->mapping);
	const char *exe = profile->contexts[context].exe, *owner = image;
	bool is_kernel = mapping->kind == MAPPING_KERNEL;
	struct node *node = sheet->root;

	if (*exe &&
	    sheet->separate & (mapping_is_kernel(mapping) ? SEPARATE_KERNEL :
							    SEPARATE_LIB))
		owner = strtab_intern(&sheet->names, exe);
	if (sheet->image_filter.nr_strings &&
	    !either_matches(&sheet->image_filter, owner, image, is_kernel))
		return NULL;
	strtab_add(&sheet->recorded, image);
	if (!wants_image(sheet, owner, image, is_kernel))
		return NULL;
	if (sheet->selection->merge & MERGE_LIB)
		owner = image;

	if (place->function != PROFILE_NONE)
		function = profile->functions[place->function];
	node = get_node(node, &node->children, owner, 0, 0);
	node = get_node(node, &node->children, image, 0, 0);
	return get_symbol(node, &function);
}

static struct sheet_column column_key(const struct sheet *sheet, uint32_t event,
				      uint32_t context)
{
	const struct context *task = &sheet->profile.contexts[context];
	struct sheet_column key = { .event = event };

	if (sheet->by & BY_CPU)
		key.id = task->cpu;
	else if (sheet->by)
		key.id = sheet->by & BY_TID ? task->tid : task->pid;
	return key;
}

static int compare_columns(const void *left, const void *right)
{
	const struct sheet_column *a = left, *b = right;

	return a->event != b->event ? COMPARE(a->event, b->event) :
				      COMPARE(a->id, b->id);
}

static size_t column_of(const struct sheet *sheet, uint32_t event,
			uint32_t context)
{
	struct sheet_column key = column_key(sheet, event, context);
	const struct sheet_column *column =
		bsearch(&key, sheet->columns, sheet->nr_columns, sizeof(key),
			compare_columns);

	return column - sheet->columns;
}

static void add_samples(struct sheet *sheet, uint32_t event)
{
	struct query query = { .event = event,
			       .by = BY_ADDRESS | BY_EXE | sheet->by };
	struct table table;

	aggregate(&table, &sheet->profile, &query);
	for (size_t i = 0; i < table.nr_rows; i++) {
		const struct row *row = &table.rows[i];
		size_t column = column_of(sheet, event, row->context);
		struct node *node =
			symbol_at(sheet, row->location, row->context);

		if (node)
			node = get_node(
				node, &node->children, node->name,
				node->mapping,
				sheet->profile.locations[row->location].offset);
		for (; node; node = node->parent)
			node->counts[column] += row->samples;
	}
	table_free(&table);
}

static void add_arc(struct node *symbol, struct nodes *list, struct node *other,
		    size_t column, uint64_t samples)
{
	/* The mapping tells an arc in from an arc out. */
	struct node *arc = get_node(symbol, list, NULL,
				    list == &symbol->callers, (uintptr_t)other);

	arc->other = other;
	arc->counts[column] += samples;
}

static void add_arcs(struct sheet *sheet, uint32_t event)
{
	struct query query = {
		.event = event,
		.by = BY_SYMBOL | BY_CALLER | BY_EXE | sheet->by,
		.view = VIEW_INCLUSIVE,
	};
	struct table table;

	aggregate(&table, &sheet->profile, &query);
	for (size_t i = 0; i < table.nr_rows; i++) {
		const struct row *row = &table.rows[i];
		size_t column = column_of(sheet, event, row->context);
		struct node *caller, *callee;

		if (row->caller == PROFILE_NONE)
			continue;
		caller = symbol_at(sheet, row->caller, row->context);
		callee = symbol_at(sheet, row->location, row->context);
		if (!caller || !callee)
			continue;
		add_arc(caller, &caller->callees, callee, column, row->samples);
		add_arc(callee, &callee->callers, caller, column, row->samples);
	}
	table_free(&table);
}

static bool has_number(const struct strtab *list, uint64_t number)
{
	for (uint32_t i = 0; i < list->nr_strings; i++)
		if (strtoull(list->strings[i], NULL, 0) == number)
			return true;
	return !list->nr_strings;
}

/* A clock answers to the names and the count of the cycles it stood in for. */
static bool wants_event(struct sheet *sheet, uint32_t id)
{
	const struct selection *selection = sheet->selection;
	const struct strtab *names = &selection->tags[TAG_EVENT];
	struct shown_event event = sheet_event(sheet, id);
	bool named = !names->nr_strings || list_matches(names, event.name);

	for (const struct old_event *old = old_events; old->name; old++)
		named |= event.clock && !strcmp(old->generic, "cycles") &&
			 list_matches(names, old->name);
	if (!named || (selection->counters && !(selection->counters >> id & 1)))
		return false;
	return event.clock ||
	       (has_number(&selection->tags[TAG_COUNT], event.count) &&
		has_number(&selection->tags[TAG_UNIT_MASK], event.mask));
}

static void choose_events(struct sheet *sheet)
{
	struct strtab recorded = {};

	for (uint32_t id = 0; id < sheet->profile.nr_events; id++) {
		struct shown_event event = sheet_event(sheet, id);

		if (!sheet->profile.events[id].samples)
			continue;
		if (wants_event(sheet, id))
			ARRAY_APPEND(sheet->columns, sheet->nr_columns)->event =
				id;
		strtab_add(&recorded,
			   keep(sheet, xasprintf("event:%s count:%" PRIu64
						 " unit-mask:%u (counter %u)",
						 event.name, event.count,
						 event.mask, id)));
	}
	if (!sheet->nr_columns)
		no_samples("no event matches; these were recorded:", &recorded);
	strtab_free(&recorded);
}

/* Gives a column to each CPU or task that has samples. */
static void try_axis(struct sheet *sheet, unsigned int by, const char *name)
{
	struct query query = { .event = sheet->columns[0].event, .by = by };
	struct table table;

	aggregate(&table, &sheet->profile, &query);
	if (table.nr_rows > 1) {
		if (sheet->nr_columns > 1)
			die("cannot show both %s and %s side by side; use --merge=%s, or pick one out with %s:N",
			    sheet->axis ? sheet->axis : "event", name,
			    by == BY_CPU ? "cpu" : "tgid", name);
		sheet->axis = name;
		sheet->by = by;
		sheet->nr_columns = 0;
		for (size_t i = 0; i < table.nr_rows; i++)
			*ARRAY_APPEND(sheet->columns, sheet->nr_columns) =
				column_key(sheet, query.event,
					   table.rows[i].context);
		qsort(sheet->columns, sheet->nr_columns,
		      sizeof(*sheet->columns), compare_columns);
	}
	table_free(&table);
}

static void choose_columns(struct sheet *sheet)
{
	unsigned int merge = sheet->selection->merge;

	choose_events(sheet);
	if (sheet->separate & SEPARATE_CPU && !(merge & MERGE_CPU))
		try_axis(sheet, BY_CPU, "cpu");
	if (sheet->separate & SEPARATE_THREAD && !(merge & MERGE_TID))
		try_axis(sheet, BY_TID, "tid");
	else if (sheet->separate & SEPARATE_THREAD && !(merge & MERGE_TGID))
		try_axis(sheet, BY_PID, "tgid");
}

static void read_settings(struct sheet *sheet)
{
	const char *separate = profile_info(&sheet->profile, INFO_SEPARATE);
	const char *images = profile_info(&sheet->profile, INFO_IMAGES);

	if (!separate || !separate_parse(separate, &sheet->separate))
		sheet->separate = SEPARATE_LIB | SEPARATE_KERNEL;
	if (images && *images && strcmp(images, INFO_VARIOUS) != 0)
		list_add(&sheet->image_filter, images);
	sheet->vmlinux = profile_info(&sheet->profile, INFO_VMLINUX);

	sheet->paths = sheet->selection->paths;
	if (sheet->vmlinux && *sheet->vmlinux == '/' && !sheet->paths.sysroot)
		sheet->paths.vmlinux = sheet->vmlinux;
	sheet->binaries.profile = &sheet->profile;
	sheet->binaries.paths = &sheet->paths;
}

struct sheet *sheet_load(const struct selection *selection)
{
	struct sheet *sheet = xcalloc(1, sizeof(*sheet));

	sheet->selection = selection;
	selection_load(selection, &sheet->profile);
	read_settings(sheet);
	choose_columns(sheet);
	sheet->root = new_node(sheet);
	for (size_t i = 0; i < (sheet->axis ? 1 : sheet->nr_columns); i++) {
		add_samples(sheet, sheet->columns[i].event);
		if (selection->stacks)
			add_arcs(sheet, sheet->columns[i].event);
	}
	if (!sheet->symbols.nr)
		no_samples(sheet->root->children.nr ?
				   "no symbol matches in these images:" :
				   "no image matches; these were recorded:",
			   &sheet->recorded);
	return sheet;
}

static void add_cold_symbols(const struct node *sampled)
{
	const struct image *image = node_binary(sampled)->image;
	struct symtab table = {};

	if (image)
		symtab_read_image(&table, image);
	for (size_t i = 0; i < table.nr_symbols; i++) {
		const char *name = symbol_name(&table, &table.symbols[i]);
		char *plain = demangle(name);
		struct function function = { plain ? plain : name, name,
					     table.symbols[i].start,
					     sampled->mapping };

		get_symbol(sampled->parent, &function);
		free(plain);
	}
	symtab_free(&table);
}

void sheet_add_cold_symbols(struct sheet *sheet)
{
	size_t sampled = sheet->symbols.nr;

	for (size_t i = 0; i < sampled; i++)
		if (sheet->symbols.at[i]->parent->children.at[0] ==
		    sheet->symbols.at[i])
			add_cold_symbols(sheet->symbols.at[i]);
}

struct binary *node_binary(const struct node *node)
{
	struct sheet *sheet = node->sheet;
	struct binary *binary = binaries_get(&sheet->binaries, node->mapping);
	uint32_t known = sheet->names.nr_strings;

	if (binary->error && strtab_add(&sheet->names, binary->error) == known)
		warnx("%s", binary->error);
	return binary;
}

uint64_t node_address(const struct node *node)
{
	const struct image *image = node_binary(node)->image;
	const struct image_extent *extent =
		image ? image_extent_at(image, node->offset) : NULL;
	const struct mapping *mapping =
		&node->sheet->profile.mappings[node->mapping];

	if (extent)
		return extent_address(extent, node->offset);
	return node->offset +
	       (mapping->kind == MAPPING_KERNEL ? mapping->base : 0);
}

struct source_place node_line(const struct node *node)
{
	struct source_place places[LINES_MAX_FRAMES];
	size_t count =
		lines_at(binary_lines(node_binary(node)), node->offset, places);
	bool is_symbol = node->name != node->parent->name;

	if (!count || (is_symbol && !strcmp(node->name, NO_SYMBOLS)))
		return (struct source_place){};
	return places[is_symbol ? count - 1 : 0];
}

int compare_node_counts(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left;
	const struct node *b = *(struct node *const *)right;

	if (a->counts[0] != b->counts[0])
		return COMPARE(b->counts[0], a->counts[0]);
	return a->other ? strcmp(a->other->name, b->other->name) :
			  strcmp(a->name, b->name);
}

int compare_node_offsets(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left;
	const struct node *b = *(struct node *const *)right;

	return COMPARE(a->offset, b->offset);
}
