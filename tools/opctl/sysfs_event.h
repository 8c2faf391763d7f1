/* SPDX-License-Identifier: GPL-2.0 */
/* The events that the kernel describes in sysfs, spelt PMU/TERM,.../ as in perf. */
#ifndef NMIPROF_OPCTL_SYSFS_EVENT_H
#define NMIPROF_OPCTL_SYSFS_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NR_CONFIGS 3

/**
 * struct pmu_event - an event of one PMU
 * @config: perf's config, config1 and config2
 * @cpumask: for a PMU that a package's CPUs share, a list with one CPU of each
 *	package; else NULL
 */
struct pmu_event {
	char *pmu;
	uint32_t type;
	uint64_t config[NR_CONFIGS];
	char *cpumask;
};

/**
 * struct sysfs_event - what one name stands for
 * @boxes: more than one where uncore_imc stands for uncore_imc_0 and so on
 * @scale: turns a count into @unit, which may be NULL
 * @label: the value of the term name=, or NULL
 */
struct sysfs_event {
	struct pmu_event *boxes;
	size_t nr_boxes;
	double scale;
	char *unit;
	char *label;
};

/* Ignores what follows the second slash.  Dies of what it cannot resolve. */
void sysfs_event_parse(struct sysfs_event *event, const char *name);
void sysfs_event_free(struct sysfs_event *event);

/* The first line of a file of that PMU, for the caller to free; or NULL. */
char *sysfs_pmu_read(const char *pmu, const char *file);

/* Calls @visit with each PMU/NAME/, once for all of a PMU's boxes. */
void sysfs_event_visit(void (*visit)(const char *name, const char *description,
				     void *data),
		       void *data);

#endif
