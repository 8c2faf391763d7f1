/* SPDX-License-Identifier: GPL-2.0 */
/* Large buffers that take no more memory than their size. */
#ifndef _NMIPROF_CORE_PAGES_H
#define _NMIPROF_CORE_PAGES_H

#include <linux/types.h>

struct np_pages {
	void *address;
	struct page **pages;
	unsigned int nr;
};

/*
 * Returns the address, or NULL with @buffer empty.  The bytes are not cleared, and
 * are charged to current's cgroup.
 */
void *np_pages_alloc(struct np_pages *buffer, size_t size, int node);
/* Leaves it empty, as a zeroed one is. */
void np_pages_free(struct np_pages *buffer);

#endif
