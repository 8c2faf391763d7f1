// SPDX-License-Identifier: GPL-2.0
/*
 * No dentry is pinned and no miss is cached, so the tree follows the settings
 * and needs nothing from libfs that changes between kernels.
 */
#include <linux/capability.h>

#include "oprofilefs/node.h"
#include "uapi/stream.h"

#define NAME_SIZE 32
/* readdir() has no inode to take a number from. */
#define UNKNOWN_INO 1

static const struct inode_operations directory_iops;
static const struct file_operations directory_fops;

/* The modes are OProfile's, from before CAP_PERFMON.  Open has the last word. */
int np_oprofilefs_permission(struct np_idmap *idmap, struct inode *inode,
			     int mask)
{
	int err = generic_permission(idmap, inode, mask);

	if (err != -EACCES || (mask & MAY_WRITE && !(inode->i_mode & 0200)) ||
	    (mask & MAY_EXEC && !S_ISDIR(inode->i_mode)))
		return err;
	return perfmon_capable() ? 0 : err;
}

static const struct inode_operations file_iops = {
	.permission = np_oprofilefs_permission,
};

struct inode *np_oprofilefs_inode(struct super_block *sb, umode_t mode)
{
	struct inode *inode = new_inode(sb);

	if (!inode)
		return NULL;
	inode->i_ino = get_next_ino();
	inode->i_mode = mode;
	inode->i_op = &file_iops;
	inode_set_mtime_to_ts(inode, current_time(inode));
	return inode;
}

struct inode *np_node_inode(struct super_block *sb, const struct np_node *node,
			    unsigned int number)
{
	struct inode *inode;

	if (node->make)
		return node->make(sb);
	inode = np_oprofilefs_inode(sb, node->mode);
	if (!inode)
		return NULL;
	inode->i_private = (void *)node;
	inode->i_generation = number;
	inode->i_fop = node->fops ?: &directory_fops;
	if (!node->fops)
		inode->i_op = &directory_iops;
	return inode;
}

static unsigned int series_length(const struct np_node *node)
{
	return node->has ?
		       max_t(unsigned int, nr_cpu_ids, NP_STREAM_MAX_EVENTS) :
		       1;
}

/* False if that member of a series does not exist. */
static bool format_name(char name[NAME_SIZE], const struct np_node *node,
			unsigned int number)
{
	if (!node->has) {
		strscpy(name, node->name, NAME_SIZE);
		return true;
	}
	snprintf(name, NAME_SIZE, "%s%u", node->name, number);
	return number < series_length(node) && node->has(number);
}

static struct dentry *lookup(struct inode *dir, struct dentry *dentry,
			     unsigned int flags)
{
	const char *wanted = dentry->d_name.name;
	const struct np_node *node;
	char name[NAME_SIZE];

	for (node = np_node_of(dir)->children; node->name; node++) {
		size_t prefix = str_has_prefix(wanted, node->name);
		unsigned int number = np_number_of(dir);
		struct inode *inode;

		if (node->has && kstrtouint(wanted + prefix, 10, &number))
			continue;
		if (!format_name(name, node, number) || strcmp(name, wanted))
			continue;
		inode = np_node_inode(dir->i_sb, node, number);
		return inode ? d_splice_alias(inode, dentry) : ERR_PTR(-ENOMEM);
	}
	return ERR_PTR(-ENOENT);
}

static int iterate(struct file *file, struct dir_context *ctx)
{
	const struct np_node *node = np_node_of(file_inode(file))->children;
	char name[NAME_SIZE];
	unsigned int number;
	loff_t pos = 2;

	if (!dir_emit_dots(file, ctx))
		return 0;
	for (; node->name; node++) {
		for (number = 0; number < series_length(node); number++) {
			if (pos++ < ctx->pos)
				continue;
			if (format_name(name, node, number) &&
			    !dir_emit(ctx, name, strlen(name), UNKNOWN_INO,
				      fs_umode_to_dtype(node->mode)))
				return 0;
			ctx->pos = pos;
		}
	}
	return 0;
}

static const struct inode_operations directory_iops = {
	.lookup = lookup,
};

static const struct file_operations directory_fops = {
	.llseek = generic_file_llseek,
	.read = generic_read_dir,
	.iterate_shared = iterate,
};
