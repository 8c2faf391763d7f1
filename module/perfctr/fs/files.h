/* SPDX-License-Identifier: GPL-2.0 */
/* The files of a perfctr directory, whichever file system it is in. */
#ifndef _NMIPROF_PERFCTR_FILES_H
#define _NMIPROF_PERFCTR_FILES_H

#include <linux/fs.h>

#include "perfctr/set/set.h"

enum np_file_id {
	NP_FILE_CONTROL,
	NP_FILE_INFO,
	NP_FILE_OPS,
	NP_FILE_PAGE,
	NP_FILE_STATE,
	/* A task's directory has those above, and the machine's has them all. */
	NP_FILE_CPUS,
	NP_NR_FILES,
};

#define NP_NR_TASK_FILES NP_FILE_CPUS

/* Modes are open to all, because it is capabilities that open checks. */
struct np_file_type {
	const char *name;
	umode_t mode;
};

extern const struct np_file_type np_file_types[NP_NR_FILES];

/* Reading and seeking are seq_read() and seq_lseek(). */
int np_file_open(struct file *file, enum np_file_id id, enum np_scope scope,
		 struct pid *pid);
int np_file_release(struct inode *inode, struct file *file);
ssize_t np_file_write(struct file *file, const char __user *buffer, size_t size,
		      loff_t *position);
int np_file_mmap(struct file *file, struct vm_area_struct *vma);

#endif
