/* SPDX-License-Identifier: GPL-2.0 */
/* The life of a set. */
#ifndef _NMIPROF_PERFCTR_LIFECYCLE_H
#define _NMIPROF_PERFCTR_LIFECYCLE_H

#include "perfctr/set/set.h"

struct file;

/* All of these sleep, and the caller serialises those on one set. */

/*
 * Makes a set that is not running yet, for whoever opened @file.  @old, if not
 * NULL, is about to be replaced and may lend its counters.  On success @why
 * says why any source was passed over.
 */
struct np_set *np_set_create(const struct np_spec *spec,
			     const struct np_subject *subject,
			     const struct file *file, struct np_set *old,
			     struct np_error *why);
void np_set_destroy(struct np_set *set);

void np_set_start(struct np_set *set);
/* On return no CPU touches the counts. */
void np_set_stop(struct np_set *set);
void np_set_reset(struct np_set *set);
void np_set_retire(struct np_set *set);

/* Adds the counts of @old, which is stopped, that have a bit in @keep. */
void np_set_carry(struct np_set *set, struct np_set *old, u32 keep);

#endif
