/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rows of lib/analysis/aggregate.h, arranged as OProfile thought of them:
 *
 *	everything -> application -> image -> symbol -> address
 *
 * with a count in each node for each column.  An image is its own application
 * unless the recording asked for them to be separate.
 */
#ifndef NMIPROF_LEGACY_REPORT_TREE_H
#define NMIPROF_LEGACY_REPORT_TREE_H

#include <stdlib.h>

#include "legacy/selection.h"
#include "lib/symbols/binaries.h"

#define NO_SYMBOLS "(no symbols)"

struct node;

struct nodes {
	struct node **at;
	size_t nr;
};

struct node {
	struct report_tree *tree;
	struct node *parent;
	struct nodes children;
	const char *name; /* a path, or a symbol */
	uint32_t mapping; /* this and the offset: for symbols and addresses */
	uint64_t offset;

	/* A symbol's arcs: nodes whose @other is the symbol at the far end. */
	struct nodes callers, callees;
	struct node *other;

	uint64_t counts[];
};

/* An event, as the old tools would have called it. */
struct shown_event {
	const char *name;
	const char *description;
	unsigned int mask;
	uint64_t count;
	bool clock;
};

/* One event; or, of the one event, one CPU, thread or process. */
struct report_column {
	uint32_t event;
	uint32_t id;
};

struct report_tree {
	struct node *root;
	struct nodes symbols;
	struct report_column *columns;
	size_t nr_columns;
	const char *axis; /* "cpu", "tid" or "tgid"; NULL for events */

	struct profile profile;
	struct binaries binaries;
	struct image_paths paths;

	/* private: */
	const struct selection *selection;
	unsigned int separate, by;
	const char *vmlinux;
	struct strtab names, recorded, image_filter;
	struct nodes all;
	struct index index;
};

/* Dies, listing what was recorded, if @selection matches nothing. */
struct report_tree *report_tree_load(const struct selection *selection);

/* Adds a symbol with no samples for each other function in the images. */
void report_tree_add_cold_symbols(struct report_tree *tree);

struct shown_event report_tree_event(struct report_tree *tree, uint32_t id);

static inline const char *symbol_image(const struct node *symbol)
{
	return symbol->parent->name;
}

static inline const char *symbol_application(const struct node *symbol)
{
	return symbol->parent->parent->name;
}

/* The file of a symbol or address; warns once if it is not to be had. */
struct binary *node_binary(const struct node *node);

/* The address in the file, or failing that the best that the recording has. */
uint64_t node_address(const struct node *node);

/* The file is NULL if it is unknown.  A symbol's is where it begins. */
struct source_place node_line(const struct node *node);

/* For qsort(): the highest count in the first column first, then by name. */
int compare_node_counts(const void *left, const void *right);
int compare_node_offsets(const void *left, const void *right);

static inline void nodes_sort(struct nodes *nodes,
			      int (*compare)(const void *, const void *))
{
	if (nodes->nr)
		qsort(nodes->at, nodes->nr, sizeof(*nodes->at), compare);
}

#endif
