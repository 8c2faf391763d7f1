/* SPDX-License-Identifier: GPL-2.0 */
/* The two views of the counts. */
#ifndef _NMIPROF_PROFILE_H
#define _NMIPROF_PROFILE_H

struct file;
struct inode;

/* profile.c: /proc/profile and /proc/nmiprof/profile. */
int np_profile_create(void);
void np_profile_remove(void);
/* Call without np_histogram_lock, after the shift may have changed. */
void np_profile_resize(void);

/* top.c: /proc/nmiprof/top, read with seq_read(). */
int np_top_open(struct inode *inode, struct file *file);
int np_top_release(struct inode *inode, struct file *file);

#endif
