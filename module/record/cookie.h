/* SPDX-License-Identifier: GPL-2.0 */
/* Cookies: serial numbers for the files and the cgroups that samples were in. */
#ifndef _NMIPROF_COOKIE_H
#define _NMIPROF_COOKIE_H

#include <linux/path.h>

#include "uapi/stream.h"

struct cgroup;
struct mm_struct;
struct np_cookies;
struct vm_area_struct;
struct work_struct;

/* "[vdso]" and its like get cookies; else they are anonymous. */
#define NP_COOKIES_SPECIAL BIT(0)
/* A file is pinned while it is being sampled, not until it is unpinned. */
#define NP_COOKIES_BRIEF_PINS BIT(1)

/* What a cookie is wanted for. */
enum np_cookie_use {
	NP_USE_FRAME,
	NP_USE_NAME,
	/* One of many, for a list of mappings: it leaves spares for the others. */
	NP_USE_MAPS,
};

/**
 * struct np_cookie_info - what a settled cookie stands for
 * @file: of a cgroup, only the cookie is set
 * @is_cgroup: and not a file or a special mapping
 * @name: the path; NULL if it could not be had
 * @vdso: the ELF file, if it is a vDSO that has one
 * @vdso_size: its bytes
 */
struct np_cookie_info {
	struct np_stream_file file;
	bool is_cgroup;
	const char *name;
	const void *vdso;
	size_t vdso_size;
};

/* @settler is queued when there is a cookie to settle.  NULL without memory. */
struct np_cookies *np_cookies_open(unsigned int flags,
				   struct work_struct *settler);
/* Nothing may be sampling, resolving or draining. */
void np_cookies_close(struct np_cookies *cookies);

/* NMI context.  These two give NP_COOKIE_UNRESOLVED if there is none yet. */
unsigned long np_cookie_find_exe(struct np_cookies *cookies,
				 struct mm_struct *mm);
unsigned long np_cookie_find_cgroup(struct np_cookies *cookies,
				    struct cgroup *cgroup);

/* These find or make one, without sleeping.  The first two need the mmap_lock. */
unsigned long np_cookie_of_vma(struct np_cookies *cookies,
			       struct vm_area_struct *vma,
			       enum np_cookie_use use);
unsigned long np_cookie_of_exe(struct np_cookies *cookies,
			       struct mm_struct *mm);
unsigned long np_cookie_of_cgroup(struct np_cookies *cookies,
				  struct cgroup *cgroup);
/* Stands for the mappings of a process that keeps them locked. */
unsigned long np_cookie_of_locked(struct np_cookies *cookies);

/* The rest sleep, and the caller serialises them. */

/* Describes the new cookies, and drops the pins that have had their time. */
void np_cookies_settle(struct np_cookies *cookies);

/* The lowest settled cookie from @serial on, or NULL. */
const struct np_cookie_info *np_cookie_from(struct np_cookies *cookies,
					    unsigned long serial);
/* The reader has been told of the cookies up to @serial. */
void np_cookies_announced(struct np_cookies *cookies, unsigned long serial);

/* Takes a reference to the pinned file of a cookie.  False if it has none. */
bool np_cookie_get_path(struct np_cookies *cookies, unsigned long serial,
			struct path *path);
/* The lowest cookie from @serial on that has a pinned file, or 0. */
unsigned long np_cookie_next_pinned(struct np_cookies *cookies,
				    unsigned long serial);
void np_cookie_unpin(struct np_cookies *cookies, unsigned long serial);

#endif
