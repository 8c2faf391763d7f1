// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "record/threads.h"

struct np_threads *np_threads_new(unsigned int size)
{
	struct np_threads *threads =
		kvmalloc(struct_size(threads, array, size),
			 GFP_KERNEL_ACCOUNT | __GFP_NOWARN);

	if (!threads)
		return NULL;
	for (unsigned long i = 0; i < ARRAY_SIZE(threads->buckets); i++)
		INIT_HLIST_NULLS_HEAD(&threads->buckets[i], i);
	raw_spin_lock_init(&threads->lock);
	threads->free = NULL;
	threads->nr_used = 0;
	threads->size = size;
	return threads;
}

static struct np_thread *take_entry(struct np_threads *threads)
{
	struct np_thread *thread = threads->free;

	if (thread) {
		threads->free = thread->next_free;
	} else if (threads->nr_used < threads->size) {
		thread = &threads->array[threads->nr_used];
		*thread = (struct np_thread){};
		raw_spin_lock_init(&thread->lock);
		/* Pairs with np_waits_sweep(): the entry has its lock. */
		smp_store_release(&threads->nr_used, threads->nr_used + 1);
	}
	return thread;
}

static struct np_thread *insert(struct np_threads *threads,
				const struct np_thread *model)
{
	struct np_thread *thread = take_entry(threads);

	if (!thread)
		return ERR_PTR(-ENOSPC);
	raw_spin_lock(&thread->lock);
	thread->state = model->state;
	thread->is_light_sleep = model->is_light_sleep;
	thread->runs++;
	thread->since = model->since;
	thread->ran_ns = 0;
	thread->sampled_ns = 0;
	thread->cell = model->cell;
	thread->due = model->due;
	thread->counted_to = model->since;
	memset(thread->owed, 0, sizeof(thread->owed));
	WRITE_ONCE(thread->task, model->task);
	raw_spin_unlock(&thread->lock);
	hlist_nulls_add_head_rcu(
		&thread->node,
		&threads->buckets[hash_ptr(model->task, NP_THREAD_BUCKET_BITS)]);
	return thread;
}

/* A task is dead before its last switch takes the lock to remove it. */
struct np_thread *np_thread_add(struct np_threads *threads,
				const struct np_thread *model)
{
	struct np_thread *thread;

	raw_spin_lock(&threads->lock);
	thread = np_thread_find(threads, model->task);
	if (!thread && !np_task_is_dead(model->task))
		thread = insert(threads, model);
	raw_spin_unlock(&threads->lock);
	return thread;
}

void np_thread_remove(struct np_threads *threads, struct task_struct *task)
{
	struct np_thread *thread;

	raw_spin_lock(&threads->lock);
	thread = np_thread_find(threads, task);
	if (thread) {
		raw_spin_lock(&thread->lock);
		WRITE_ONCE(thread->task, NULL);
		raw_spin_unlock(&thread->lock);
		hlist_nulls_del_rcu(&thread->node);
		thread->next_free = threads->free;
		threads->free = thread;
	}
	raw_spin_unlock(&threads->lock);
}
