/* SPDX-License-Identifier: GPL-2.0 */
/* What opreport's options come to, and its four views. */
#ifndef NMIPROF_LEGACY_OPREPORT_H
#define NMIPROF_LEGACY_OPREPORT_H

#include "legacy/layout.h"

/* In the order that breaks ties. */
enum order {
	ORDER_SAMPLE,
	ORDER_IMAGE,
	ORDER_APP_NAME,
	ORDER_SYMBOL,
	ORDER_DEBUG,
	ORDER_VMA,
	NR_ORDERS
};

struct opreport {
	struct layout layout;
	enum order orders[NR_ORDERS];
	size_t nr_orders;
	double threshold;
	bool reverse;
	bool no_header;
	bool long_names;
};

void opreport_images(struct opreport *report);
void opreport_symbols(struct opreport *report);
void opreport_call_graph(struct opreport *report);
void opreport_difference(struct opreport *report, struct report_tree *before);

#endif
