/* SPDX-License-Identifier: GPL-2.0 */
/* Users without privilege, and what each one has taken. */
#ifndef _NMIPROF_PERFCTR_USER_H
#define _NMIPROF_PERFCTR_USER_H

#include <linux/atomic.h>
#include <linux/kref.h>
#include <linux/uidgid.h>

struct file;
struct np_error;

/**
 * struct np_user - one such user; NULL stands for anybody with privilege
 * @node: in the list of users
 * @refs: from targets
 * @uid: the effective user
 * @bytes: of targets and sets
 * @nr_tasks: that their sets track; under the tracking lock
 */
struct np_user {
	struct list_head node;
	struct kref refs;
	kuid_t uid;
	atomic_long_t bytes;
	unsigned int nr_tasks;
};

/* The opener of @file, NULL, or an error if they may not count at all. */
struct np_user *np_user_of(const struct file *file);
struct np_user *np_user_get(struct np_user *user);
void np_user_put(struct np_user *user);

int np_user_charge(struct np_user *user, size_t bytes, struct np_error *why);
void np_user_uncharge(struct np_user *user, size_t bytes);

#endif
