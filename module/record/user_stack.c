// SPDX-License-Identifier: GPL-2.0
/* For current, all of this runs in NMI context.  No page is ever faulted in. */
#include <linux/highmem.h>
#include <linux/log2.h>

#include "compat/remote.h"
#include "record/user_stack.h"
#include "user_regs.h"

/* The outermost frame of a process reaches a few words into its arguments. */
#define ABOVE_START_STACK 64
/* No address has these bytes, so an unwinder that needs them stops. */
#define ABSENT_BYTE 0xff

static bool copy_remote_page(void *to, struct mm_struct *mm, unsigned long from,
			     size_t size)
{
	struct page *page;

	if (!mmap_read_trylock(mm))
		return false;
	page = np_get_remote_page(mm, from);
	mmap_read_unlock(mm);
	if (!page)
		return false;
	memcpy_from_page(to, page, offset_in_page(from), size);
	put_page(page);
	return true;
}

static bool copy_page_part(void *to, const struct np_stack_source *source,
			   unsigned long from, size_t size)
{
	if (source->task == current)
		return np_copy_user_page(to, from, size);
	return copy_remote_page(to, source->mm, from, size);
}

/* A goroutine's structure begins with the bounds of its stack.  Else 0. */
static unsigned long goroutine_top(const struct np_stack_source *source)
{
	unsigned long sp = user_stack_pointer(source->regs);
	unsigned long g = np_goroutine(source->regs);
	struct {
		unsigned long low, high;
	} stack;

	if (!g || offset_in_page(g) > PAGE_SIZE - sizeof(stack) ||
	    !copy_page_part(&stack, source, g, sizeof(stack)) ||
	    sp < stack.low || sp >= stack.high)
		return 0;
	return is_power_of_2(stack.high - stack.low) ? stack.high : 0;
}

/*
 * Where the stack at @sp ends, if that is known and within the limit.  C
 * libraries put a thread's control block at the top of its stack.
 */
static unsigned long find_top(const struct np_stack_source *source,
			      unsigned long sp)
{
	const struct task_struct *task = source->task;
	const unsigned long tops[] = {
		source->mm->start_stack + ABOVE_START_STACK,
		np_thread_pointer(source->task, source->regs),
	};
	unsigned long top = 0;

	if (sp - task->sas_ss_sp < task->sas_ss_size)
		top = task->sas_ss_sp + task->sas_ss_size;
	for (unsigned int i = 0; !top && i < ARRAY_SIZE(tops); i++)
		if (tops[i] > sp && tops[i] - sp <= source->limit)
			top = tops[i];
	top = top ?: goroutine_top(source);
	return top - sp <= source->limit ? top : 0;
}

/*
 * A page that is absent may be the stack's end, or a large array that was never
 * touched.  It is passed over if the end is known to lie further on.
 */
static size_t copy_bytes(char *to, struct np_stream_stack *header,
			 const struct np_stack_source *source)
{
	unsigned long from = header->address, top = find_top(source, from);
	size_t wanted = top ? top - from : source->limit;
	size_t size = min(wanted, source->room), done, part;

	for (done = 0; done < size; done += part) {
		part = min(size - done,
			   PAGE_SIZE - offset_in_page(from + done));
		if (copy_page_part(to + done, source, from + done, part))
			continue;
		header->flags |= NP_STACK_ABSENT;
		/* The red zone may lie in a page of its own. */
		if (!top &&
		    from + done + part > user_stack_pointer(source->regs))
			return done;
		memset(to + done, ABSENT_BYTE, part);
	}
	if (size < wanted)
		header->flags |= NP_STACK_NO_ROOM;
	else if (!top)
		header->flags |= NP_STACK_TOO_DEEP;
	return size;
}

void *np_user_stack_copy(struct np_user_stack *stack,
			 const struct np_stack_source *source)
{
	struct np_stream_stack *header = &stack->header;
	char *end;

	*header = (struct np_stream_stack){};
	if (!np_user_regs(source->regs, header, stack->regs))
		return NULL;
	end = (char *)&stack->regs[header->nr_regs];
	end += copy_bytes(end, header, source);
	stack->size = end - (char *)header;
	return PTR_ALIGN(end, NP_RECORD_UNIT);
}
