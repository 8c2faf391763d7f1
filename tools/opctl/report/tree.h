/* SPDX-License-Identifier: GPL-2.0 */
/* A report as a call tree. */
#ifndef NMIPROF_OPCTL_REPORT_TREE_H
#define NMIPROF_OPCTL_REPORT_TREE_H

#include "opctl/report/request.h"

/* Some samples must pass the report's query. */
void tree_print(const struct report *report);

#endif
