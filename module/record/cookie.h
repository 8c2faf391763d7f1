/* SPDX-License-Identifier: GPL-2.0 */
/* Cookies: serial numbers for the files that sampled code was mapped from. */
#ifndef _NMIPROF_COOKIE_H
#define _NMIPROF_COOKIE_H

#include <linux/path.h>
#include <linux/seq_file.h>

#include "uapi/stream.h"

struct address_space;
struct mm_struct;
struct vm_area_struct;

/*
 * With @special, "[vdso]" and its like get cookies; else they are anonymous.
 * Close follows even if it fails.
 */
int np_cookies_open(bool special);
/* Forgets them all.  Nothing may be sampling or draining. */
void np_cookies_close(void);

/* NMI context.  The cookie of current's program, or NP_COOKIE_UNRESOLVED. */
unsigned long np_cookie_of_exe(struct mm_struct *mm);

/*
 * Finds or makes the cookie of @vma, under its mmap_lock, without sleeping.
 * @sampled says that an address in it is at stake, not just its name.
 */
unsigned long np_cookie_of(struct vm_area_struct *vma, bool sampled);

/* The cookies up to this one have been through np_cookie_settle(). */
extern unsigned long np_cookies_settled;

/*
 * Describes the oldest new cookie, under np_drain_mutex.  Returns its path,
 * which lasts until the next call, or NULL if there is no new cookie.
 */
const char *np_cookie_settle(struct np_stream_file *file);

/* Allocates what interrupts have used.  False if memory is short. */
bool np_cookies_replenish(void);

/* The rows of the file "cookies". */
extern const struct seq_operations np_cookies_seq_ops;

/* Takes a reference to the pinned file of @cookie.  False if it has none. */
bool np_cookie_get_path(unsigned long cookie, struct path *path);
/* The lowest cookie from @cookie on that has a pinned file, or 0. */
unsigned long np_cookie_next_pinned(unsigned long cookie);
void np_cookie_unpin(unsigned long cookie);

/* In build_id.c.  Never starts I/O.  Returns the bytes stored, or 0. */
unsigned int np_build_id(struct address_space *mapping,
			 u8 id[NP_BUILD_ID_SIZE]);

#endif
