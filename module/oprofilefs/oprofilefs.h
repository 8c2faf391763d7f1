/* SPDX-License-Identifier: GPL-2.0 */
/* OProfile's filesystem, as a client of one session. */
#ifndef _NMIPROF_OPROFILEFS_OPROFILEFS_H
#define _NMIPROF_OPROFILEFS_OPROFILEFS_H

struct inode;
struct super_block;

/* The argument makes the directory "perfctr". */
int np_oprofilefs_init(
	struct inode *(*new_perfctr_root)(struct super_block *sb));
void np_oprofilefs_exit(void);

#endif
