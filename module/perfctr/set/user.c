// SPDX-License-Identifier: GPL-2.0
/* Users without privilege, and what each one has taken. */
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/access.h"
#include "core/error.h"
#include "perfctr/set/user.h"

#define USER_BYTES SZ_16M

static DEFINE_MUTEX(user_lock);
static LIST_HEAD(users);

static struct np_user *find_or_add(kuid_t uid)
{
	struct np_user *user;

	list_for_each_entry(user, &users, node)
		if (uid_eq(user->uid, uid))
			return np_user_get(user);

	user = kzalloc(sizeof(*user), GFP_KERNEL_ACCOUNT);
	if (!user)
		return ERR_PTR(-ENOMEM);
	kref_init(&user->refs);
	user->uid = uid;
	list_add(&user->node, &users);
	return user;
}

struct np_user *np_user_of(const struct file *file)
{
	struct np_user *user;

	if (np_privileged(file))
		return NULL;
	if (!np_users_allowed())
		return ERR_PTR(-EACCES);

	mutex_lock(&user_lock);
	user = find_or_add(file->f_cred->euid);
	mutex_unlock(&user_lock);
	return user;
}

struct np_user *np_user_get(struct np_user *user)
{
	if (user)
		kref_get(&user->refs);
	return user;
}

static void release(struct kref *refs)
{
	struct np_user *user = container_of(refs, struct np_user, refs);

	list_del(&user->node);
	kfree(user);
}

void np_user_put(struct np_user *user)
{
	if (!user)
		return;
	mutex_lock(&user_lock);
	kref_put(&user->refs, release);
	mutex_unlock(&user_lock);
}

int np_user_charge(struct np_user *user, size_t bytes, struct np_error *why)
{
	if (!user || atomic_long_add_return(bytes, &user->bytes) <= USER_BYTES)
		return 0;
	np_user_uncharge(user, bytes);
	return np_fail(why, -EDQUOT, "a user's sets may take %d MiB at most",
		       USER_BYTES / SZ_1M);
}

void np_user_uncharge(struct np_user *user, size_t bytes)
{
	if (user)
		atomic_long_sub(bytes, &user->bytes);
}
