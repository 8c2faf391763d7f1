/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the events that a package's CPUs share, such as uncore and energy. */
#ifndef NMIPROF_OPCTL_COUNT_PACKAGE_H
#define NMIPROF_OPCTL_COUNT_PACKAGE_H

#include "opctl/count/result.h"
#include "opctl/sysfs_event.h"

struct package_counter;

struct package_counters {
	struct package_counter *counters;
	size_t nr;
};

/* The number of the package of @cpu, or -1 if it is offline. */
int package_of(int cpu);
bool has_several_packages(void);

/* Opens those of the @nr @events that are not NULL, disabled.  Dies of an error. */
void package_counters_open(struct package_counters *counters,
			   struct sysfs_event *const *events, size_t nr);
void package_counters_enable(const struct package_counters *counters, bool on);
/* Replaces their values in @result, whose rows, if any, are packages. */
void package_counters_read(const struct package_counters *counters,
			   struct count_result *result);
void package_counters_close(struct package_counters *counters);

#endif
