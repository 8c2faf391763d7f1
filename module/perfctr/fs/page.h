/* SPDX-License-Identifier: GPL-2.0 */
/* The page from which a thread reads its own counts. */
#ifndef _NMIPROF_PERFCTR_PAGE_H
#define _NMIPROF_PERFCTR_PAGE_H

#include "perfctr/set/set.h"

struct vm_area_struct;

int np_page_mmap(struct np_page *page, const struct np_subject *subject,
		 struct vm_area_struct *vma);
void np_page_free(struct np_page *page);

#endif
