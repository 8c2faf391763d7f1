/* SPDX-License-Identifier: GPL-2.0 */
/* The page from which a thread reads its own counts. */
#ifndef _NMIPROF_PERFCTR_PAGE_H
#define _NMIPROF_PERFCTR_PAGE_H

#include "perfctr/tally.h"

struct vm_area_struct;

/**
 * struct np_page - belongs to a target, so that it outlasts a change of set
 * @shared: NULL until it is first mapped
 * @rdpmc: the thread's process may use RDPMC
 */
struct np_page {
	struct nmiprof_page *shared;
	bool rdpmc;
};

static inline bool np_page_mapped(const struct np_page *page)
{
	return page && READ_ONCE(page->shared);
}

/* On the thread's CPU, with interrupts off. */
void np_page_publish(struct np_page *page, const struct np_tally *tally);
void np_page_withdraw(struct np_page *page);

int np_page_mmap(struct np_page *page, const struct np_subject *subject,
		 struct vm_area_struct *vma);
void np_page_free(struct np_page *page);

#endif
