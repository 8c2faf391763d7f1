/* SPDX-License-Identifier: GPL-2.0 */
/* A report's rows, for people or for scripts. */
#ifndef NMIPROF_OPCTL_REPORT_TABLE_H
#define NMIPROF_OPCTL_REPORT_TABLE_H

#include "opctl/report/request.h"

/* Takes the rows under --percent-limit out of @table. */
void table_print(const struct report *report, struct table *table);

#endif
