/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between Intel's cores. */
#ifndef _NMIPROF_X86_INTEL_CORES_H
#define _NMIPROF_X86_INTEL_CORES_H

#include <linux/types.h>

/* Notes this CPU's generation, and its errata in np_x86_pmu. */
void np_intel_identify(unsigned int perfmon_version);

/* Why a model-specific event cannot go on any of counters 0 to 3, or NULL. */
const char *np_intel_obstacle(u8 event, u8 unit_mask);

#endif
