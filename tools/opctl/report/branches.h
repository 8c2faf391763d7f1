/* SPDX-License-Identifier: GPL-2.0 */
/* opctl report --sort branch */
#ifndef NMIPROF_OPCTL_REPORT_BRANCHES_H
#define NMIPROF_OPCTL_REPORT_BRANCHES_H

#include "opctl/report/request.h"

/* Prints the hot branches and the mispredicted ones, or those that -e names. */
void branches_print(const struct report *report);

#endif
