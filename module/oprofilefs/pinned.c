// SPDX-License-Identifier: GPL-2.0
/*
 * files/COOKIE reads the very file that was mapped, and unlinking it drops the
 * pin.  A module cannot make a link that jumps, as those in /proc do, so reads
 * are passed on to a file of our own.
 */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/seq_file.h>
#include <linux/user_namespace.h>

#include "core/access.h"
#include "oprofilefs/node.h"
#include "oprofilefs/pinned.h"
#include "record/pin.h"
#include "record/registry.h"

#define NAME_SIZE (2 * sizeof(long) + 1)

static unsigned long cookie_of(const struct inode *inode)
{
	return (unsigned long)inode->i_private;
}

/* The cookies of the session that the files show, or NULL.  Unlock either way. */
static struct np_cookies *lock_cookies(struct np_session **session)
{
	*session = np_registry_featured();
	if (!*session)
		return NULL;
	mutex_lock(&(*session)->drain.lock);
	return (*session)->drain.out.cookies;
}

static void unlock_cookies(struct np_session *session)
{
	if (session)
		mutex_unlock(&session->drain.lock);
	np_session_put(session);
}

static bool get_path(unsigned long cookie, struct path *path)
{
	struct np_session *session;
	struct np_cookies *cookies = lock_cookies(&session);
	bool found = cookies && np_cookie_get_path(cookies, cookie, path);

	unlock_cookies(session);
	return found;
}

static unsigned long next_pinned(unsigned long cookie)
{
	struct np_session *session;
	struct np_cookies *cookies = lock_cookies(&session);

	cookie = cookies ? np_cookie_next_pinned(cookies, cookie) : 0;
	unlock_cookies(session);
	return cookie;
}

static int pinned_open(struct inode *inode, struct file *file)
{
	struct file *real;
	struct path path;
	int err;

	/* This goes around the permissions of the file's directories. */
	if (!file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return -EPERM;
	if (file->f_mode & FMODE_WRITE)
		return -EACCES;
	if (!get_path(cookie_of(inode), &path))
		return -ENOENT;
	/* FUSE refuses even root a user's files, lest their daemon stall it. */
	err = path_permission(&path, MAY_READ);
	/* Without O_NONBLOCK, the file's owner could stall us with a lease. */
	real = err ? ERR_PTR(err) :
		     dentry_open(&path, O_RDONLY | O_LARGEFILE | O_NONBLOCK,
				 file->f_cred);
	np_pin_put(&path);
	if (IS_ERR(real))
		return PTR_ERR(real);
	file->private_data = real;
	return 0;
}

static ssize_t pinned_read(struct kiocb *iocb, struct iov_iter *to)
{
	return vfs_iter_read(iocb->ki_filp->private_data, to, &iocb->ki_pos, 0);
}

static int pinned_release(struct inode *inode, struct file *file)
{
	fput(file->private_data);
	return 0;
}

static const struct file_operations pinned_fops = {
	.open = pinned_open,
	.llseek = generic_file_llseek,
	.read_iter = pinned_read,
	.release = pinned_release,
};

static int format_cookie(char name[NAME_SIZE], unsigned long cookie)
{
	return snprintf(name, NAME_SIZE, "%lx", cookie);
}

static struct dentry *pinned_lookup(struct inode *dir, struct dentry *dentry,
				    unsigned int flags)
{
	struct inode *inode, *real;
	char name[NAME_SIZE];
	unsigned long cookie;
	struct path path;

	if (kstrtoul(dentry->d_name.name, 16, &cookie))
		return ERR_PTR(-ENOENT);
	format_cookie(name, cookie);
	if (strcmp(name, dentry->d_name.name) || !get_path(cookie, &path))
		return ERR_PTR(-ENOENT);

	inode = np_oprofilefs_inode(dir->i_sb, S_IFREG | 0400);
	if (inode) {
		real = d_inode(path.dentry);
		i_size_write(inode, i_size_read(real));
		inode_set_mtime_to_ts(inode, inode_get_mtime(real));
		inode->i_private = (void *)cookie;
		inode->i_fop = &pinned_fops;
	}
	np_pin_put(&path);
	if (!inode)
		return ERR_PTR(-ENOMEM);
	d_add(dentry, inode);
	/* The name goes when the cookie does, so ask every time. */
	d_mark_dontcache(inode);
	return NULL;
}

static int pinned_unlink(struct inode *dir, struct dentry *dentry)
{
	struct np_session *session;
	struct np_cookies *cookies;

	if (!perfmon_capable())
		return -EPERM;
	cookies = lock_cookies(&session);
	if (cookies)
		np_cookie_unpin(cookies, cookie_of(d_inode(dentry)));
	unlock_cookies(session);
	clear_nlink(d_inode(dentry));
	return 0;
}

/* After the dots, the position is the next cookie plus one. */
static int pinned_iterate(struct file *file, struct dir_context *ctx)
{
	char name[NAME_SIZE];
	unsigned long cookie;

	if (!dir_emit_dots(file, ctx))
		return 0;
	while ((cookie = next_pinned(ctx->pos - 1))) {
		ctx->pos = cookie + 1;
		if (!dir_emit(ctx, name, format_cookie(name, cookie), cookie,
			      DT_REG))
			break;
		ctx->pos++;
		cond_resched();
	}
	return 0;
}

static const struct inode_operations directory_iops = {
	.permission = np_oprofilefs_permission,
	.lookup = pinned_lookup,
	.unlink = pinned_unlink,
};

static const struct file_operations directory_fops = {
	.llseek = generic_file_llseek,
	.read = generic_read_dir,
	.iterate_shared = pinned_iterate,
};

struct inode *np_pinned_directory(struct super_block *sb)
{
	struct inode *inode = np_oprofilefs_inode(sb, S_IFDIR | 0700);

	if (inode) {
		inode->i_op = &directory_iops;
		inode->i_fop = &directory_fops;
	}
	return inode;
}

static int cookies_show(struct seq_file *m, void *unused)
{
	struct np_session *session;
	struct np_cookies *cookies = lock_cookies(&session);
	const struct np_cookie_info *info;
	unsigned long next = 1;

	while (cookies && (info = np_cookie_from(cookies, next))) {
		next = info->file.cookie + 1;
		if (!info->name || info->is_cgroup)
			continue;
		seq_printf(m, "%llx ", info->file.cookie);
		seq_escape_str(m, info->name,
			       ESCAPE_OCTAL | ESCAPE_NP | ESCAPE_APPEND, "\\");
		seq_puts(m, info->file.flags & NP_FILE_DELETED ?
				    " (deleted)\n" :
				    "\n");
	}
	unlock_cookies(session);
	return 0;
}

static int cookies_open(struct inode *inode, struct file *file)
{
	return np_privileged(file) ? single_open(file, cookies_show, NULL) :
				     -EPERM;
}

const struct file_operations np_cookies_fops = {
	.open = cookies_open,
	.llseek = seq_lseek,
	.read = seq_read,
	.release = single_release,
};
