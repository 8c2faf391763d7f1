/* SPDX-License-Identifier: GPL-2.0 */
/* The figures that two events make, such as instructions a cycle. */
#ifndef NMIPROF_OPCTL_COUNT_RATIO_H
#define NMIPROF_OPCTL_COUNT_RATIO_H

#include "opctl/count/engine.h"

/* Adds a group for each two events that make a ratio, and are in no group yet. */
void ratio_pair_events(struct count_request *request);

/* The figure to show beside @event, for the caller to free; or NULL. */
char *ratio_describe(const struct count_request *request,
		     const struct count_result *result, size_t event);

#endif
