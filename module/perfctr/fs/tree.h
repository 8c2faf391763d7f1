/* SPDX-License-Identifier: GPL-2.0 */
/* The perfctr directory of a process or thread. */
#ifndef _NMIPROF_PERFCTR_TREE_H
#define _NMIPROF_PERFCTR_TREE_H

#include "perfctr/set/set.h"

struct dentry;
struct super_block;

/* Answers a lookup of @dentry with that directory, or with ENOENT. */
struct dentry *np_tree_lookup(struct dentry *dentry, enum np_scope scope,
			      struct pid *pid);

struct inode *np_tree_new_root(struct super_block *sb);

/* Waits until no code of ours is running on behalf of a dentry. */
void np_tree_exit(void);

#endif
