// SPDX-License-Identifier: GPL-2.0
/*
 * A ring is a little over a power of two, which kvmalloc() would double.  No form
 * of vmalloc() that modules may call takes both a node and flags.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/pages.h"

#define GFP_BUFFER (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

void *np_pages_alloc(struct np_pages *buffer, size_t size, int node)
{
	unsigned int wanted = DIV_ROUND_UP(size, PAGE_SIZE);

	*buffer = (struct np_pages){
		.pages = kvmalloc_array(wanted, sizeof(*buffer->pages),
					GFP_BUFFER),
	};
	while (buffer->pages && buffer->nr < wanted) {
		struct page *page =
			alloc_pages_node(node, GFP_BUFFER | __GFP_HIGHMEM, 0);

		if (!page)
			break;
		buffer->pages[buffer->nr++] = page;
		cond_resched();
	}
	if (buffer->nr == wanted)
		buffer->address =
			vmap(buffer->pages, wanted, VM_MAP, PAGE_KERNEL);
	if (!buffer->address)
		np_pages_free(buffer);
	return buffer->address;
}

void np_pages_free(struct np_pages *buffer)
{
	vunmap(buffer->address);
	while (buffer->nr)
		__free_pages(buffer->pages[--buffer->nr], 0);
	kvfree(buffer->pages);
	*buffer = (struct np_pages){};
}
