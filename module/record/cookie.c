// SPDX-License-Identifier: GPL-2.0
/*
 * A cookie is made in interrupt context, from a spare, and all that can be done
 * there is to take a reference to the open file.  The drain then settles it: it
 * finds the name, and trades the file for its path, which holds no file locks and
 * no write access.  That pin lasts until the reader drops it.
 *
 * Files are told apart by their attributes, not by address, so a cookie needs no
 * pin to stay valid, and a file that is rewritten in place gets a new one.
 */
#include <linux/file.h>
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat/oprofile.h"
#include "record/cookie.h"
#include "record/record.h"

/* Past this the oldest is forgotten, and gets a new cookie if it comes back. */
#define MAX_SETTLED 16384
/* With none left, samples in new files are lost until the drain has run. */
#define NR_SPARES 1024

#define DELETED_SUFFIX " (deleted)"

struct file_key {
	u64 ino;
	u64 size;
	u64 mtime_ns;
	u32 dev;
	u32 generation;
};

/**
 * struct cookie - a file, or a special mapping
 * @hash: in @table, under @fresh_lock and RCU
 * @key: which file
 * @serial: the cookie itself
 * @sampled: some frame refers to it
 * @deleted: the file had no name left when the cookie was settled
 * @list: in @spares, then in @fresh, then in @settled
 * @file: until it is settled
 * @special: if there is no file, the name until then
 * @pin: from then on; its dentry is NULL once dropped
 * @name: the path; NULL if memory was short
 * @rcu: NMIs search the table
 */
struct cookie {
	struct hlist_node hash;
	struct file_key key;
	unsigned long serial;
	bool sampled;
	bool deleted;
	struct list_head list;
	struct file *file;
	char special[16];
	struct path pin;
	const char *name;
	struct rcu_head rcu;
};

static DEFINE_HASHTABLE(table, 10);
static bool name_special;

static DEFINE_RAW_SPINLOCK(fresh_lock);
static LIST_HEAD(fresh);
static LIST_HEAD(spares);
static unsigned int nr_spares;
/* It runs on across sessions, so a stale name in files/ finds nothing. */
static unsigned long last_serial;

static DEFINE_MUTEX(cookie_mutex);
static LIST_HEAD(settled);
static unsigned int nr_settled;
unsigned long np_cookies_settled;

static void key_of_inode(struct file_key *key, struct inode *inode)
{
	struct timespec64 mtime = inode_get_mtime(inode);

	key->ino = inode->i_ino;
	/* Not i_size_read(), which on 32 bits could spin under an NMI. */
	key->size = data_race(inode->i_size);
	key->mtime_ns = (u64)mtime.tv_sec * NSEC_PER_SEC + mtime.tv_nsec;
	key->dev = inode->i_sb->s_dev;
	key->generation = inode->i_generation;
}

/* Under RCU or fresh_lock. */
static struct cookie *find(const struct file_key *key)
{
	struct cookie *cookie;

	hash_for_each_possible_rcu(table, cookie, hash, key->ino, true)
		if (cookie->key.ino == key->ino &&
		    cookie->key.size == key->size &&
		    cookie->key.mtime_ns == key->mtime_ns &&
		    cookie->key.dev == key->dev &&
		    cookie->key.generation == key->generation)
			return cookie;
	return NULL;
}

static unsigned long use(struct cookie *cookie, bool sampled)
{
	if (sampled && !READ_ONCE(cookie->sampled))
		WRITE_ONCE(cookie->sampled, true);
	return cookie->serial;
}

unsigned long np_cookie_of_exe(struct mm_struct *mm)
{
	unsigned long serial = NP_COOKIE_UNRESOLVED;
	struct cookie *cookie;
	struct file_key key;
	struct inode *inode;
	struct file *file;

	rcu_read_lock();
	file = rcu_dereference(mm->exe_file);
	/* prctl() may replace the file, but its memory stays a file's. */
	inode = file ? READ_ONCE(file->f_inode) : NULL;
	if (inode && file == rcu_access_pointer(mm->exe_file)) {
		key_of_inode(&key, inode);
		cookie = find(&key);
		if (cookie)
			serial = cookie->serial;
	}
	rcu_read_unlock();
	return serial;
}

/* Either @file or @name is set.  Call it under RCU. */
static struct cookie *create(const struct file_key *key, struct file *file,
			     const char *name)
{
	struct cookie *cookie;
	unsigned long flags;

	raw_spin_lock_irqsave(&fresh_lock, flags);
	cookie = find(key);
	if (!cookie && nr_spares) {
		cookie = list_first_entry(&spares, struct cookie, list);
		list_move_tail(&cookie->list, &fresh);
		nr_spares--;
		cookie->key = *key;
		cookie->serial = ++last_serial;
		if (file)
			cookie->file = get_file(file);
		else
			strscpy(cookie->special, name, sizeof(cookie->special));
		hash_add_rcu(table, &cookie->hash, key->ino);
	}
	raw_spin_unlock_irqrestore(&fresh_lock, flags);
	return cookie;
}

bool np_cookies_replenish(void)
{
	while (READ_ONCE(nr_spares) < NR_SPARES) {
		struct cookie *cookie = kzalloc(sizeof(*cookie), GFP_KERNEL);

		if (!cookie)
			return false;
		raw_spin_lock_irq(&fresh_lock);
		list_add(&cookie->list, &spares);
		nr_spares++;
		raw_spin_unlock_irq(&fresh_lock);
	}
	return true;
}

static const char *special_name(struct vm_area_struct *vma)
{
	const char *name;

	if (!name_special || !vma->vm_ops || !vma->vm_ops->name)
		return NULL;
	name = vma->vm_ops->name(vma);
	/* A 32-bit task has another vDSO than the one that a reader has. */
	if (IS_ENABLED(CONFIG_64BIT) && name && !strcmp(name, "[vdso]") &&
	    !upper_32_bits(vma->vm_start))
		return "[vdso32]";
	return name;
}

unsigned long np_cookie_of(struct vm_area_struct *vma, bool sampled)
{
	struct file *file = vma->vm_file;
	struct file_key key = {};
	const char *name = NULL;
	struct cookie *cookie;
	unsigned long serial;

	if (file) {
		struct inode *inode = d_inode(file_user_path(file)->dentry);

		/* Shared memory holds what a JIT compiler put there. */
		if (!S_ISREG(inode->i_mode) ||
		    (vma->vm_flags & VM_SHARED && !inode->i_nlink))
			return NP_COOKIE_ANON;
		key_of_inode(&key, inode);
	} else {
		name = special_name(vma);
		if (!name)
			return NP_COOKIE_ANON;
		/* No file has device 0. */
		key.ino = full_name_hash(NULL, name, strlen(name));
		key.size = vma->vm_end - vma->vm_start;
	}

	rcu_read_lock();
	cookie = find(&key) ?: create(&key, file, name);
	serial = cookie ? use(cookie, sampled) : NP_COOKIE_NO_MEMORY;
	rcu_read_unlock();
	return serial;
}

static void unhash(struct cookie *cookie)
{
	raw_spin_lock_irq(&fresh_lock);
	hash_del_rcu(&cookie->hash);
	raw_spin_unlock_irq(&fresh_lock);
}

static void forget(struct cookie *cookie)
{
	unhash(cookie);
	list_del(&cookie->list);
	if (cookie->file)
		fput(cookie->file);
	path_put(&cookie->pin);
	kfree(cookie->name);
	kfree_rcu(cookie, rcu);
}

static void find_name(struct cookie *cookie)
{
	const size_t suffix = strlen(DELETED_SUFFIX);
	char *buffer, *path;
	size_t length;

	/* The reader is exiting: it has no root to start from, and no need. */
	if (!current->fs)
		return;
	buffer = kmalloc(PATH_MAX, GFP_KERNEL);
	if (!buffer)
		return;
	path = d_path(&cookie->pin, buffer, PATH_MAX);
	if (!IS_ERR(path)) {
		length = strlen(path);
		cookie->deleted =
			d_unhashed(cookie->pin.dentry) && length > suffix &&
			!strcmp(path + length - suffix, DELETED_SUFFIX);
		cookie->name = kstrndup(path,
					length - (cookie->deleted ? suffix : 0),
					GFP_KERNEL);
	}
	kfree(buffer);
}

const char *np_cookie_settle(struct np_stream_file *file)
{
	struct cookie *cookie;

	raw_spin_lock_irq(&fresh_lock);
	cookie = list_first_entry_or_null(&fresh, struct cookie, list);
	if (cookie)
		list_del(&cookie->list);
	raw_spin_unlock_irq(&fresh_lock);
	if (!cookie)
		return NULL;

	*file = (struct np_stream_file){
		.cookie = cookie->serial,
		.size = cookie->key.size,
		.mtime_ns = cookie->key.mtime_ns,
		.flags = NP_FILE_SPECIAL,
	};
	if (cookie->file) {
		file->build_id_size =
			np_build_id(cookie->file->f_mapping, file->build_id);
		cookie->pin = *file_user_path(cookie->file);
		path_get(&cookie->pin);
		fput(cookie->file);
		cookie->file = NULL;
		find_name(cookie);
		file->flags = cookie->deleted ? NP_FILE_DELETED : 0;
	} else {
		cookie->name = kstrdup(cookie->special, GFP_KERNEL);
	}

	mutex_lock(&cookie_mutex);
	list_add_tail(&cookie->list, &settled);
	if (nr_settled == MAX_SETTLED)
		forget(list_first_entry(&settled, struct cookie, list));
	else
		nr_settled++;
	mutex_unlock(&cookie_mutex);

	np_cookies_settled = cookie->serial;
	return cookie->name ?: "";
}

int np_cookies_open(bool special)
{
	name_special = special;
	np_cookies_settled = last_serial;
	return np_cookies_replenish() ? 0 : -ENOMEM;
}

void np_cookies_close(void)
{
	struct cookie *cookie, *next;

	mutex_lock(&cookie_mutex);
	list_splice_init(&fresh, &settled);
	list_for_each_entry_safe(cookie, next, &settled, list)
		forget(cookie);
	list_for_each_entry_safe(cookie, next, &spares, list)
		kfree(cookie);
	INIT_LIST_HEAD(&spares);
	nr_spares = 0;
	nr_settled = 0;
	mutex_unlock(&cookie_mutex);
}

/* From the newest, which are those that readers ask for. */
static struct cookie *first_pinned(unsigned long serial)
{
	struct cookie *cookie, *first = NULL;

	lockdep_assert_held(&cookie_mutex);
	list_for_each_entry_reverse(cookie, &settled, list) {
		if (cookie->serial < serial)
			break;
		if (cookie->pin.dentry)
			first = cookie;
	}
	return first;
}

unsigned long np_cookie_next_pinned(unsigned long serial)
{
	struct cookie *cookie;

	mutex_lock(&cookie_mutex);
	cookie = first_pinned(serial);
	serial = cookie ? cookie->serial : 0;
	mutex_unlock(&cookie_mutex);
	return serial;
}

bool np_cookie_get_path(unsigned long serial, struct path *path)
{
	struct cookie *cookie;
	bool found;

	mutex_lock(&cookie_mutex);
	cookie = first_pinned(serial);
	found = cookie && cookie->serial == serial;
	if (found) {
		*path = cookie->pin;
		path_get(path);
	}
	mutex_unlock(&cookie_mutex);
	return found;
}

void np_cookie_unpin(unsigned long serial)
{
	struct cookie *cookie;
	struct path pin = {};

	mutex_lock(&cookie_mutex);
	cookie = first_pinned(serial);
	if (cookie && cookie->serial == serial) {
		swap(pin, cookie->pin);
		/* The reader had no cause to read it yet: offer it again. */
		if (!READ_ONCE(cookie->sampled))
			unhash(cookie);
	}
	mutex_unlock(&cookie_mutex);
	path_put(&pin);
}

static void *cookies_start(struct seq_file *m, loff_t *pos)
{
	mutex_lock(&cookie_mutex);
	return seq_list_start(&settled, *pos);
}

static void *cookies_next(struct seq_file *m, void *entry, loff_t *pos)
{
	return seq_list_next(entry, &settled, pos);
}

static void cookies_stop(struct seq_file *m, void *entry)
{
	mutex_unlock(&cookie_mutex);
}

static int cookies_show(struct seq_file *m, void *entry)
{
	const struct cookie *cookie = list_entry(entry, struct cookie, list);

	if (!cookie->name)
		return SEQ_SKIP;
	seq_printf(m, "%lx ", cookie->serial);
	seq_escape_str(m, cookie->name,
		       ESCAPE_OCTAL | ESCAPE_NP | ESCAPE_APPEND, "\\");
	seq_puts(m, cookie->deleted ? DELETED_SUFFIX "\n" : "\n");
	return 0;
}

const struct seq_operations np_cookies_seq_ops = {
	.start = cookies_start,
	.next = cookies_next,
	.stop = cookies_stop,
	.show = cookies_show,
};
