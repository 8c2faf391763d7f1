/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stacks merged by function name, so that the samples of two profiles, even of
 * two builds, can be set side by side.  Addresses with no name merge as
 * "[IMAGE]".
 */
#ifndef NMIPROF_LIB_ANALYSIS_CALLTREE_H
#define NMIPROF_LIB_ANALYSIS_CALLTREE_H

#include "lib/profile/profile.h"

/* Frames, under a group and CUT_NAME. */
#define CALLTREE_MAX_DEPTH (PROFILE_MAX_DEPTH + 2)

enum frame_kind {
	FRAME_GROUP, /* the root, a task's name, or CUT_NAME */
	FRAME_USER,
	FRAME_KERNEL,
};

/* Node 0 is the root.  A link of 0 means none. */
struct call_node {
	const char *name;
	const char *image; /* of the latest sample; "" for a group */
	enum frame_kind kind;
	uint32_t parent, first_child, next_sibling;
	uint32_t depth;
	uint32_t last_added; /* private */
	uint64_t self[2];
	uint64_t total[2];
};

enum calltree_shape {
	TREE_STACKS,
	TREE_STACKS_BY_TASK, /* under the name of their task */
	TREE_CALLERS, /* upside down: a function's children called it */
	TREE_FLAT_SELF, /* the root's children are the sampled functions */
	TREE_FLAT_INCLUSIVE, /* or every function on a stack, counted once */
};

/* Set the members before the nodes as need be, and zero the rest. */
struct calltree {
	enum calltree_shape shape;
	/* Take "f.isra.0" and the like for "f": builds differ in these. */
	bool merge_clones;
	/* If set, gets the node of each sample that is added, by its position. */
	uint32_t *leaves;
	/* If set, a name for each context, or NULL, to put its stacks under. */
	char *const *groups;
	/* If set, as @focus; and stacks are taken from their frame in it on. */
	const bool *start;

	struct call_node *nodes;
	uint32_t nr_nodes;

	/* private: */
	uint32_t nr_added;
	struct strtab names;
	struct index index;
};

static inline bool call_node_is_cut(const struct call_node *node)
{
	return node->kind == FRAME_GROUP && !strcmp(node->name, CUT_NAME);
}

/* Adds to @side, 0 or 1.  @focus is as in struct query, and may be NULL. */
void calltree_add(struct calltree *tree, unsigned int side,
		  const struct profile *profile, uint32_t event,
		  const bool *focus);

/* Puts each node's children in order of name. */
void calltree_sort(struct calltree *tree);

/* The same by the samples of side 0, most first. */
void calltree_sort_by_size(struct calltree *tree);

/* The node after @id, parents before children; 0 after the last. */
uint32_t calltree_next(const struct calltree *tree, uint32_t id);

void calltree_free(struct calltree *tree);

#endif
