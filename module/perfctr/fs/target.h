/* SPDX-License-Identifier: GPL-2.0 */
/* What one user sees in one perfctr directory, or through one private file. */
#ifndef _NMIPROF_PERFCTR_TARGET_H
#define _NMIPROF_PERFCTR_TARGET_H

#include <linux/mutex.h>

#include "perfctr/fs/page.h"

/**
 * struct np_target - a subject, and the set that counts it
 * @subject: with references of its own
 * @page: for the thread to map
 * @lock: guards the next four
 * @set: or NULL
 * @unlinked: it takes no further set
 * @reason: why any source was passed over for @set
 * @error: why the last write was refused, if it was
 * @node: in the registry, unless private or unlinked
 * @nr_files: that have it open; under the registry's lock
 */
struct np_target {
	struct np_subject subject;
	struct np_page page;
	struct mutex lock;
	struct np_set *set;
	bool unlinked;
	struct np_error reason;
	struct np_error error;
	struct hlist_node node;
	unsigned int nr_files;
};

enum np_op {
	NP_OP_STOP,
	NP_OP_RESUME,
	NP_OP_RESET,
	NP_OP_UNLINK,
	NP_OP_NEXT,
};

/* All of these sleep.  A private target is one that nobody else can find. */
struct np_target *np_target_open(const struct np_subject *subject);
struct np_target *np_target_open_private(const struct np_subject *subject,
					 struct np_error *why);
void np_target_close(struct np_target *target);

/* These two take the target's lock. */
int np_target_control(struct np_target *target, const struct np_spec *spec,
		      const struct file *file, struct np_error *why);
int np_target_operate(struct np_target *target, enum np_op op,
		      struct np_error *why);

/* Ends every set, once no file is open. */
void np_targets_exit(void);

#endif
