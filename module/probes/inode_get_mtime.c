// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

struct timespec64 probe(struct inode *inode)
{
	return inode_get_mtime(inode);
}
