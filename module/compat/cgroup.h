/* SPDX-License-Identifier: GPL-2.0 */
/* The unified cgroup hierarchy, which a kernel may be built without. */
#ifndef _NMIPROF_COMPAT_CGROUP_H
#define _NMIPROF_COMPAT_CGROUP_H

#include <linux/cgroup.h>
#include <linux/nsproxy.h>

#ifdef CONFIG_CGROUPS

/* NMI context, under RCU. */
static inline struct cgroup *np_cgroup_of(struct task_struct *task)
{
	return task_dfl_cgroup(task);
}

/* What current sees as the root, with a reference. */
static inline struct cgroup *np_cgroup_get_root(void)
{
	struct cgroup *root = current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;

	css_get(&root->self);
	return root;
}

/* cgroup_path_ns() would wait for cgroup_mutex.  False if it does not fit. */
static inline bool np_cgroup_path(struct cgroup *cgroup, struct cgroup *root,
				  char *path, size_t size)
{
	int length = kernfs_path_from_node(cgroup->kn, root->kn, path, size);

	return length > 0 && length < size;
}

#define np_cgroup_id cgroup_id
#define np_cgroup_tryget cgroup_tryget
#define np_cgroup_put cgroup_put
#define np_cgroup_get_from_path cgroup_get_from_path

#else

static inline struct cgroup *np_cgroup_of(struct task_struct *task)
{
	return NULL;
}

static inline struct cgroup *np_cgroup_get_root(void)
{
	return NULL;
}

static inline bool np_cgroup_path(struct cgroup *cgroup, struct cgroup *root,
				  char *path, size_t size)
{
	return false;
}

static inline u64 np_cgroup_id(struct cgroup *cgroup)
{
	return 0;
}

static inline bool np_cgroup_tryget(struct cgroup *cgroup)
{
	return false;
}

static inline void np_cgroup_put(struct cgroup *cgroup)
{
}

static inline struct cgroup *np_cgroup_get_from_path(const char *path)
{
	return ERR_PTR(-ENOENT);
}

#endif
#endif
