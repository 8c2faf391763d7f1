/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a table to some images or functions: --dsos, --symbols and -U. */
#ifndef NMIPROF_OPCTL_REPORT_ONLY_H
#define NMIPROF_OPCTL_REPORT_ONLY_H

#include "opctl/report/request.h"

/* For query.only, to be freed; NULL for all.  Dies of a name that is not there. */
bool *only_locations(const struct report *report);

#endif
