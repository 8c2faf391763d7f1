// SPDX-License-Identifier: GPL-2.0
/*
 * An NMI cannot look at a task's mappings, so it leaves the addresses that miss
 * the cache in its record.  An irq_work completes the record before the task
 * runs on, or unmaps or exits.
 *
 * The mmap_lock is the sampled process's to hold for as long as it likes, so it
 * is only ever tried: in that interrupt, then by a timer, and then by a worker.
 * A record that has waited too long keeps its sample, and loses its names.
 */
#include <linux/delay.h>
#include <linux/hardirq.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "compat.h"
#include "compat/cgroup.h"
#include "record/resolve.h"

/* Most writers hold the lock for less than this. */
#define RETRY_NS (25 * NSEC_PER_USEC)
#define TRIES_IN_INTERRUPTS 8
#define POLL_US 200
/* A longer list of mappings is not walked with interrupts off. */
#define MAX_VMAS_IN_INTERRUPT 1024
/* The worker rests about ten times as long as such a walk takes. */
#define VMAS_IN_A_MICROSECOND_OF_REST 4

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

static bool find_range(struct np_cookies *cookies, struct mm_struct *mm,
		       unsigned long address, struct np_range *range)
{
	struct vm_area_struct *vma = vma_lookup(mm, address);

	if (!vma || !(vma->vm_flags & VM_EXEC)) {
		range->cookie = NP_COOKIE_UNMAPPED;
		return false;
	}
	range->start = vma->vm_start;
	range->size = vma->vm_end - vma->vm_start;
	range->cookie = np_cookie_of_vma(cookies, vma, NP_USE_FRAME);
	range->bias = 0;
	if (range->cookie != NP_COOKIE_ANON)
		range->bias = vma->vm_start;
	if (range->cookie != NP_COOKIE_ANON && vma->vm_file)
		range->bias -= vma->vm_pgoff << PAGE_SHIFT;
	return np_cookie_is_valid(range->cookie);
}

/* Resolves every frame from @frame on that lies in the same mapping. */
static bool resolve_frames(struct np_cookies *cookies, struct np_space *cache,
			   struct mm_struct *mm, struct np_frame *frame,
			   struct np_frame *end)
{
	struct np_range range;
	u64 id, generation;

	if (!find_range(cookies, mm, frame->value, &range)) {
		frame->cookie = range.cookie;
		return false;
	}
	if (cache && np_mm_stamp(mm, &id, &generation))
		remember(&cache[id & (NP_CACHED_SPACES - 1)], id, generation,
			 &range);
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
static void resolve(struct np_cookies *cookies, struct np_space *cache,
		    const struct np_pending *pending)
{
	struct np_record *record = pending->record;
	struct np_frame *frame = np_record_user(record);
	struct np_frame *end = frame + record->nr_user;
	struct np_task *task = np_record_task(record);

	for (; frame < end; frame++)
		if (frame->cookie == NP_COOKIE_UNRESOLVED &&
		    !resolve_frames(cookies, cache, pending->mm, frame, end))
			break;
	if (record->flags & NP_RECORD_TASK && task->exe == NP_COOKIE_UNRESOLVED)
		task->exe = np_cookie_of_exe(cookies, pending->mm);
}

/* The record's stack, if that lacks its list of mappings. */
static struct np_stream_stack *stack_without_maps(struct np_record *record)
{
	struct np_stream_stack *stack = &np_record_stack(record)->header;

	return record->flags & NP_RECORD_STACK && !stack->maps_serial ? stack :
									NULL;
}

/* Hands the record to the drain, after which @pending may be overwritten. */
static void finish(struct np_cookies *cookies, struct np_pending *pending)
{
	struct np_record *record = pending->record;

	if (pending->cgroup) {
		np_record_task(record)->cgroup =
			np_cookie_of_cgroup(cookies, pending->cgroup);
		np_cgroup_put(pending->cgroup);
	}
	if (pending->mm)
		mmput_async(pending->mm);
	/* Pairs with is_pending() in drain.c: the record is final. */
	smp_store_release(&record->flags, record->flags & ~NP_RECORD_PENDING);
}

/* Its callers may be no code at all, so only the innermost frame is kept. */
static void give_up(struct np_late_resolver *late, struct np_pending *pending)
{
	struct np_frame *frame = np_record_user(pending->record);

	late->stuck = pending->mm;
	if (pending->record->nr_user && frame->cookie == NP_COOKIE_UNRESOLVED)
		*frame = (struct np_frame){ 0, np_cookie_of_locked(
						       late->cookies) };
}

/* The list that the worker last made in one round of its records. */
struct last_maps {
	struct mm_struct *mm;
	u32 serial;
	unsigned long nr_vmas;
};

static void add_maps_late(struct np_late_resolver *late, struct mm_struct *mm,
			  struct np_stream_stack *stack, struct last_maps *last)
{
	if (time_after(jiffies, late->forget_at)) {
		late->forget_at = jiffies + HZ / 2;
		np_maps_forget(late->maps);
	}
	if (last->mm != mm) {
		if (!np_maps_recall(late->maps, mm))
			last->nr_vmas += mm->map_count;
		last->serial = np_maps_make(late->maps, late->cookies, mm);
		last->mm = mm;
	}
	stack->maps_writer = late->maps->writer;
	stack->maps_serial = last->serial;
}

static bool try_late(struct np_late_resolver *late, struct np_pending *pending,
		     struct last_maps *last)
{
	struct np_stream_stack *stack = stack_without_maps(pending->record);
	struct mm_struct *mm = pending->mm;

	if (!mm)
		return true;
	if (!mmap_read_trylock(mm)) {
		if (mm != late->stuck &&
		    time_before(jiffies, pending->deadline))
			return false;
		give_up(late, pending);
		return true;
	}
	if (mm == late->stuck)
		late->stuck = NULL;
	resolve(late->cookies, NULL, pending);
	if (stack)
		add_maps_late(late, mm, stack, last);
	mmap_read_unlock(mm);
	return true;
}

static void resolve_late(struct work_struct *work)
{
	struct np_late_resolver *late = container_of(work, typeof(*late), work);
	struct np_pending *pending, *next;
	struct llist_node *list;

	while ((list = llist_del_all(&late->queue))) {
		struct last_maps last = {};
		unsigned long rest_us = 0;

		llist_for_each_entry_safe(pending, next, list, node) {
			if (try_late(late, pending, &last)) {
				finish(late->cookies, pending);
			} else {
				llist_add(&pending->node, &late->queue);
				rest_us = POLL_US;
			}
			cond_resched();
		}
		if (last.nr_vmas > MAX_VMAS_IN_INTERRUPT)
			rest_us += last.nr_vmas / VMAS_IN_A_MICROSECOND_OF_REST;
		if (rest_us)
			usleep_range(rest_us, 2 * rest_us);
	}
}

void np_late_resolver_submit(struct np_late_resolver *late,
			     struct np_pending *pending)
{
	pending->deadline = jiffies + NP_RESOLVE_TIMEOUT;
	llist_add(&pending->node, &late->queue);
	queue_work(system_highpri_wq, &late->work);
}

/*
 * Hard interrupt context, so no lock that the unlock needs for a wake-up is
 * held on this CPU.  False if the lock is taken.
 */
static bool try_now(struct np_resolver *resolver, struct np_pending *pending)
{
	struct np_stream_stack *stack = stack_without_maps(pending->record);
	struct np_cookies *cookies = resolver->late->cookies;
	struct mm_struct *mm = pending->mm;
	bool is_long = false;

	if (mm) {
		if (!mmap_read_trylock(mm))
			return false;
		resolve(cookies, resolver->spaces, pending);
		is_long = stack && mm->map_count > MAX_VMAS_IN_INTERRUPT;
		if (stack && !is_long)
			stack->maps_serial =
				np_maps_make(resolver->maps, cookies, mm);
		mmap_read_unlock(mm);
	}
	if (is_long)
		np_late_resolver_submit(resolver->late, pending);
	else
		finish(cookies, pending);
	return true;
}

/* Hard interrupt context.  A timer moves away when its CPU goes offline. */
static void try_or_defer(struct np_resolver *resolver,
			 struct np_pending *pending)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT) ||
	    resolver->cpu != smp_processor_id() ||
	    pending->tries++ == TRIES_IN_INTERRUPTS)
		np_late_resolver_submit(resolver->late, pending);
	else if (!try_now(resolver, pending) &&
		 llist_add(&pending->node, &resolver->retries))
		hrtimer_start(&resolver->timer, RETRY_NS * pending->tries,
			      HRTIMER_MODE_REL_PINNED_HARD);
}

static void try_each(struct np_resolver *resolver, struct llist_head *list)
{
	struct np_pending *pending, *next;

	llist_for_each_entry_safe(pending, next, llist_del_all(list), node)
		try_or_defer(resolver, pending);
}

static enum hrtimer_restart try_again(struct hrtimer *timer)
{
	struct np_resolver *resolver =
		container_of(timer, struct np_resolver, timer);

	try_each(resolver, &resolver->retries);
	return HRTIMER_NORESTART;
}

static void try_fresh(struct irq_work *irq_work)
{
	struct np_resolver *resolver =
		container_of(irq_work, struct np_resolver, irq_work);

	try_each(resolver, &resolver->fresh);
}

void np_resolver_submit(struct np_resolver *resolver,
			struct np_pending *pending, bool any_lock_held)
{
	pending->tries = 0;
	if (!any_lock_held)
		try_or_defer(resolver, pending);
	else if (llist_add(&pending->node, &resolver->fresh))
		irq_work_queue(&resolver->irq_work);
}

void np_resolver_forget(struct np_resolver *resolver)
{
	for (unsigned int i = 0; i < NP_CACHED_SPACES; i++)
		WRITE_ONCE(resolver->spaces[i].nr, 0);
	if (resolver->maps)
		np_maps_forget(resolver->maps);
}

int np_resolver_open(struct np_resolver *resolver, unsigned int cpu,
		     struct np_late_resolver *late)
{
	resolver->cpu = cpu;
	resolver->late = late;
	resolver->irq_work = IRQ_WORK_INIT_HARD(try_fresh);
	hrtimer_setup(&resolver->timer, try_again, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	if (!late->maps || cpu == nr_cpu_ids)
		return 0;
	resolver->maps = np_maps_open(cpu, cpu_to_node(cpu));
	return resolver->maps ? 0 : -ENOMEM;
}

void np_resolver_close(struct np_resolver *resolver)
{
	irq_work_sync(&resolver->irq_work);
	hrtimer_cancel(&resolver->timer);
	np_maps_close(resolver->maps);
}

int np_late_resolver_open(struct np_late_resolver *late,
			  struct np_cookies *cookies, bool with_maps)
{
	late->cookies = cookies;
	late->forget_at = jiffies;
	INIT_WORK(&late->work, resolve_late);
	if (!with_maps)
		return 0;
	late->maps = np_maps_open(nr_cpu_ids, NUMA_NO_NODE);
	return late->maps ? 0 : -ENOMEM;
}

void np_late_resolver_close(struct np_late_resolver *late)
{
	cancel_work_sync(&late->work);
	np_maps_close(late->maps);
	late->maps = NULL;
}
