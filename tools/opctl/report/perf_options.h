/* SPDX-License-Identifier: GPL-2.0 */
/* The options of perf report that have an equivalent under another name. */
#ifndef NMIPROF_OPCTL_REPORT_PERF_OPTIONS_H
#define NMIPROF_OPCTL_REPORT_PERF_OPTIONS_H

#include "opctl/report/request.h"

enum {
	PERF_CHILDREN = 512,
	PERF_NO_CHILDREN,
	PERF_HEADER_ONLY,
	PERF_USUAL, /* asks for what is done anyway */
};

/* clang-format off */
#define PERF_LETTERS "c:C:d:fg::GIk:S:TU"
#define PERF_OPTIONS OPTION_LIST(				\
	{ "call-graph", optional_argument, NULL, 'g' },		\
	{ "children", no_argument, NULL, PERF_CHILDREN },	\
	{ "comms", required_argument, NULL, OPTION_COMM },	\
	{ "demangle", no_argument, NULL, PERF_USUAL },		\
	{ "dsos", required_argument, NULL, 'd' },		\
	{ "force", no_argument, NULL, PERF_USUAL },		\
	{ "header", no_argument, NULL, PERF_USUAL },		\
	{ "header-only", no_argument, NULL, PERF_HEADER_ONLY },	\
	{ "hide-unresolved", no_argument, NULL, 'U' },		\
	{ "inverted", no_argument, NULL, 'G' },			\
	{ "kallsyms", required_argument, NULL, 'm' },		\
	{ "no-children", no_argument, NULL, PERF_NO_CHILDREN },	\
	{ "no-inline", no_argument, NULL, PERF_USUAL },		\
	{ "show-info", no_argument, NULL, PERF_USUAL },		\
	{ "show-nr-samples", no_argument, NULL, PERF_USUAL },	\
	{ "stdio", no_argument, NULL, PERF_USUAL },		\
	{ "symbols", required_argument, NULL, 'S' },		\
	{ "symfs", required_argument, NULL, OPTION_SYSROOT },	\
	{ "threads", no_argument, NULL, 'T' })
/* clang-format on */

/* What they ask for together, whatever their order.  Start with it zeroed. */
struct perf_options {
	bool children, no_children, graph, threads;
	enum tree_direction order;
};

/* False if @option is none of them.  May take the next of @argv, too. */
bool perf_option(struct perf_options *perf, struct report *report, int option,
		 char **argv);
void perf_options_apply(const struct perf_options *perf, struct report *report);

/* Our name for a sort key; "" for one that only asks for the share. */
const char *perf_sort_key(const char *name);

#endif
