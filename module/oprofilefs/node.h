/* SPDX-License-Identifier: GPL-2.0 */
/* A tree of constant nodes, whose inodes are made on lookup. */
#ifndef _NMIPROF_OPROFILEFS_NODE_H
#define _NMIPROF_OPROFILEFS_NODE_H

#include "compat/oprofile.h"

/**
 * struct np_node - a file or directory, or a numbered series of directories
 * @name: for a series, what comes before the number
 * @mode: permissions, and the type
 * @fops: NULL for a directory of @children
 * @children: ends with a node that has no name
 * @has: for a series, whether this number exists
 * @make: makes the inode, in place of all of the above but @name
 * @data: for @fops
 */
struct np_node {
	const char *name;
	umode_t mode;
	const struct file_operations *fops;
	const struct np_node *children;
	bool (*has)(unsigned int number);
	struct inode *(*make)(struct super_block *sb);
	const void *data;
};

static inline const struct np_node *np_node_of(const struct inode *inode)
{
	return inode->i_private;
}

/* The number of the series' directory that the inode is, or is in. */
static inline unsigned int np_number_of(const struct inode *inode)
{
	return inode->i_generation;
}

/* An inode that the privileged may use whatever its mode.  NULL on failure. */
struct inode *np_oprofilefs_inode(struct super_block *sb, umode_t mode);
int np_oprofilefs_permission(struct np_idmap *idmap, struct inode *inode,
			     int mask);

/* NULL on failure. */
struct inode *np_node_inode(struct super_block *sb, const struct np_node *node,
			    unsigned int number);

#endif
