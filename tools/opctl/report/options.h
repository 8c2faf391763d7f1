/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NMIPROF_OPCTL_REPORT_OPTIONS_H
#define NMIPROF_OPCTL_REPORT_OPTIONS_H

#include "opctl/report/request.h"

/* False if there is no more to do. */
bool report_parse_options(struct report *report, int argc, char **argv);

#endif
