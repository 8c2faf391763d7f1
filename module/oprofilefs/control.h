/* SPDX-License-Identifier: GPL-2.0 */
/* The tree, and its files of settings and statistics. */
#ifndef _NMIPROF_OPROFILEFS_CONTROL_H
#define _NMIPROF_OPROFILEFS_CONTROL_H

#include "oprofilefs/node.h"

extern const struct np_node np_oprofilefs_root;
extern struct inode *(*np_new_perfctr_root)(struct super_block *sb);

#endif
