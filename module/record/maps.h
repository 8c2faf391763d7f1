/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lists of the code that a process has mapped.  A reader that unwinds a copied
 * stack finds callers which the module never saw, and looks them up in these.
 */
#ifndef _NMIPROF_MAPS_H
#define _NMIPROF_MAPS_H

#include <linux/mm_types.h>

#include "core/pages.h"
#include "oprofile_arch.h"
#include "record/cookie.h"
#include "record/ring.h"

#define NP_MAPS_MEMOS 64

/* A list as it lies in the ring.  @size bytes from @maps on are the payload. */
struct np_maps_entry {
	u32 size;
	u32 unused;
	u64 newest_cookie;
	struct np_stream_maps maps;
};

/* If none of this has changed, neither has the code of an address space. */
struct np_maps_stamp {
	u64 id;
	u64 generation;
	unsigned long exec_vm;
	unsigned long total_vm;
};

/* The last list that was made of an address space.  No stamp has the ID 0. */
struct np_maps_memo {
	struct np_maps_stamp stamp;
	u64 hash;
	u32 serial;
};

/**
 * struct np_maps - makes lists, in one context that only NMIs interrupt
 * @ring: of struct np_maps_entry, for the drain
 * @pages: hold this structure, and then the ring
 * @writer: the number that its lists carry
 * @serial: of the last
 * @drained: for the drain alone: the last that the reader has been given
 * @memos: by address space
 */
struct np_maps {
	struct np_ring ring;
	struct np_pages pages;
	u32 writer;
	u32 serial;
	u32 drained;
	struct np_maps_memo memos[NP_MAPS_MEMOS];
};

/* NULL without memory. */
struct np_maps *np_maps_open(unsigned int writer, int node);
void np_maps_close(struct np_maps *maps);

/* NMI context.  The serial of a list that still holds for @mm, or 0. */
u32 np_maps_recall(const struct np_maps *maps, struct mm_struct *mm);

/* The same, but makes one if it can.  Needs the mmap_lock; does not sleep. */
u32 np_maps_make(struct np_maps *maps, struct np_cookies *cookies,
		 struct mm_struct *mm);

/* NMI context.  Has every address space looked at again. */
void np_maps_forget(struct np_maps *maps);

#endif
