/* SPDX-License-Identifier: GPL-2.0 */
/* Source files and disassembly with their samples, in OProfile's two layouts. */
#ifndef NMIPROF_LEGACY_ANNOTATED_H
#define NMIPROF_LEGACY_ANNOTATED_H

#include "legacy/report_tree.h"
#include "lib/symbols/sources.h"

struct annotated {
	struct report_tree *tree;
	struct sources sources;
	char *command_line;
	const char *output_dir; /* a file there for each source file */
	const char **objdump_options; /* ends with NULL */
	struct strtab files, excluded_files;
	double threshold; /* the least share of a symbol or file */
	double until; /* stop at this much of all samples; 0 for all */
	bool source;
	/* Counts go in a comment above their line, not in a margin beside it. */
	bool of_2003;
};

/* Each dies if there is nothing that it can show. */
void annotated_print_sources(struct annotated *annotated);
void annotated_print_assembly(struct annotated *annotated);

#endif
