// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

int probe(struct inode *parent, struct dentry *dentry)
{
	return dentry->d_op->d_revalidate(parent, &dentry->d_name, dentry, 0);
}
