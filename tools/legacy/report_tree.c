// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "legacy/legacy.h"
#include "legacy/report_tree.h"
#include "legacy/settings.h"
#include "legacy/store.h"
#include "lib/analysis/aggregate.h"
#include "lib/client/oldevents.h"

static const char *keep(struct report_tree *tree, char *text)
{
	const char *kept = strtab_intern(&tree->names, text);

	free(text);
	return kept;
}

/* The name that was asked for, or else an old name that means the same. */
static const struct old_event *old_name_of(struct report_tree *tree,
					   struct shown_event *shown)
{
	const char *asked = profile_info(
		&tree->profile,
		keep(tree, xasprintf(INFO_OLD_EVENT "%s", shown->name)));
	const char *colon = asked ? strrchr(asked, ':') : NULL;
	const struct old_event *old;

	if (colon) {
		shown->name = keep(tree, xstrndup(asked, colon - asked));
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

struct shown_event report_tree_event(struct report_tree *tree, uint32_t id)
{
	const struct event *event = &tree->profile.events[id];
	struct shown_event shown = { .name = event->name,
				     .description = event->name,
				     .count = event->period };
	const struct old_event *old;

	if (event->clock)
		return (struct shown_event){ "TIMER", "", 0, 0, true };
	old = old_name_of(tree, &shown);
	if (old && old->loose)
		shown.description =
			keep(tree, xasprintf("%s, by today's %s",
					     old->description, event->name));
	else if (old)
		shown.description = old->description;
	return shown;
}

/* The path that reports show for a mapping. */
static const char *report_tree_image(struct report_tree *tree, uint32_t id)
{
	const struct mapping *mapping = &tree->profile.mappings[id];
	const char *path = mapping->path, *vmlinux = tree->vmlinux;

	if (mapping_is_kernel(mapping) && vmlinux && !strcmp(vmlinux, "none"))
		path = "/no-vmlinux";
	else if (mapping->kind == MAPPING_KERNEL)
		path = vmlinux && *vmlinux == '/' ? vmlinux : "/kallsyms";
	else if (mapping->kind == MAPPING_MODULE && *path == '[')
		return keep(tree,
			    xasprintf("/%.*s", (int)strcspn(path + 1, "]"),
				      path + 1));
	else if (mapping->kind == MAPPING_ANON)
		return keep(tree, xasprintf("anon (tgid:%u)", mapping->pid));
	return strtab_intern(&tree->names, path);
}

static struct node *new_node(struct report_tree *tree)
{
	struct node *node = xcalloc(
		1, sizeof(*node) + tree->nr_columns * sizeof(*node->counts));

	node->tree = tree;
	return node;
}

/* Adds it to @list if it is new.  Equal names must be one pointer. */
static struct node *get_node(struct node *parent, struct nodes *list,
			     const char *name, uint32_t mapping,
			     uint64_t offset)
{
	struct report_tree *tree = parent->tree;
	uint64_t mix = hash_word(hash_word(0, (uintptr_t)parent), offset);
	uint32_t hash = hash_finish(hash_word(mix, (uintptr_t)name));
	struct node *node;

	index_for_each(&tree->index, hash, slot) {
		node = tree->all.at[slot->id];
		if (node->parent == parent && node->name == name &&
		    node->mapping == mapping && node->offset == offset)
			return node;
	}
	node = new_node(tree);
	node->parent = parent;
	node->name = name;
	node->mapping = mapping;
	node->offset = offset;
	index_add(&tree->index, hash, tree->all.nr);
	*ARRAY_APPEND(tree->all.at, tree->all.nr) = node;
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
	struct report_tree *tree = image->tree;
	size_t known = image->children.nr;
	const char *name = tree->selection->mangled ? function->system_name :
						      function->name;
	struct node *symbol;

	if (!wants_symbol(tree->selection, function->name,
			  function->system_name))
		return NULL;
	symbol = get_node(image, &image->children,
			  strtab_intern(&tree->names, name), function->mapping,
			  function->start);
	if (image->children.nr > known)
		*ARRAY_APPEND(tree->symbols.at, tree->symbols.nr) = symbol;
	return symbol;
}

static bool either_matches(const struct strtab *patterns,
			   const char *application, const char *image,
			   bool is_kernel)
{
	return images_match(patterns, application, false) ||
	       images_match(patterns, image, is_kernel);
}

static bool wants_image(const struct report_tree *tree, const char *application,
			const char *image, bool is_kernel)
{
	const struct strtab *tags = tree->selection->tags;

	if (tree->selection->no_dependents && application != image)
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
static struct node *symbol_at(struct report_tree *tree, uint32_t location,
			      uint32_t context)
{
	const struct profile *profile = &tree->profile;
	const struct location *place = &profile->locations[location];
	const struct mapping *mapping = &profile->mappings[place->mapping];
	struct function function = { NO_SYMBOLS, NO_SYMBOLS, 0,
				     place->mapping };
	const char *image = report_tree_image(tree, place->mapping);
	const char *exe = profile->contexts[context].exe, *owner = image;
	bool is_kernel = mapping->kind == MAPPING_KERNEL;
	struct node *node = tree->root;

	if (*exe &&
	    tree->separate & (mapping_is_kernel(mapping) ? SEPARATE_KERNEL :
							   SEPARATE_LIB))
		owner = strtab_intern(&tree->names, exe);
	if (tree->image_filter.nr_strings &&
	    !either_matches(&tree->image_filter, owner, image, is_kernel))
		return NULL;
	strtab_add(&tree->recorded, image);
	if (!wants_image(tree, owner, image, is_kernel))
		return NULL;
	if (tree->selection->merge & MERGE_LIB)
		owner = image;

	if (location_has_name(profile, place - profile->locations))
		function = profile->functions[place->function];
	node = get_node(node, &node->children, owner, 0, 0);
	node = get_node(node, &node->children, image, 0, 0);
	return get_symbol(node, &function);
}

static struct report_column column_key(const struct report_tree *tree,
				       uint32_t event, uint32_t context)
{
	const struct context *task = &tree->profile.contexts[context];
	struct report_column key = { .event = event };

	if (tree->by & BY_CPU)
		key.id = task->cpu;
	else if (tree->by)
		key.id = tree->by & BY_TID ? task->tid : task->pid;
	return key;
}

static int compare_columns(const void *left, const void *right)
{
	const struct report_column *a = left, *b = right;

	return a->event != b->event ? COMPARE(a->event, b->event) :
				      COMPARE(a->id, b->id);
}

static size_t column_of(const struct report_tree *tree, uint32_t event,
			uint32_t context)
{
	struct report_column key = column_key(tree, event, context);
	const struct report_column *column =
		bsearch(&key, tree->columns, tree->nr_columns, sizeof(key),
			compare_columns);

	return column - tree->columns;
}

static void add_samples(struct report_tree *tree, uint32_t event)
{
	struct query query = { .event = event,
			       .by = BY_ADDRESS | BY_EXE | tree->by };
	struct table table;

	aggregate(&table, &tree->profile, &query);
	for (size_t i = 0; i < table.nr_rows; i++) {
		const struct row *row = &table.rows[i];
		size_t column = column_of(tree, event, row->context);
		struct node *node =
			symbol_at(tree, row->location, row->context);

		if (node)
			node = get_node(
				node, &node->children, node->name,
				node->mapping,
				tree->profile.locations[row->location].offset);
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

static void add_arcs(struct report_tree *tree, uint32_t event)
{
	struct query query = {
		.event = event,
		.by = BY_SYMBOL | BY_CALLER | BY_EXE | tree->by,
		.view = VIEW_INCLUSIVE,
	};
	struct table table;

	aggregate(&table, &tree->profile, &query);
	for (size_t i = 0; i < table.nr_rows; i++) {
		const struct row *row = &table.rows[i];
		size_t column = column_of(tree, event, row->context);
		struct node *caller, *callee;

		if (row->caller == PROFILE_NONE)
			continue;
		caller = symbol_at(tree, row->caller, row->context);
		callee = symbol_at(tree, row->location, row->context);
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
static bool wants_event(struct report_tree *tree, uint32_t id)
{
	const struct selection *selection = tree->selection;
	const struct strtab *names = &selection->tags[TAG_EVENT];
	struct shown_event event = report_tree_event(tree, id);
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

static void choose_events(struct report_tree *tree)
{
	struct strtab recorded = {};

	for (uint32_t id = 0; id < tree->profile.nr_events; id++) {
		struct shown_event event = report_tree_event(tree, id);

		if (!tree->profile.events[id].samples)
			continue;
		if (wants_event(tree, id))
			ARRAY_APPEND(tree->columns, tree->nr_columns)->event =
				id;
		strtab_add(&recorded,
			   keep(tree, xasprintf("event:%s count:%" PRIu64
						" unit-mask:%u (counter %u)",
						event.name, event.count,
						event.mask, id)));
	}
	if (!tree->nr_columns)
		no_samples("no event matches; these were recorded:", &recorded);
	strtab_free(&recorded);
}

/* Gives a column to each CPU or task that has samples. */
static void try_axis(struct report_tree *tree, unsigned int by,
		     const char *name)
{
	struct query query = { .event = tree->columns[0].event, .by = by };
	struct table table;

	aggregate(&table, &tree->profile, &query);
	if (table.nr_rows > 1) {
		if (tree->nr_columns > 1)
			die("cannot show both %s and %s side by side; use --merge=%s, or pick one out with %s:N",
			    tree->axis ? tree->axis : "event", name,
			    by == BY_CPU ? "cpu" : "tgid", name);
		tree->axis = name;
		tree->by = by;
		tree->nr_columns = 0;
		for (size_t i = 0; i < table.nr_rows; i++)
			*ARRAY_APPEND(tree->columns, tree->nr_columns) =
				column_key(tree, query.event,
					   table.rows[i].context);
		qsort(tree->columns, tree->nr_columns, sizeof(*tree->columns),
		      compare_columns);
	}
	table_free(&table);
}

static void choose_columns(struct report_tree *tree)
{
	unsigned int merge = tree->selection->merge;

	choose_events(tree);
	if (tree->separate & SEPARATE_CPU && !(merge & MERGE_CPU))
		try_axis(tree, BY_CPU, "cpu");
	if (tree->separate & SEPARATE_THREAD && !(merge & MERGE_TID))
		try_axis(tree, BY_TID, "tid");
	else if (tree->separate & SEPARATE_THREAD && !(merge & MERGE_TGID))
		try_axis(tree, BY_PID, "tgid");
}

static void read_settings(struct report_tree *tree)
{
	const char *separate = profile_info(&tree->profile, INFO_SEPARATE);
	const char *images = profile_info(&tree->profile, INFO_IMAGES);

	if (!separate || !separate_parse(separate, &tree->separate))
		tree->separate = SEPARATE_LIB | SEPARATE_KERNEL;
	if (images && *images && strcmp(images, INFO_VARIOUS) != 0)
		list_add(&tree->image_filter, images);
	tree->vmlinux = profile_info(&tree->profile, INFO_VMLINUX);

	tree->paths = tree->selection->paths;
	if (tree->vmlinux && *tree->vmlinux == '/' && !tree->paths.sysroot)
		tree->paths.vmlinux = tree->vmlinux;
	tree->binaries.profile = &tree->profile;
	tree->binaries.paths = &tree->paths;
}

struct report_tree *report_tree_load(const struct selection *selection)
{
	struct report_tree *tree = xcalloc(1, sizeof(*tree));

	tree->selection = selection;
	selection_load(selection, &tree->profile);
	read_settings(tree);
	choose_columns(tree);
	tree->root = new_node(tree);
	for (size_t i = 0; i < (tree->axis ? 1 : tree->nr_columns); i++) {
		add_samples(tree, tree->columns[i].event);
		if (selection->stacks)
			add_arcs(tree, tree->columns[i].event);
	}
	if (!tree->symbols.nr)
		no_samples(tree->root->children.nr ?
				   "no symbol matches in these images:" :
				   "no image matches; these were recorded:",
			   &tree->recorded);
	return tree;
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

		if (symbol_has_name(&table, &table.symbols[i]))
			get_symbol(sampled->parent, &function);
		free(plain);
	}
	symtab_free(&table);
}

void report_tree_add_cold_symbols(struct report_tree *tree)
{
	size_t sampled = tree->symbols.nr;

	for (size_t i = 0; i < sampled; i++)
		if (tree->symbols.at[i]->parent->children.at[0] ==
		    tree->symbols.at[i])
			add_cold_symbols(tree->symbols.at[i]);
}

struct binary *node_binary(const struct node *node)
{
	struct report_tree *tree = node->tree;
	struct binary *binary = binaries_get(&tree->binaries, node->mapping);
	uint32_t known = tree->names.nr_strings;

	if (binary->error && strtab_add(&tree->names, binary->error) == known)
		warnx("%s", binary->error);
	return binary;
}

uint64_t node_address(const struct node *node)
{
	const struct image *image = node_binary(node)->image;
	const struct image_extent *extent =
		image ? image_extent_at(image, node->offset) : NULL;
	const struct mapping *mapping =
		&node->tree->profile.mappings[node->mapping];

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
