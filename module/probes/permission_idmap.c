// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

int probe(struct inode *inode)
{
	return generic_permission(&nop_mnt_idmap, inode, MAY_READ);
}
