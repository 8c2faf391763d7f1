/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _NMIPROF_PROC_H
#define _NMIPROF_PROC_H

struct proc_dir_entry;

/* /proc/nmiprof.  It outlives the consumers, who remove what they add. */
extern struct proc_dir_entry *np_proc_dir;

#endif
