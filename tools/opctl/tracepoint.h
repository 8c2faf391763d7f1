/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's tracepoints, spelt SYSTEM:NAME.  These mount tracefs if need be. */
#ifndef NMIPROF_OPCTL_TRACEPOINT_H
#define NMIPROF_OPCTL_TRACEPOINT_H

#include <stdint.h>

/* perf's config for it.  Dies if there is none. */
uint64_t tracepoint_id(const char *name);

/* Calls @visit with each, or with none if tracefs cannot be read. */
void tracepoint_visit(void (*visit)(const char *name, const char *description,
				    void *data),
		      void *data);

#endif
