/* SPDX-License-Identifier: GPL-2.0 */
/* The module parameters that both samplers start from. */
#ifndef _NMIPROF_DEFAULTS_H
#define _NMIPROF_DEFAULTS_H

#include "pmu/request.h"

/* Cycles, with the source and the rate given by source=, timer= and hz=. */
extern struct np_request np_default_request;

int np_defaults_init(struct np_error *why);

#endif
