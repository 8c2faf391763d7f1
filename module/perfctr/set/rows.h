/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of each process or thread, for by=process and by=thread. */
#ifndef _NMIPROF_PERFCTR_ROWS_H
#define _NMIPROF_PERFCTR_ROWS_H

#include "perfctr/set/set.h"

struct seq_file;

/* These do nothing for other sets. */
int np_rows_alloc(struct np_set *set);
void np_rows_zero(struct np_set *set);
void np_rows_free(struct np_set *set);
void np_rows_show(struct seq_file *m, const struct np_set *set);

/* The counts of @task's row, one for each slot.  Interrupts are off. */
atomic64_t *np_rows_find(const struct np_set *set, struct task_struct *task);

#endif
