// SPDX-License-Identifier: GPL-2.0
/*
 * A cookie is made in interrupt context, from a spare, and all that can be done
 * there is to take a reference.  The drain then settles it: it finds the name,
 * and trades the open file for its path, which holds no file locks and no write
 * access.  That is the pin, through which a reader gets at the very file.
 *
 * Files are told apart by their attributes, not by address, so a cookie needs no
 * pin to stay valid, and a file that is rewritten in place gets a new one.
 */
#include <linux/file.h>
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "compat/cgroup.h"
#include "compat/oprofile.h"
#include "record/build_id.h"
#include "record/cookie.h"
#include "record/pin.h"
#include "record/record.h"
#include "user_regs.h"

/* Past this the oldest is forgotten, and gets a new cookie if it comes back. */
#define MAX_SETTLED 16384
/* With none left, samples in new files are lost until the drain has run. */
#define NR_SPARES 1024
#define SPARES_FOR_FRAMES 256

/* A file that is being sampled is looked up again in each step of time. */
#define PIN_LIFETIME (7 * HZ / 4)
#define PIN_RENEWAL (HZ / 8)

#define DELETED_SUFFIX " (deleted)"
#define LOCKED_NAME "[locked]"

enum kind {
	KIND_FILE,
	KIND_SPECIAL,
	KIND_CGROUP,
};

/* @link tells hard links apart, and @ctime_ns a copy that kept its mtime. */
struct key_of_cookie {
	u64 number;
	u64 size;
	u64 mtime_ns;
	u64 ctime_ns;
	u32 dev;
	u32 generation;
	u32 link;
	u32 kind;
};

/**
 * struct cookie - a file, a special mapping or a cgroup
 * @hash: in the table, under the lock and RCU
 * @key: which
 * @info: its cookie from the start, and the rest once it is settled
 * @queue: under the lock: among the spares, the fresh or the pinned, or in none
 * @used: the jiffies when its pin was last renewed
 * @sampled: some frame refers to it
 * @file: while it is among the fresh, as is @cgroup
 * @cgroup: see @file
 * @special: the name of a special mapping
 * @pin: its dentry is NULL if there is none
 * @rcu: NMIs search the table
 */
struct cookie {
	struct hlist_node hash;
	struct key_of_cookie key;
	struct np_cookie_info info;
	struct list_head queue;
	unsigned long used;
	bool sampled;
	struct file *file;
	struct cgroup *cgroup;
	char special[16];
	struct path pin;
	struct rcu_head rcu;
};

/**
 * struct np_cookies - those of one session
 * @table: all that may be used again
 * @flags: NP_COOKIES_*
 * @settler: calls np_cookies_settle()
 * @cgroup_root: what the paths of cgroups count from
 * @lock: for changing the table, and for the next five
 * @spares: unused ones
 * @fresh: those that hold a reference which is to be traded
 * @pinned: the one that was used longest ago is first
 * @nr_spares: in @spares
 * @made: the last serial
 * @settled: the last of those that are in @by_serial
 * @announced: the last that the reader knows
 * @by_serial: the last MAX_SETTLED, each at its serial modulo that
 * @path: scratch space
 */
struct np_cookies {
	DECLARE_HASHTABLE(table, 10);
	unsigned int flags;
	struct work_struct *settler;
	struct cgroup *cgroup_root;

	raw_spinlock_t lock;
	struct list_head spares;
	struct list_head fresh;
	struct list_head pinned;
	unsigned int nr_spares;
	unsigned long made;

	unsigned long settled;
	unsigned long announced;
	struct cookie *by_serial[MAX_SETTLED];
	char path[PATH_MAX];
};

static u64 to_ns(struct timespec64 time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* NMI context. */
static struct key_of_cookie key_of_file(const struct dentry *dentry,
					struct inode *inode)
{
	return (struct key_of_cookie){
		.number = inode->i_ino,
		/* Not i_size_read(), which on 32 bits could spin under an NMI. */
		.size = data_race(inode->i_size),
		.mtime_ns = to_ns(inode_get_mtime(inode)),
		.ctime_ns = to_ns(inode_get_ctime(inode)),
		.dev = inode->i_sb->s_dev,
		.generation = inode->i_generation,
		/* A rename meanwhile only costs another cookie. */
		.link = data_race(dentry->d_name.hash),
		.kind = KIND_FILE,
	};
}

static struct key_of_cookie key_of_cgroup(struct cgroup *cgroup)
{
	return (struct key_of_cookie){ .number = np_cgroup_id(cgroup),
				       .kind = KIND_CGROUP };
}

/* NMI context.  Under RCU or the lock. */
static __always_inline struct cookie *find(struct np_cookies *cookies,
					   const struct key_of_cookie *key)
{
	struct cookie *cookie;

	hash_for_each_possible_rcu(cookies->table, cookie, hash, key->number,
				   true) {
		const struct key_of_cookie *own = &cookie->key;

		if (own->number == key->number && own->kind == key->kind &&
		    own->size == key->size && own->mtime_ns == key->mtime_ns &&
		    own->ctime_ns == key->ctime_ns && own->dev == key->dev &&
		    own->generation == key->generation &&
		    own->link == key->link)
			return cookie;
	}
	return NULL;
}

static unsigned long serial_of(const struct cookie *cookie,
			       unsigned long otherwise)
{
	return cookie ? cookie->info.file.cookie : otherwise;
}

/* NMI context, under RCU.  The dentry of the program, and its @inode. */
static struct dentry *find_exe(struct mm_struct *mm, struct inode **inode)
{
	struct file *file = rcu_dereference(mm->exe_file);
	struct dentry *dentry;

	if (!file)
		return NULL;
	/* prctl() may replace the file, but its memory stays a file's. */
	dentry = READ_ONCE(file->f_path.dentry);
	*inode = READ_ONCE(file->f_inode);
	return *inode && file == rcu_access_pointer(mm->exe_file) ? dentry :
								    NULL;
}

unsigned long np_cookie_find_exe(struct np_cookies *cookies,
				 struct mm_struct *mm)
{
	unsigned long serial = NP_COOKIE_UNRESOLVED;
	struct key_of_cookie key;
	struct dentry *dentry;
	struct inode *inode;

	rcu_read_lock();
	dentry = find_exe(mm, &inode);
	if (dentry) {
		key = key_of_file(dentry, inode);
		serial = serial_of(find(cookies, &key), serial);
	}
	rcu_read_unlock();
	return serial;
}

unsigned long np_cookie_find_cgroup(struct np_cookies *cookies,
				    struct cgroup *cgroup)
{
	const struct key_of_cookie key = key_of_cgroup(cgroup);

	return serial_of(find(cookies, &key), NP_COOKIE_UNRESOLVED);
}

/* What a cookie is made from: a key, and a file, a cgroup or a special mapping. */
struct origin {
	struct key_of_cookie key;
	struct file *file;
	struct cgroup *cgroup;
	const char *special;
	struct mm_struct *mm;
};

static struct cookie *take_spare(struct np_cookies *cookies,
				 const struct origin *origin,
				 enum np_cookie_use use)
{
	struct cookie *cookie;

	if (cookies->nr_spares <= (use == NP_USE_MAPS ? SPARES_FOR_FRAMES : 0))
		return NULL;
	cookie = list_first_entry(&cookies->spares, struct cookie, queue);
	list_move_tail(&cookie->queue, &cookies->fresh);
	cookies->nr_spares--;

	cookie->key = origin->key;
	cookie->info.file.cookie = ++cookies->made;
	cookie->used = jiffies;
	if (origin->file)
		cookie->file = get_file(origin->file);
	else if (origin->special)
		strscpy(cookie->special, origin->special,
			sizeof(cookie->special));
	else if (np_cgroup_tryget(origin->cgroup))
		cookie->cgroup = origin->cgroup;
	if (origin->mm && strstarts(origin->special, "[vdso"))
		cookie->info.vdso =
			np_vdso_image(origin->mm, &cookie->info.vdso_size);
	hash_add_rcu(cookies->table, &cookie->hash, origin->key.number);
	return cookie;
}

static bool wants_renewal(const struct np_cookies *cookies,
			  const struct cookie *cookie)
{
	return cookies->flags & NP_COOKIES_BRIEF_PINS &&
	       cookie->key.kind == KIND_FILE &&
	       jiffies - READ_ONCE(cookie->used) > PIN_RENEWAL;
}

static void renew_pin(struct np_cookies *cookies, struct cookie *cookie,
		      struct file *file)
{
	WRITE_ONCE(cookie->used, jiffies);
	if (list_empty(&cookie->queue)) {
		cookie->file = get_file(file);
		list_add_tail(&cookie->queue, &cookies->fresh);
	} else if (cookie->pin.dentry) {
		list_move_tail(&cookie->queue, &cookies->pinned);
	}
}

static unsigned long find_or_make(struct np_cookies *cookies,
				  const struct origin *origin,
				  enum np_cookie_use use)
{
	unsigned long flags, serial;
	struct cookie *cookie;
	bool is_new = false;

	rcu_read_lock();
	cookie = find(cookies, &origin->key);
	if (!cookie || wants_renewal(cookies, cookie)) {
		raw_spin_lock_irqsave(&cookies->lock, flags);
		cookie = find(cookies, &origin->key);
		is_new = !cookie;
		if (is_new)
			cookie = take_spare(cookies, origin, use);
		else if (wants_renewal(cookies, cookie))
			renew_pin(cookies, cookie, origin->file);
		raw_spin_unlock_irqrestore(&cookies->lock, flags);
	}
	if (cookie && use != NP_USE_NAME && !READ_ONCE(cookie->sampled))
		WRITE_ONCE(cookie->sampled, true);
	serial = serial_of(cookie, NP_COOKIE_NO_MEMORY);
	rcu_read_unlock();

	/* At once, before the file can be rewritten. */
	if (is_new)
		queue_work(system_highpri_wq, cookies->settler);
	return serial;
}

static unsigned long cookie_of_special(struct np_cookies *cookies,
				       const char *name,
				       struct vm_area_struct *vma,
				       enum np_cookie_use use)
{
	const struct origin origin = {
		.key.number = full_name_hash(NULL, name, strlen(name)),
		.key.size = vma ? vma->vm_end - vma->vm_start : 0,
		.key.kind = KIND_SPECIAL,
		.special = name,
		.mm = vma ? vma->vm_mm : NULL,
	};

	return find_or_make(cookies, &origin, use);
}

static const char *special_name(struct vm_area_struct *vma)
{
	const char *name;

	if (!vma->vm_ops || !vma->vm_ops->name)
		return NULL;
	name = vma->vm_ops->name(vma);
	/* A 32-bit task has another vDSO than the one that a reader has. */
	if (IS_ENABLED(CONFIG_64BIT) && name && !strcmp(name, "[vdso]") &&
	    !upper_32_bits(vma->vm_start))
		return "[vdso32]";
	return name;
}

unsigned long np_cookie_of_vma(struct np_cookies *cookies,
			       struct vm_area_struct *vma,
			       enum np_cookie_use use)
{
	struct origin origin = { .file = vma->vm_file };
	const char *name = NULL;
	struct dentry *dentry;

	if (!origin.file) {
		if (cookies->flags & NP_COOKIES_SPECIAL)
			name = special_name(vma);
		return name ? cookie_of_special(cookies, name, vma, use) :
			      NP_COOKIE_ANON;
	}

	dentry = file_user_path(origin.file)->dentry;
	/* Shared memory and huge pages hold what a JIT compiler put there. */
	if (!d_is_reg(dentry) || (vma->vm_flags & (VM_SHARED | VM_HUGETLB) &&
				  !d_inode(dentry)->i_nlink))
		return NP_COOKIE_ANON;
	origin.key = key_of_file(dentry, d_inode(dentry));
	return find_or_make(cookies, &origin, use);
}

unsigned long np_cookie_of_exe(struct np_cookies *cookies, struct mm_struct *mm)
{
	/* Unlike mm->exe_file, this has the pages that hold the build ID. */
	struct vm_area_struct *vma = vma_lookup(mm, mm->start_code);
	struct inode *inode;
	bool is_exe;

	if (!vma || !vma->vm_file)
		return NP_COOKIE_UNRESOLVED;
	/* The process may have mapped anything there since. */
	rcu_read_lock();
	is_exe = find_exe(mm, &inode) == file_user_path(vma->vm_file)->dentry;
	rcu_read_unlock();
	return is_exe ? np_cookie_of_vma(cookies, vma, NP_USE_NAME) :
			NP_COOKIE_UNRESOLVED;
}

unsigned long np_cookie_of_cgroup(struct np_cookies *cookies,
				  struct cgroup *cgroup)
{
	const struct origin origin = { key_of_cgroup(cgroup),
				       .cgroup = cgroup };

	return find_or_make(cookies, &origin, NP_USE_NAME);
}

unsigned long np_cookie_of_locked(struct np_cookies *cookies)
{
	if (!(cookies->flags & NP_COOKIES_SPECIAL))
		return NP_COOKIE_UNMAPPED;
	return cookie_of_special(cookies, LOCKED_NAME, NULL, NP_USE_FRAME);
}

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
	settle_fresh(cookies);
	while (cookies->flags & NP_COOKIES_BRIEF_PINS && drop_old_pin(cookies))
		cond_resched();
	replenish(cookies);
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
	np_cgroup_put(cookies->cgroup_root);
	kvfree(cookies);
}
