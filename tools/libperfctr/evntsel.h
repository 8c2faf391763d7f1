/* SPDX-License-Identifier: GPL-2.0 */
/* From perfctr's register values to the module's event names. */
#ifndef NMIPROF_LIBPERFCTR_EVNTSEL_H
#define NMIPROF_LIBPERFCTR_EVNTSEL_H

#include "libperfctr/include/libperfctr.h"

/* Holds a name, its suffix and its period, for each counter. */
#define EVENT_LIST_SIZE (PERFCTR_MAX_COUNTERS * 40)

static inline unsigned int
nr_counters(const struct perfctr_cpu_control *control)
{
	return control->nractrs + control->nrictrs;
}

/*
 * Checks @control, and writes its events to @list, each followed by a space.
 * Looks only at the counters in use.  Fails as nmiprof_fail() does.
 */
int nmiprof_event_list(const struct perfctr_cpu_control *control,
		       char list[EVENT_LIST_SIZE]);

#endif
