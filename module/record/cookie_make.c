// SPDX-License-Identifier: GPL-2.0
/*
 * A cookie is made in interrupt context, from a spare, and all that can be done
 * there is to take a reference.  cookie_settle.c does the rest.
 */
#include <linux/mm.h>

#include "compat/cgroup.h"
#include "record/cookie_table.h"
#include "record/record.h"
#include "user_regs.h"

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
