/* SPDX-License-Identifier: GPL-2.0 */
/*
 * oprofilefs.  A sample goes through:
 *
 *	capture.c	in the interrupt, into the CPU's ring
 *	resolve.c	user addresses become cookies and file offsets
 *	drain.c		all rings, through encode.c, into the event buffer
 *	reader.c	to the one reader of "buffer" or "stream"
 *
 * Lock order: np_session_mutex, the module notifier chain, np_drain_mutex, the
 * cookie mutex, any mmap_lock.  Sampling takes none of them.
 */
#ifndef _NMIPROF_OPROFILE_H
#define _NMIPROF_OPROFILE_H

int np_oprofile_init(void);
void np_oprofile_exit(void);

#endif
