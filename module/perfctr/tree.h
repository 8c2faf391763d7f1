/* SPDX-License-Identifier: GPL-2.0 */
/* The perfctr directory of a process or thread. */
#ifndef _NMIPROF_PERFCTR_TREE_H
#define _NMIPROF_PERFCTR_TREE_H

#include "perfctr/set.h"

struct dentry;

/* Answers a lookup of @dentry with that directory, or with ENOENT. */
struct dentry *np_tree_lookup(struct dentry *dentry, enum np_scope scope,
			      struct pid *pid);

/* Waits until no code of ours is running on behalf of a dentry. */
void np_tree_exit(void);

#endif
