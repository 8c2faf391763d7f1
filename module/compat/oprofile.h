/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel differences that module/record/ meets. */
#ifndef _NMIPROF_COMPAT_OPROFILE_H
#define _NMIPROF_COMPAT_OPROFILE_H

#include <linux/fs.h>
#include <linux/module.h>

#include "features.h"

/* Before 6.7, a file mapped through overlayfs had the user's path in f_path. */
#ifndef HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

/* 6.7 hid an inode's times behind accessors. */
#ifndef HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#define inode_set_mtime_to_ts(inode, time) ((inode)->i_mtime = (time))
#endif

/* Before 6.3, inode operations took the mount's user namespace. */
#ifdef HAVE_PERMISSION_IDMAP
#define np_idmap mnt_idmap
#else
#define np_idmap user_namespace
#endif

/* The address in /proc/modules.  6.4 replaced the layouts with an array. */
static inline unsigned long np_module_base(const struct module *mod)
{
#ifdef HAVE_MODULE_MEMORY
	return (unsigned long)mod->mem[MOD_TEXT].base;
#else
	return (unsigned long)mod->core_layout.base;
#endif
}

#endif
