// SPDX-License-Identifier: GPL-2.0
/*
 * The drain settles each new cookie: it finds the name, and trades the open file
 * for its path, which holds no file locks and no write access.  That is the pin,
 * through which a reader gets at the very file.
 */
#include <linux/file.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "compat/cgroup.h"
#include "record/build_id.h"
#include "record/cookie_table.h"
#include "record/pin.h"

#define DELETED_SUFFIX " (deleted)"

static void name_file(struct np_cookies *cookies, struct cookie *cookie,
		      const struct path *pin)
{
	const size_t suffix = strlen(DELETED_SUFFIX);
	size_t length;
	char *path;

	/* The reader is exiting: it has no root to start from, and no need. */
	if (!current->fs)
		return;
	path = d_path(pin, cookies->path, sizeof(cookies->path));
	if (IS_ERR(path))
		return;
	length = strlen(path);
	if (d_unhashed(pin->dentry) && length > suffix &&
	    !strcmp(path + length - suffix, DELETED_SUFFIX)) {
		cookie->info.file.flags |= NP_FILE_DELETED;
		length -= suffix;
	}
	cookie->info.name = kstrndup(path, length, GFP_KERNEL_ACCOUNT);
}

static void describe_file(struct np_cookies *cookies, struct cookie *cookie)
{
	const struct path *path = file_user_path(cookie->file);
	struct np_stream_file *file = &cookie->info.file;
	struct key_of_cookie now;

	name_file(cookies, cookie, path);
	file->build_id_size =
		np_build_id(cookie->file->f_mapping, file->build_id);
	now = key_of_file(path->dentry, d_inode(path->dentry));
	if (now.size != file->size || now.mtime_ns != file->mtime_ns) {
		file->flags |= NP_FILE_CHANGED;
		file->build_id_size = 0;
	}
}

static void describe(struct np_cookies *cookies, struct cookie *cookie)
{
	struct np_cookie_info *info = &cookie->info;

	info->file.size = cookie->key.size;
	info->file.mtime_ns = cookie->key.mtime_ns;
	info->is_cgroup = cookie->key.kind == KIND_CGROUP;
	if (cookie->file) {
		describe_file(cookies, cookie);
	} else if (cookie->cgroup) {
		if (np_cgroup_path(cookie->cgroup, cookies->cgroup_root,
				   cookies->path, sizeof(cookies->path)))
			info->name = kstrdup(cookies->path, GFP_KERNEL_ACCOUNT);
		np_cgroup_put(cookie->cgroup);
	} else if (!info->is_cgroup) {
		info->name = kstrdup(cookie->special, GFP_KERNEL_ACCOUNT);
		info->file.flags = NP_FILE_SPECIAL;
		if (!strcmp(cookie->special, LOCKED_NAME))
			info->file.flags |= NP_FILE_LOCKED;
	}
}

/* Leaves the pin to the caller.  The lock is held. */
static struct path take_pin(struct cookie *cookie)
{
	struct path pin = cookie->pin;

	cookie->pin = (struct path){};
	list_del_init(&cookie->queue);
	return pin;
}

static void forget(struct np_cookies *cookies, struct cookie *cookie)
{
	struct path pin;

	raw_spin_lock_irq(&cookies->lock);
	hash_del_rcu(&cookie->hash);
	pin = take_pin(cookie);
	raw_spin_unlock_irq(&cookies->lock);

	/* It was about to be pinned again. */
	if (cookie->file) {
		pin = *file_user_path(cookie->file);
		path_get(&pin);
		fput(cookie->file);
	}
	np_pin_put(&pin);
	kfree(cookie->info.name);
	kfree_rcu(cookie, rcu);
}

static void settle(struct np_cookies *cookies, struct cookie *cookie)
{
	unsigned long serial = cookie->info.file.cookie;
	struct cookie **slot = &cookies->by_serial[serial % MAX_SETTLED];
	struct file *file = cookie->file;

	if (serial > cookies->settled) {
		describe(cookies, cookie);
		if (*slot)
			forget(cookies, *slot);
		*slot = cookie;
		cookies->settled = serial;
	}

	if (file)
		path_get(file_user_path(file));
	raw_spin_lock_irq(&cookies->lock);
	list_del_init(&cookie->queue);
	if (file) {
		cookie->file = NULL;
		cookie->pin = *file_user_path(file);
		list_add_tail(&cookie->queue, &cookies->pinned);
	}
	raw_spin_unlock_irq(&cookies->lock);
	if (file)
		fput(file);
}

static struct cookie *first_fresh(struct np_cookies *cookies)
{
	struct cookie *cookie;

	raw_spin_lock_irq(&cookies->lock);
	cookie =
		list_first_entry_or_null(&cookies->fresh, struct cookie, queue);
	raw_spin_unlock_irq(&cookies->lock);
	return cookie;
}

static bool drop_old_pin(struct np_cookies *cookies)
{
	struct cookie *oldest;
	struct path pin = {};

	raw_spin_lock_irq(&cookies->lock);
	oldest = list_first_entry_or_null(&cookies->pinned, struct cookie,
					  queue);
	if (oldest && jiffies - oldest->used > PIN_LIFETIME)
		pin = take_pin(oldest);
	raw_spin_unlock_irq(&cookies->lock);
	np_pin_put(&pin);
	return pin.dentry;
}

/* Behind a stalled reader, running out keeps the unannounced from being lost. */
static bool replenish(struct np_cookies *cookies)
{
	if (cookies->settled - cookies->announced > MAX_SETTLED / 2)
		return true;
	for (unsigned int nr = READ_ONCE(cookies->nr_spares); nr < NR_SPARES;
	     nr++) {
		struct cookie *cookie =
			kzalloc(sizeof(*cookie), GFP_KERNEL_ACCOUNT);

		if (!cookie)
			return false;
		raw_spin_lock_irq(&cookies->lock);
		list_add(&cookie->queue, &cookies->spares);
		cookies->nr_spares++;
		raw_spin_unlock_irq(&cookies->lock);
	}
	return true;
}

static void settle_fresh(struct np_cookies *cookies)
{
	struct cookie *cookie;

	while ((cookie = first_fresh(cookies))) {
		settle(cookies, cookie);
		cond_resched();
	}
}

void np_cookies_settle(struct np_cookies *cookies)
{
	struct mem_cgroup *own = set_active_memcg(cookies->memcg);

	settle_fresh(cookies);
	while (cookies->flags & NP_COOKIES_BRIEF_PINS && drop_old_pin(cookies))
		cond_resched();
	replenish(cookies);
	set_active_memcg(own);
}

static struct cookie *settled_from(struct np_cookies *cookies,
				   unsigned long serial)
{
	if (cookies->settled >= MAX_SETTLED)
		serial = max(serial, cookies->settled - MAX_SETTLED + 1);
	serial = max(serial, 1UL);
	if (serial > cookies->settled)
		return NULL;
	return cookies->by_serial[serial % MAX_SETTLED];
}

const struct np_cookie_info *np_cookie_from(struct np_cookies *cookies,
					    unsigned long serial)
{
	struct cookie *cookie = settled_from(cookies, serial);

	return cookie ? &cookie->info : NULL;
}

void np_cookies_announced(struct np_cookies *cookies, unsigned long serial)
{
	cookies->announced = serial;
}

static struct cookie *find_pinned(struct np_cookies *cookies,
				  unsigned long serial)
{
	struct cookie *cookie = settled_from(cookies, serial);

	return cookie && serial_of(cookie, 0) == serial && cookie->pin.dentry ?
		       cookie :
		       NULL;
}

unsigned long np_cookie_next_pinned(struct np_cookies *cookies,
				    unsigned long serial)
{
	struct cookie *cookie;

	while ((cookie = settled_from(cookies, serial)) && !cookie->pin.dentry)
		serial = serial_of(cookie, 0) + 1;
	return serial_of(cookie, 0);
}

bool np_cookie_get_path(struct np_cookies *cookies, unsigned long serial,
			struct path *path)
{
	struct cookie *cookie = find_pinned(cookies, serial);

	if (cookie) {
		*path = cookie->pin;
		path_get(path);
	}
	return cookie;
}

void np_cookie_unpin(struct np_cookies *cookies, unsigned long serial)
{
	struct cookie *cookie = find_pinned(cookies, serial);
	struct path pin;

	if (!cookie)
		return;
	raw_spin_lock_irq(&cookies->lock);
	pin = take_pin(cookie);
	/* The reader had no cause to read it yet: offer it again. */
	if (!READ_ONCE(cookie->sampled))
		hash_del_rcu(&cookie->hash);
	raw_spin_unlock_irq(&cookies->lock);
	np_pin_put(&pin);
}

struct np_cookies *np_cookies_open(unsigned int flags,
				   struct work_struct *settler)
{
	struct np_cookies *cookies =
		kvzalloc(sizeof(*cookies), GFP_KERNEL_ACCOUNT);

	if (!cookies)
		return NULL;
	cookies->flags = flags;
	cookies->settler = settler;
	cookies->cgroup_root = np_cgroup_get_root();
	cookies->memcg = get_mem_cgroup_from_mm(current->mm);
	raw_spin_lock_init(&cookies->lock);
	INIT_LIST_HEAD(&cookies->spares);
	INIT_LIST_HEAD(&cookies->fresh);
	INIT_LIST_HEAD(&cookies->pinned);
	if (replenish(cookies))
		return cookies;
	np_cookies_close(cookies);
	return NULL;
}

void np_cookies_close(struct np_cookies *cookies)
{
	struct cookie *cookie, *next;
	unsigned long serial = 1;

	settle_fresh(cookies);
	while ((cookie = settled_from(cookies, serial))) {
		serial = serial_of(cookie, 0) + 1;
		forget(cookies, cookie);
		cond_resched();
	}
	list_for_each_entry_safe(cookie, next, &cookies->spares, queue)
		kfree(cookie);
	mem_cgroup_put(cookies->memcg);
	np_cgroup_put(cookies->cgroup_root);
	kvfree(cookies);
}
