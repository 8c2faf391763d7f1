/* SPDX-License-Identifier: GPL-2.0 */
/* What opctl top shows, as lines of text, for a terminal or a pipe alike. */
#ifndef NMIPROF_OPCTL_TOP_VIEW_H
#define NMIPROF_OPCTL_TOP_VIEW_H

#include "lib/symbols/binaries.h"

enum grouping {
	GROUP_SYMBOL,
	GROUP_IMAGE,
	GROUP_COMM,
	GROUP_PID,
	GROUP_TID,
	GROUP_CPU,
	NR_GROUPINGS
};

enum order {
	ORDER_SELF,
	ORDER_TOTAL,
	ORDER_NAME,
	NR_ORDERS
};

/* A function by name, since the profile is replaced at each refresh. */
struct function_name {
	char *path;
	char *name;
	uint64_t start; /* tells static functions apart */
};

/* The function that was stepped into. */
struct subject {
	struct function_name id;
	/* Its code, from the first refresh in which it has samples. */
	bool looked_up;
	struct disassembly code;
	char **places; /* "file:line" or NULL, for each instruction */
	char *error;
};

struct top_view {
	const struct profile *profile;
	const struct image_paths *paths;
	uint32_t event;
	enum grouping grouping;
	enum order order;
	char filter[64];
	/* The steps taken.  With none, the view is the table. */
	struct subject *subjects;
	size_t nr_subjects;
};

struct page_line {
	char *text; /* escaped */
	const char *label; /* the end of @text that names the row, or NULL */
	double percent;
	bool heading;
	struct function_name target; /* zeroed if there is no stepping into it */
};

/* The first @nr_fixed lines do not scroll. */
struct page {
	struct page_line *lines;
	size_t nr_lines, nr_fixed;
};

extern const char *const grouping_names[NR_GROUPINGS];
extern const char *const order_names[NR_ORDERS];

void view_render(struct top_view *view, struct page *page);
void view_step_in(struct top_view *view, const struct function_name *target);
void view_step_out(struct top_view *view);
void view_free(struct top_view *view);
void page_free(struct page *page);

#endif
