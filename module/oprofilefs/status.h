/* SPDX-License-Identifier: GPL-2.0 */
/* The file "status". */
#ifndef _NMIPROF_OPROFILEFS_STATUS_H
#define _NMIPROF_OPROFILEFS_STATUS_H

struct seq_file;

/* Under np_files.lock. */
void np_show_status(struct seq_file *m);

#endif
