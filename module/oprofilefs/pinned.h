/* SPDX-License-Identifier: GPL-2.0 */
/* The directory "files", and the file "cookies" that says what is in it. */
#ifndef _NMIPROF_OPROFILEFS_PINNED_H
#define _NMIPROF_OPROFILEFS_PINNED_H

#include <linux/fs.h>

struct inode *np_pinned_directory(struct super_block *sb);
extern const struct file_operations np_cookies_fops;

#endif
