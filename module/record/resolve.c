// SPDX-License-Identifier: GPL-2.0
/*
 * An NMI cannot look at a task's mappings, so it leaves the addresses that miss
 * the cache in its record.  An irq_work completes the record before the task
 * runs on, or unmaps or exits.  Only if a writer holds the mmap_lock does a
 * worker have to queue behind it.
 */
#include <linux/hardirq.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "record/cookie.h"
#include "record/resolve.h"

/* An NMI may read the space between any two statements. */
static void remember(struct np_space *space, u64 id, u64 generation,
		     const struct np_range *range)
{
	if (space->id != id || space->generation != generation ||
	    space->nr == NP_CACHED_RANGES) {
		WRITE_ONCE(space->nr, 0);
		barrier();
		space->id = id;
		space->generation = generation;
	}
	space->ranges[space->nr] = *range;
	barrier();
	WRITE_ONCE(space->nr, space->nr + 1);
}

static bool find_range(struct mm_struct *mm, unsigned long address,
		       struct np_range *range)
{
	struct vm_area_struct *vma = vma_lookup(mm, address);

	if (!vma || !(vma->vm_flags & VM_EXEC)) {
		range->cookie = NP_COOKIE_UNMAPPED;
		return false;
	}
	range->start = vma->vm_start;
	range->size = vma->vm_end - vma->vm_start;
	range->cookie = np_cookie_of(vma, true);
	range->bias = 0;
	if (range->cookie != NP_COOKIE_ANON)
		range->bias = vma->vm_start;
	if (range->cookie != NP_COOKIE_ANON && vma->vm_file)
		range->bias -= vma->vm_pgoff << PAGE_SHIFT;
	return np_cookie_is_valid(range->cookie);
}

static void cache_range(struct np_resolver *resolver, struct mm_struct *mm,
			const struct np_range *range)
{
	u64 id, generation;
	unsigned long flags;

	if (!np_mm_stamp(mm, &id, &generation))
		return;
	local_irq_save(flags);
	/* The worker moves away when its CPU goes offline. */
	if (resolver->cpu == smp_processor_id())
		remember(&resolver->spaces[id & (NP_CACHED_SPACES - 1)], id,
			 generation, range);
	local_irq_restore(flags);
}

/* Resolves every frame from @frame on that lies in the same mapping. */
static bool resolve_frames(struct np_resolver *resolver, struct mm_struct *mm,
			   struct np_frame *frame, struct np_frame *end)
{
	struct np_range range;

	if (!find_range(mm, frame->value, &range)) {
		frame->cookie = range.cookie;
		return false;
	}
	cache_range(resolver, mm, &range);
	for (; frame < end; frame++) {
		if (frame->cookie == NP_COOKIE_UNRESOLVED &&
		    frame->value - range.start < range.size) {
			frame->value -= range.bias;
			frame->cookie = range.cookie;
		}
	}
	return true;
}

/* Needs the mmap_lock.  Frames beyond a failure are of no use. */
static void resolve(struct np_resolver *resolver, struct np_record *record,
		    struct mm_struct *mm)
{
	struct np_frame *frame = np_record_user(record);
	struct np_frame *end = frame + record->nr_user;
	struct np_task *task = np_record_task(record);
	struct vm_area_struct *vma;

	for (; frame < end; frame++)
		if (frame->cookie == NP_COOKIE_UNRESOLVED &&
		    !resolve_frames(resolver, mm, frame, end))
			break;

	if (!(record->flags & NP_RECORD_TASK) ||
	    task->exe != NP_COOKIE_UNRESOLVED)
		return;
	/* Unlike mm->exe_file, this has the pages that hold the build ID. */
	vma = vma_lookup(mm, mm->start_code);
	if (vma && vma->vm_file)
		task->exe = np_cookie_of(vma, false);
}

/* Hands the record to the drain, after which @pending may be overwritten. */
static void finish(struct np_pending *pending)
{
	struct np_record *record = pending->record;
	struct mm_struct *mm = pending->mm;

	/* Pairs with drain_cpu(): the frames are final. */
	smp_store_release(&record->flags, record->flags & ~NP_RECORD_PENDING);
	mmdrop(mm);
}

static void resolve_deferred(struct work_struct *work)
{
	struct np_resolver *resolver =
		container_of(work, struct np_resolver, work);
	struct llist_node *list = llist_del_all(&resolver->deferred);
	struct np_pending *pending, *next;

	llist_for_each_entry_safe(pending, next, list, node) {
		struct mm_struct *mm = pending->mm;

		if (mmget_not_zero(mm)) {
			mmap_read_lock(mm);
			resolve(resolver, pending->record, mm);
			mmap_read_unlock(mm);
			mmput(mm);
		}
		finish(pending);
		cond_resched();
	}
}

/*
 * Hard interrupt context, so no lock that the unlock needs for a wake-up is
 * held on this CPU.  As @mm is current's, the reference is not its last.
 */
static void resolve_or_defer(struct np_resolver *resolver,
			     struct np_pending *pending)
{
	struct mm_struct *mm = pending->mm;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) && mm == current->mm &&
	    mmap_read_trylock(mm)) {
		resolve(resolver, pending->record, mm);
		mmap_read_unlock(mm);
		finish(pending);
	} else if (llist_add(&pending->node, &resolver->deferred)) {
		queue_work(system_highpri_wq, &resolver->work);
	}
}

static void resolve_fresh(struct irq_work *irq_work)
{
	struct np_resolver *resolver =
		container_of(irq_work, struct np_resolver, irq_work);
	struct llist_node *list = llist_del_all(&resolver->fresh);
	struct np_pending *pending, *next;

	llist_for_each_entry_safe(pending, next, list, node)
		resolve_or_defer(resolver, pending);
}

void np_resolver_submit(struct np_resolver *resolver, struct np_record *record,
			struct np_pending *pending)
{
	pending->record = record;
	pending->mm = current->mm;
	/* This keeps the structure alone: the task still frees its memory. */
	mmgrab(pending->mm);

	if (!in_nmi())
		resolve_or_defer(resolver, pending);
	else if (llist_add(&pending->node, &resolver->fresh))
		irq_work_queue(&resolver->irq_work);
}

void np_resolver_flush(struct np_resolver *resolver)
{
	irq_work_sync(&resolver->irq_work);
	flush_work(&resolver->work);
}

void np_resolver_init(struct np_resolver *resolver, unsigned int cpu)
{
	resolver->cpu = cpu;
	resolver->irq_work = IRQ_WORK_INIT_HARD(resolve_fresh);
	INIT_WORK(&resolver->work, resolve_deferred);
}
