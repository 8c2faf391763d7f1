// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

void probe(struct inode *inode)
{
	simple_inode_init_ts(inode);
}
