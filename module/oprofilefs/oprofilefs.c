// SPDX-License-Identifier: GPL-2.0
#include <linux/fs_context.h>

#include "oprofilefs/client.h"
#include "oprofilefs/control.h"
#include "oprofilefs/oprofilefs.h"

#define OPROFILEFS_MAGIC 0x6f70726f

static const struct super_operations super_ops = {
	.statfs = simple_statfs,
};

static int fill_super(struct super_block *sb, struct fs_context *fc)
{
	sb->s_blocksize = PAGE_SIZE;
	sb->s_blocksize_bits = PAGE_SHIFT;
	sb->s_maxbytes = MAX_LFS_FILESIZE;
	sb->s_magic = OPROFILEFS_MAGIC;
	sb->s_iflags |= SB_I_NOEXEC | SB_I_NODEV;
	sb->s_op = &super_ops;
	sb->s_time_gran = 1;
	sb->s_root = d_make_root(np_node_inode(sb, &np_oprofilefs_root, 0));
	if (!sb->s_root)
		return -ENOMEM;
	np_files_reset_sizes();
	return 0;
}

static int get_tree(struct fs_context *fc)
{
	return get_tree_single(fc, fill_super);
}

static const struct fs_context_operations context_ops = {
	.get_tree = get_tree,
};

static int init_fs_context(struct fs_context *fc)
{
	fc->ops = &context_ops;
	return 0;
}

static struct file_system_type oprofilefs_type = {
	.owner = THIS_MODULE,
	.name = "oprofilefs",
	.init_fs_context = init_fs_context,
	.kill_sb = kill_anon_super,
};

int np_oprofilefs_init(struct inode *(*new_perfctr_root)(struct super_block *sb))
{
	np_new_perfctr_root = new_perfctr_root;
	np_default_settings(&np_files.settings);
	return register_filesystem(&oprofilefs_type);
}

/* A mount holds the module, so it has no session to end. */
void np_oprofilefs_exit(void)
{
	unregister_filesystem(&oprofilefs_type);
}
