// SPDX-License-Identifier: GPL-2.0
/*
 * A module cannot add a field to a task, so entries are found by hashing the
 * task's address.  They hold no reference: the exit hook removes them, and no
 * task is added once it is exiting.
 *
 * The fork hook runs with preemption off, where PREEMPT_RT allows no
 * allocation, so entries come from an array that is made with the table.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "perfctr/set/tracked_task.h"
#include "perfctr/set/user.h"

#define BUCKET_BITS 12
#define MIN_TASKS 4096UL
#define MAX_TASKS 131072UL
#define PAGES_PER_TASK 8
/* A user gets this fraction of the entries, and all users together half. */
#define USER_SHARE 4

/**
 * struct tracked_task - one task in one set
 * @node: in its bucket, oldest first
 * @task: the task
 * @set: the set
 * @waiting: for its exec, with from=exec
 * @outside: the set's function
 * @frame: the stack pointer at the outermost call to that function
 * @set_node: in the set's list, or the free list
 */
struct tracked_task {
	struct hlist_node node;
	struct task_struct *task;
	struct np_set *set;
	bool waiting;
	bool outside;
	unsigned long frame;
	struct list_head set_node;
};

struct bucket {
	struct hlist_head tasks;
	raw_spinlock_t lock;
};

/*
 * Changing a bucket's list takes both its lock and the tracking lock; either will
 * do for reading it.  The tracking lock also guards the array and all the totals.
 */
static DEFINE_RAW_SPINLOCK(tracking_lock);
static struct bucket buckets[1 << BUCKET_BITS];
static struct tracked_task *array;
static unsigned int nr_ever_used;
static unsigned int nr_of_users;
static LIST_HEAD(free_entries);

unsigned int np_tracked_limit(void)
{
	static unsigned int limit;

	if (!limit)
		limit = clamp(totalram_pages() / PAGES_PER_TASK, MIN_TASKS,
			      MAX_TASKS);
	return limit;
}

int np_tracked_alloc(void)
{
	array = __vmalloc_array(np_tracked_limit(), sizeof(*array),
				GFP_KERNEL | __GFP_NOWARN);
	if (!array)
		return -ENOMEM;
	nr_ever_used = 0;
	INIT_LIST_HEAD(&free_entries);
	for (unsigned int i = 0; i < ARRAY_SIZE(buckets); i++)
		raw_spin_lock_init(&buckets[i].lock);
	return 0;
}

void np_tracked_free(void)
{
	vfree(array);
}

static struct bucket *bucket_of(const struct task_struct *task)
{
	return &buckets[hash_ptr(task, BUCKET_BITS)];
}

static struct tracked_task *find(const struct np_set *set,
				 const struct task_struct *task)
{
	struct tracked_task *tracked;

	hlist_for_each_entry(tracked, &bucket_of(task)->tasks, node)
		if (tracked->task == task && (!set || tracked->set == set))
			return tracked;
	return NULL;
}

static struct tracked_task *take_entry(struct np_user *user)
{
	unsigned int limit = np_tracked_limit();
	struct tracked_task *tracked;

	if (user &&
	    (user->nr_tasks >= limit / USER_SHARE || nr_of_users >= limit / 2))
		return NULL;

	tracked = list_first_entry_or_null(&free_entries, struct tracked_task,
					   set_node);
	if (tracked)
		list_del(&tracked->set_node);
	else if (nr_ever_used < limit)
		tracked = &array[nr_ever_used++];

	if (tracked && user) {
		user->nr_tasks++;
		nr_of_users++;
	}
	return tracked;
}

/* Adds a copy of @model.  Both locks are held. */
static int insert(struct bucket *bucket, const struct tracked_task *model)
{
	struct np_set *set = model->set;
	struct tracked_task *tracked, *last = NULL;
	unsigned int nr_sets = 0;

	hlist_for_each_entry(tracked, &bucket->tasks, node) {
		last = tracked;
		if (tracked->task != model->task)
			continue;
		if (tracked->set == set)
			return -EEXIST;
		nr_sets++;
	}
	if (nr_sets >= NP_MAX_TASK_SETS / (set->subject.user ? 2 : 1))
		return -EBUSY;

	tracked = take_entry(set->subject.user);
	if (!tracked)
		return -EDQUOT;
	*tracked = *model;
	if (last)
		hlist_add_behind(&tracked->node, &last->node);
	else
		hlist_add_head(&tracked->node, &bucket->tasks);
	list_add(&tracked->set_node, &set->tasks);
	WRITE_ONCE(set->nr_tasks, set->nr_tasks + 1);
	return 0;
}

static void erase(struct tracked_task *tracked)
{
	struct bucket *bucket = bucket_of(tracked->task);
	struct np_set *set = tracked->set;

	lockdep_assert_held(&tracking_lock);
	raw_spin_lock(&bucket->lock);
	hlist_del(&tracked->node);
	raw_spin_unlock(&bucket->lock);

	list_move(&tracked->set_node, &free_entries);
	WRITE_ONCE(set->nr_tasks, set->nr_tasks - 1);
	if (set->subject.user) {
		set->subject.user->nr_tasks--;
		nr_of_users--;
	}
}

int np_tracked_add(struct np_set *set, struct task_struct *task, u64 exec_id)
{
	struct bucket *bucket = bucket_of(task);
	struct tracked_task model = {
		.task = task,
		.set = set,
		.waiting = set->options.from_exec,
		.outside = set->options.in_function,
	};
	int err;

	/*
	 * A task changes these two fields before its hook takes the bucket's
	 * lock, so either we see the change or the hook sees the entry.
	 */
	raw_spin_lock_irq(&tracking_lock);
	raw_spin_lock(&bucket->lock);
	if (READ_ONCE(task->flags) & PF_EXITING)
		err = -ESRCH;
	else if (READ_ONCE(task->self_exec_id) != exec_id)
		err = -EAGAIN;
	else
		err = insert(bucket, &model);
	raw_spin_unlock(&bucket->lock);
	raw_spin_unlock_irq(&tracking_lock);
	return err;
}

/* With a @set of NULL, whether @task is in any. */
bool np_tracked_has(const struct np_set *set, const struct task_struct *task)
{
	struct bucket *bucket = bucket_of(task);
	unsigned long flags;
	bool found;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	found = find(set, task);
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
	return found;
}

void np_tracked_clear(struct np_set *set)
{
	struct tracked_task *tracked;

	do {
		raw_spin_lock_irq(&tracking_lock);
		tracked = list_first_entry_or_null(
			&set->tasks, struct tracked_task, set_node);
		if (tracked)
			erase(tracked);
		raw_spin_unlock_irq(&tracking_lock);
		cond_resched();
	} while (tracked);
}

static __always_inline bool should_count(const struct tracked_task *tracked,
					 const struct task_struct *task)
{
	if (tracked->task != task || tracked->waiting || tracked->outside)
		return false;
	/* Pairs with np_cpus_start(). */
	return smp_load_acquire(&tracked->set->running);
}

unsigned int np_tracked_counting(const struct task_struct *task,
				 struct np_set **sets)
{
	struct bucket *bucket = bucket_of(task);
	struct tracked_task *tracked;
	unsigned int nr = 0;

	/* Whoever adds a running task interrupts its CPU afterwards. */
	if (!hlist_empty(&bucket->tasks)) {
		raw_spin_lock(&bucket->lock);
		hlist_for_each_entry(tracked, &bucket->tasks, node)
			if (should_count(tracked, task))
				sets[nr++] = tracked->set;
		raw_spin_unlock(&bucket->lock);
	}
	sets[nr] = NULL;
	return nr;
}

bool np_tracked_counts_for(const struct task_struct *task,
			   struct np_set *const *sets)
{
	struct bucket *bucket = bucket_of(task);
	struct tracked_task *tracked;

	if (hlist_empty(&bucket->tasks))
		return !*sets;

	raw_spin_lock(&bucket->lock);
	hlist_for_each_entry(tracked, &bucket->tasks, node)
		if (should_count(tracked, task) && tracked->set != *sets++)
			break;
	raw_spin_unlock(&bucket->lock);
	return !tracked && !*sets;
}

static void inherit(const struct tracked_task *parent,
		    struct task_struct *child)
{
	bool is_thread = same_thread_group(child, current);
	struct bucket *bucket = bucket_of(child);
	struct np_set *set = parent->set;
	struct tracked_task model = *parent;
	int err;

	if (set->subject.scope == NP_THREAD ||
	    (!is_thread && !set->options.inherit))
		return;

	/* A new process has a copy of the stack, but a thread starts afresh. */
	model.task = child;
	if (is_thread)
		model.outside = set->options.in_function;

	raw_spin_lock(&bucket->lock);
	err = insert(bucket, &model);
	raw_spin_unlock(&bucket->lock);
	if (err && err != -EEXIST)
		atomic_inc(&set->uncounted);
}

void np_tracked_fork(struct task_struct *child)
{
	struct tracked_task *tracked;

	if (!np_tracked_has(NULL, current))
		return;

	raw_spin_lock(&tracking_lock);
	hlist_for_each_entry(tracked, &bucket_of(current)->tasks, node)
		if (tracked->task == current)
			inherit(tracked, child);
	raw_spin_unlock(&tracking_lock);
}

bool np_tracked_exec(bool gained_privilege)
{
	struct hlist_node *next;
	struct tracked_task *tracked;

	if (!np_tracked_has(NULL, current))
		return false;

	raw_spin_lock(&tracking_lock);
	hlist_for_each_entry_safe(tracked, next, &bucket_of(current)->tasks,
				  node) {
		struct np_set *set = tracked->set;
		bool barred = gained_privilege &&
			      (set->subject.user || set->options.signal);

		if (tracked->task != current)
			continue;
		tracked->waiting = false;
		tracked->outside = set->options.in_function;
		if (barred && !set->options.until_exec)
			atomic_inc(&set->uncounted);
		if (barred || set->options.until_exec)
			erase(tracked);
	}
	raw_spin_unlock(&tracking_lock);
	return true;
}

bool np_tracked_exit(void)
{
	struct tracked_task *tracked;

	if (!np_tracked_has(NULL, current))
		return false;

	raw_spin_lock(&tracking_lock);
	while ((tracked = find(NULL, current)))
		erase(tracked);
	raw_spin_unlock(&tracking_lock);
	return true;
}

/* Stacks grow down, so a call at or above the noted frame is not within it. */
bool np_tracked_enter(struct np_set *set, unsigned long stack)
{
	struct bucket *bucket = bucket_of(current);
	struct tracked_task *tracked;
	bool entered;

	raw_spin_lock(&bucket->lock);
	tracked = find(set, current);
	entered = tracked && !tracked->waiting &&
		  (tracked->outside || stack >= tracked->frame);
	if (entered) {
		tracked->outside = false;
		tracked->frame = stack;
	}
	raw_spin_unlock(&bucket->lock);
	return entered;
}

bool np_tracked_leave(struct np_set *set, unsigned long stack)
{
	struct bucket *bucket = bucket_of(current);
	struct tracked_task *tracked;
	bool left;

	raw_spin_lock(&bucket->lock);
	tracked = find(set, current);
	left = tracked && !tracked->outside && stack >= tracked->frame;
	if (left)
		tracked->outside = true;
	raw_spin_unlock(&bucket->lock);
	return left;
}
