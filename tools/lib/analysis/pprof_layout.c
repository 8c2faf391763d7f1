// SPDX-License-Identifier: GPL-2.0
#include "lib/analysis/pprof_layout.h"

/* pprof takes a range that is not aligned to this for a kernel's. */
#define PAGE_MASK 0xfffULL

/* Above any program's own addresses, and below a process's anonymous code. */
#define MOVED_START (1ULL << 44)
#define MOVED_SIZE_LIMIT (1ULL << 32)

static struct address_range in_place(uint64_t low, uint64_t high)
{
	uint64_t last = high | PAGE_MASK;

	return (struct address_range){ .start = low & ~PAGE_MASK,
				       .limit = last + (last < UINT64_MAX),
				       .offset = low & ~PAGE_MASK };
}

static struct address_range move_to(struct address_range range, uint64_t start)
{
	range.limit += start - range.start;
	range.start = start;
	return range;
}

static struct address_range move_away(struct pprof_layout *layout,
				      struct address_range range)
{
	uint64_t size = range.limit - range.start;

	if (size > MOVED_SIZE_LIMIT)
		return range;
	range = move_to(range, MOVED_START + layout->used);
	/* pprof joins ranges that touch. */
	layout->used += size + PAGE_MASK + 1;
	return range;
}

struct address_range layout_extent(struct pprof_layout *layout,
				   const struct image_extent *extent,
				   bool is_program)
{
	struct address_range range =
		in_place(extent->offset, extent->offset + extent->size - 1);

	if (is_program)
		return move_to(range, extent_address(extent, range.offset));
	return move_away(layout, range);
}

struct address_range layout_offsets(struct pprof_layout *layout,
				    const struct mapping *mapping, uint64_t low,
				    uint64_t high)
{
	struct address_range range = in_place(low, high);

	if (high && (mapping->kind == MAPPING_ANON ||
		     mapping->kind == MAPPING_KERNEL_ANON))
		return range;
	return move_away(layout, range);
}
