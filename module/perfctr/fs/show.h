/* SPDX-License-Identifier: GPL-2.0 */
/* The text of a target's files.  The caller holds the target's lock. */
#ifndef _NMIPROF_PERFCTR_SHOW_H
#define _NMIPROF_PERFCTR_SHOW_H

struct np_target;
struct seq_file;

void np_show_state(struct seq_file *m, const struct np_target *target);
void np_show_cpus(struct seq_file *m, const struct np_target *target);
void np_show_info(struct seq_file *m, const struct np_target *target);

/* Whether /proc/<pid>/perfctr exists, for "info".  Set once, by the graft. */
extern const char *np_graft_status;

#endif
