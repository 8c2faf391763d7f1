// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/analysis/calltree.h"
#include "lib/base/util.h"

/* What GCC and LLVM put after the name of a part or a copy of a function. */
static const char *const clone_marks[] = {
	" [clone ", ".isra.",	  ".constprop.", ".part.",
	".cold",    ".lto_priv.", ".llvm.",
};

/* What tells a node from its siblings, and its image. */
struct frame {
	const char *name, *image;
	enum frame_kind kind;
};

/* What one call of calltree_add() works with. */
struct adder {
	struct calltree *tree;
	const struct profile *profile;
	unsigned int side;
	/* Each is filled at its first use. */
	struct frame *of_mapping, *of_function;
};

static const char *intern_name(struct calltree *tree, const char *name)
{
	char *copy = xstrdup(name);

	for (size_t i = 0; tree->merge_clones && i < ARRAY_SIZE(clone_marks);
	     i++) {
		char *mark = strstr(copy, clone_marks[i]);

		if (mark && mark != copy)
			*mark = '\0';
	}
	name = strtab_intern(&tree->names, copy);
	free(copy);
	return name;
}

/* For the addresses in it that have no name. */
static const struct frame *mapping_frame(struct adder *adder, uint32_t id)
{
	const struct mapping *mapping = &adder->profile->mappings[id];
	struct frame *frame = &adder->of_mapping[id];
	struct strtab *names = &adder->tree->names;
	char *name;

	if (frame->name)
		return frame;

	frame->kind = mapping_is_kernel(mapping) ? FRAME_KERNEL : FRAME_USER;
	frame->image = strtab_intern(names, mapping_name(mapping));
	name = mapping_frame_name(mapping);
	frame->name = strtab_intern(names, name);
	free(name);
	return frame;
}

static const struct frame *frame_of(struct adder *adder, uint32_t location)
{
	const struct profile *profile = adder->profile;
	const struct location *place = &profile->locations[location];
	struct frame *frame;

	if (place->function == PROFILE_NONE)
		return mapping_frame(adder, place->mapping);

	frame = &adder->of_function[place->function];
	if (!frame->name) {
		*frame = *mapping_frame(adder, place->mapping);
		frame->name = intern_name(
			adder->tree, profile->functions[place->function].name);
	}
	return frame;
}

static uint32_t child_of(struct calltree *tree, uint32_t parent,
			 const struct frame *frame)
{
	uint32_t hash = hash_finish(
		hash_word(hash_word(0, parent), (uintptr_t)frame->name));
	struct call_node *node;

	index_for_each(&tree->index, hash, slot) {
		node = &tree->nodes[slot->id];
		if (node->parent == parent && node->name == frame->name &&
		    node->kind == frame->kind) {
			node->image = frame->image;
			return slot->id;
		}
	}

	index_add(&tree->index, hash, tree->nr_nodes);
	node = ARRAY_APPEND(tree->nodes, tree->nr_nodes);
	node->name = frame->name;
	node->image = frame->image;
	node->kind = frame->kind;
	node->parent = parent;
	node->depth = tree->nodes[parent].depth + 1;
	node->next_sibling = tree->nodes[parent].first_child;
	tree->nodes[parent].first_child = tree->nr_nodes - 1;
	return tree->nr_nodes - 1;
}

static uint32_t add_to_child(struct adder *adder, uint32_t parent,
			     const struct frame *frame, uint64_t count)
{
	uint32_t id = child_of(adder->tree, parent, frame);

	adder->tree->nodes[id].total[adder->side] += count;
	return id;
}

static uint32_t add_to_group(struct adder *adder, uint32_t parent,
			     const char *name, uint64_t count)
{
	struct frame group = { .name = strtab_intern(&adder->tree->names, name),
			       .image = "" };

	return add_to_child(adder, parent, &group, count);
}

static bool is_cut(const struct adder *adder, const struct sample *sample)
{
	return stack_is_cut(
		adder->profile->contexts[sample->context].stack_end);
}

/* Each of these returns the node of the last frame that it added. */
static uint32_t add_stack(struct adder *adder, const struct sample *sample)
{
	const uint32_t *frames = profile_frames(adder->profile, sample);
	const char *comm = adder->profile->contexts[sample->context].comm;
	struct calltree *tree = adder->tree;
	bool upward = tree->shape == TREE_CALLERS, started = !tree->start;
	uint32_t id = 0;

	if (tree->groups && tree->groups[sample->context])
		id = add_to_group(adder, id, tree->groups[sample->context],
				  sample->count);
	else if (tree->shape == TREE_STACKS_BY_TASK && *comm)
		id = add_to_group(adder, id, comm, sample->count);
	if (!upward && started && is_cut(adder, sample))
		id = add_to_group(adder, id, CUT_NAME, sample->count);
	for (unsigned int i = 0; i < sample->depth; i++) {
		uint32_t location = frames[upward ? i : sample->depth - 1 - i];

		started = started || tree->start[location];
		if (started)
			id = add_to_child(adder, id, frame_of(adder, location),
					  sample->count);
	}
	if (upward && is_cut(adder, sample))
		id = add_to_group(adder, id, CUT_NAME, sample->count);
	return id;
}

static uint32_t add_flat(struct adder *adder, const struct sample *sample)
{
	const uint32_t *frames = profile_frames(adder->profile, sample);
	struct calltree *tree = adder->tree;
	unsigned int depth = tree->shape == TREE_FLAT_SELF ? 1 : sample->depth;
	uint32_t id = 0;

	if (tree->shape == TREE_FLAT_INCLUSIVE && is_cut(adder, sample))
		add_to_group(adder, 0, CUT_NAME, sample->count);
	/* A recursive function counts once. */
	tree->nr_added++;
	for (unsigned int i = depth; i--;) {
		id = child_of(tree, 0, frame_of(adder, frames[i]));
		if (tree->nodes[id].last_added != tree->nr_added)
			tree->nodes[id].total[adder->side] += sample->count;
		tree->nodes[id].last_added = tree->nr_added;
	}
	return id;
}

void calltree_add(struct calltree *tree, unsigned int side,
		  const struct profile *profile, uint32_t event,
		  const bool *focus)
{
	bool flat = tree->shape == TREE_FLAT_SELF ||
		    tree->shape == TREE_FLAT_INCLUSIVE;
	struct adder adder = {
		.tree = tree,
		.profile = profile,
		.side = side,
		.of_mapping =
			xcalloc(profile->nr_mappings, sizeof(struct frame)),
		.of_function =
			xcalloc(profile->nr_functions, sizeof(struct frame)),
	};

	if (!tree->nr_nodes)
		*ARRAY_APPEND(tree->nodes, tree->nr_nodes) =
			(struct call_node){ .name = "all", .image = "" };

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		uint32_t leaf;

		if (sample->event != event ||
		    !sample_in_focus(profile, sample, focus) ||
		    !sample_in_focus(profile, sample, tree->start))
			continue;
		leaf = flat ? add_flat(&adder, sample) :
			      add_stack(&adder, sample);
		if (tree->leaves)
			tree->leaves[i] = leaf;
		tree->nodes[leaf].self[side] += sample->count;
		tree->nodes[0].total[side] += sample->count;
	}
	free(adder.of_mapping);
	free(adder.of_function);
}

static int compare_names(const void *left, const void *right, void *nodes)
{
	const struct call_node *a =
		(struct call_node *)nodes + *(uint32_t *)left;
	const struct call_node *b =
		(struct call_node *)nodes + *(uint32_t *)right;

	return strcmp(a->name, b->name) ?: COMPARE(a->kind, b->kind);
}

static int compare_sizes(const void *left, const void *right, void *nodes)
{
	const struct call_node *all = nodes;

	return COMPARE(all[*(uint32_t *)right].total[0], all[*(uint32_t *)left].total[0]) ?:
		       compare_names(left, right, nodes);
}

/* @ids has room for them all. */
static void
sort_children(struct call_node *nodes, uint32_t parent, uint32_t *ids,
	      int (*compare)(const void *left, const void *right, void *nodes))
{
	uint32_t count = 0, *link = &nodes[parent].first_child;

	for (uint32_t id = *link; id; id = nodes[id].next_sibling)
		ids[count++] = id;
	qsort_r(ids, count, sizeof(*ids), compare, nodes);
	for (uint32_t i = 0; i < count; i++) {
		*link = ids[i];
		link = &nodes[ids[i]].next_sibling;
	}
	*link = 0;
}

static void sort_tree(struct calltree *tree,
		      int (*compare)(const void *left, const void *right,
				     void *nodes))
{
	uint32_t *ids = xcalloc(tree->nr_nodes, sizeof(*ids));

	for (uint32_t id = 0; id < tree->nr_nodes; id++)
		sort_children(tree->nodes, id, ids, compare);
	free(ids);
}

void calltree_sort(struct calltree *tree)
{
	sort_tree(tree, compare_names);
}

void calltree_sort_by_size(struct calltree *tree)
{
	sort_tree(tree, compare_sizes);
}

uint32_t calltree_next(const struct calltree *tree, uint32_t id)
{
	if (tree->nodes[id].first_child)
		return tree->nodes[id].first_child;
	while (id && !tree->nodes[id].next_sibling)
		id = tree->nodes[id].parent;
	return tree->nodes[id].next_sibling;
}

void calltree_free(struct calltree *tree)
{
	free(tree->nodes);
	strtab_free(&tree->names);
	index_free(&tree->index);
	*tree = (struct calltree){};
}
