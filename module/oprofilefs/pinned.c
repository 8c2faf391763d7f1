// SPDX-License-Identifier: GPL-2.0
/*
 * files/COOKIE reads the very file that was mapped, and unlinking it drops the
 * pin.  A module cannot make a link that jumps, as those in /proc do, so reads
 * are passed on to a file of our own.
 */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/user_namespace.h>

#include "oprofilefs/fs.h"
#include "record/cookie.h"

#define NAME_SIZE (2 * sizeof(long) + 1)

static unsigned long cookie_of(const struct inode *inode)
{
	return (unsigned long)inode->i_private;
}

static int pinned_open(struct inode *inode, struct file *file)
{
	struct file *real;
	struct path path;

	/* This goes around the permissions of the file and its directories. */
	if (!file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return -EPERM;
	if (file->f_mode & FMODE_WRITE)
		return -EACCES;
	if (!np_cookie_get_path(cookie_of(inode), &path))
		return -ENOENT;
	/* Without O_NONBLOCK, the file's owner could stall us with a lease. */
	real = dentry_open(&path, O_RDONLY | O_LARGEFILE | O_NONBLOCK,
			   file->f_cred);
	path_put(&path);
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
	if (strcmp(name, dentry->d_name.name) ||
	    !np_cookie_get_path(cookie, &path))
		return ERR_PTR(-ENOENT);

	inode = np_oprofilefs_inode(dir->i_sb, S_IFREG | 0400);
	if (inode) {
		real = d_inode(path.dentry);
		i_size_write(inode, i_size_read(real));
		inode_set_mtime_to_ts(inode, inode_get_mtime(real));
		inode->i_private = (void *)cookie;
		inode->i_fop = &pinned_fops;
	}
	path_put(&path);
	if (!inode)
		return ERR_PTR(-ENOMEM);
	d_add(dentry, inode);
	/* The name goes when the cookie does, so ask every time. */
	d_mark_dontcache(inode);
	return NULL;
}

static int pinned_unlink(struct inode *dir, struct dentry *dentry)
{
	if (!perfmon_capable())
		return -EPERM;
	np_cookie_unpin(cookie_of(d_inode(dentry)));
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
	while ((cookie = np_cookie_next_pinned(ctx->pos - 1))) {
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
