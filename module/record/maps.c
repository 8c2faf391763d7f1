// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "record/maps.h"
#include "record/record.h"

#define RING_SIZE SZ_256K
#define MAX_ENTRY_SIZE                  \
	(sizeof(struct np_maps_entry) + \
	 NP_STREAM_MAX_RANGES * sizeof(struct np_stream_range))

/* NMI context. */
static bool take_stamp(struct np_maps_stamp *stamp, struct mm_struct *mm)
{
	stamp->exec_vm = READ_ONCE(mm->exec_vm);
	stamp->total_vm = READ_ONCE(mm->total_vm);
	return np_mm_stamp(mm, &stamp->id, &stamp->generation);
}

static unsigned int memo_index(struct mm_struct *mm)
{
	return hash_ptr(mm, ilog2(NP_MAPS_MEMOS));
}

/* The reader has not dropped it, and will not before the sample gets there. */
static bool is_recent(const struct np_maps *maps, u32 serial)
{
	return serial && maps->serial - serial < NP_STREAM_MAPS_KEPT / 2;
}

u32 np_maps_recall(const struct np_maps *maps, struct mm_struct *mm)
{
	const struct np_maps_memo *memo = &maps->memos[memo_index(mm)];
	struct np_maps_stamp now;

	if (!take_stamp(&now, mm) || memo->stamp.id != now.id ||
	    memo->stamp.generation != now.generation ||
	    memo->stamp.exec_vm != now.exec_vm ||
	    memo->stamp.total_vm != now.total_vm)
		return 0;
	return is_recent(maps, memo->serial) ? memo->serial : 0;
}

static u64 mix(u64 hash, u64 word)
{
	return (rol64(hash, 29) ^ word) * GOLDEN_RATIO_64;
}

static bool describe_range(struct np_stream_range *range,
			   struct np_cookies *cookies,
			   struct vm_area_struct *vma)
{
	unsigned long cookie = np_cookie_of_vma(cookies, vma, NP_USE_MAPS);

	range->start = vma->vm_start;
	range->size = vma->vm_end - vma->vm_start;
	range->cookie = cookie;
	if (cookie == NP_COOKIE_ANON)
		range->offset = vma->vm_start;
	else
		range->offset =
			vma->vm_file ? (u64)vma->vm_pgoff << PAGE_SHIFT : 0;
	return np_cookie_is_valid(cookie);
}

/* False if there are too many, or one can have no cookie. */
static bool list_ranges(struct np_maps_entry *entry, u64 *hash,
			struct np_cookies *cookies, struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct np_stream_range *range = entry->maps.ranges;
	struct vm_area_struct *vma;

	entry->newest_cookie = 0;
	for_each_vma(iterator, vma) {
		if (!(vma->vm_flags & VM_EXEC))
			continue;
		if (range == entry->maps.ranges + NP_STREAM_MAX_RANGES ||
		    !describe_range(range, cookies, vma))
			return false;
		entry->newest_cookie = max(entry->newest_cookie, range->cookie);
		*hash = mix(mix(*hash, range->start), range->size);
		*hash = mix(mix(*hash, range->offset), range->cookie);
		range++;
	}
	entry->size = (void *)range - (void *)&entry->maps;
	return true;
}

u32 np_maps_make(struct np_maps *maps, struct np_cookies *cookies,
		 struct mm_struct *mm)
{
	struct np_maps_entry *entry = np_ring_at(&maps->ring, maps->ring.head);
	struct np_maps_memo *memo = &maps->memos[memo_index(mm)];
	u32 serial = np_maps_recall(maps, mm);
	struct np_maps_stamp stamp = {};
	u64 hash = 0, id;

	if (serial)
		return serial;
	take_stamp(&stamp, mm);
	if (np_ring_room(&maps->ring) < MAX_ENTRY_SIZE ||
	    !list_ranges(entry, &hash, cookies, mm))
		return 0;

	id = stamp.id;
	stamp.id = 0;
	WRITE_ONCE(memo->stamp.id, 0);
	barrier(); /* An NMI finds no memo until it is whole again. */
	if (memo->hash != hash || !is_recent(maps, memo->serial)) {
		maps->serial = maps->serial + 1 ?: 1;
		entry->maps.writer = maps->writer;
		entry->maps.serial = maps->serial;
		np_ring_commit(&maps->ring,
			       offsetof(typeof(*entry), maps) + entry->size);
		memo->hash = hash;
		memo->serial = maps->serial;
	}
	memo->stamp = stamp;
	barrier(); /* As above. */
	WRITE_ONCE(memo->stamp.id, id);
	return memo->serial;
}

void np_maps_forget(struct np_maps *maps)
{
	for (unsigned int i = 0; i < NP_MAPS_MEMOS; i++)
		WRITE_ONCE(maps->memos[i].stamp.id, 0);
}

struct np_maps *np_maps_open(unsigned int writer, int node)
{
	struct np_pages pages;
	struct np_maps *maps = np_pages_alloc(
		&pages, sizeof(*maps) + RING_SIZE + MAX_ENTRY_SIZE, node);

	if (maps) {
		memset(maps, 0, sizeof(*maps));
		maps->pages = pages;
		maps->writer = writer;
		maps->ring.size = RING_SIZE;
		maps->ring.data = (char *)(maps + 1);
	}
	return maps;
}

void np_maps_close(struct np_maps *maps)
{
	struct np_pages pages = maps ? maps->pages : (struct np_pages){};

	np_pages_free(&pages);
}
