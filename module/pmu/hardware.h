/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine-wide choice between programming the counters ourselves (pmu)
 * and asking the kernel for them (perf).  The two exclude each other, so all
 * consumers share one choice, made afresh once the last has let go.
 *
 * Lock order: a consumer's own mutex, the samplers' claim mutex, the hardware
 * mutex, the CPU hotplug lock, and then the private mutexes of the samplers and
 * of the counters.
 */
#ifndef _NMIPROF_HARDWARE_H
#define _NMIPROF_HARDWARE_H

#include <linux/list.h>

#include "pmu/request.h"

struct seq_file;
struct work_struct;

/**
 * struct np_hold - one consumer's use of the counters
 * @owner: set by the consumer; how a refusal names it, such as "/proc/profile"
 * @discreet: set for a user without privilege, who may count nothing beyond
 *	their own threads, and is told only how many other recorders there are
 * @impersonal: set if @owner gives nobody away, so that anybody may be told it
 * @source: NP_SOURCE_PMU or NP_SOURCE_PERF while held
 * @node: private
 */
struct np_hold {
	const char *owner;
	bool discreet;
	bool impersonal;
	enum np_source_id source;
	struct list_head node;
};

/* @trial shows whether a source's counters interrupt.  ENODEV: they do not. */
void np_hardware_init(int (*trial)(enum np_source_id source,
				   struct np_error *why));

/*
 * Refuses what lockdown forbids, and a numbered event if @is_user, who has no
 * privilege.  Keeping such a user out of kernel mode is left to the consumer.
 */
int np_event_permit(const struct np_event *event, bool is_user,
		    struct np_error *why);

/*
 * Takes the counters for the @nr @events.  @asked is NP_SOURCE_PMU,
 * NP_SOURCE_PERF, or NP_SOURCE_AUTO for the first of them that works.  Sleeps;
 * the first holder waits for a trial of about a millisecond.
 *
 * @why receives the reason for each source that was passed over, also on
 * success.  Fails with EBUSY if the counters are taken, and with ENODEV or
 * EOPNOTSUPP if none works, or none can count one of the events.  Fails with
 * EACCES if a discreet holder asks for too much.
 */
int np_hardware_get(struct np_hold *hold, enum np_source_id asked,
		    const struct np_event *events, unsigned int nr,
		    struct np_error *why);
void np_hardware_put(struct np_hold *hold);

/*
 * Between the two nobody gets pmu, so the kernel's driver can have a counter.  False
 * if it is held; @retry is then queued once it is not.  For one caller at a time.
 */
bool np_hardware_bar_pmu(struct work_struct *retry);
void np_hardware_unbar_pmu(void);

/* Adds a clause that tells @asker who else has a hold, if anybody does. */
void np_hardware_name_holders(const struct np_hold *asker,
			      struct np_error *why);

/* The source that is held now, or NP_SOURCE_AUTO if there is none. */
enum np_source_id np_hardware_source(void);

/* Prints the name of each event that this machine can count, one a line. */
void np_hardware_show_events(struct seq_file *m);

#endif
