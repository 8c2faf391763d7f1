// SPDX-License-Identifier: GPL-2.0
/*
 * A module cannot add a field to a task, so members are found by hashing the
 * task's address.  They hold no reference: the exit hook removes them, and no
 * task is added once it is exiting.
 *
 * The fork hook runs with preemption off, where PREEMPT_RT allows no
 * allocation, so members come from an array that is made with the table.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "core/user.h"
#include "perfctr/member.h"

#define BUCKET_BITS 12
#define MIN_MEMBERS 4096UL
#define MAX_MEMBERS 131072UL
#define PAGES_PER_MEMBER 8
/* A user gets this fraction of the members, and all users together half. */
#define USER_SHARE 4

/**
 * struct member - one task in one set
 * @node: in its bucket, oldest first
 * @task: the task
 * @set: the set
 * @waiting: for its exec, with from=exec
 * @outside: the set's function
 * @frame: the stack pointer at the outermost call to that function
 * @set_node: in the set's list, or the free list
 */
struct member {
	struct hlist_node node;
	struct task_struct *task;
	struct np_set *set;
	bool waiting;
	bool outside;
	unsigned long frame;
	struct list_head set_node;
};

struct bucket {
	struct hlist_head members;
	raw_spinlock_t lock;
};

/*
 * Changing a bucket's list takes both its lock and the member lock; either will
 * do for reading it.  The member lock also guards the array and all the totals.
 */
static DEFINE_RAW_SPINLOCK(member_lock);
static struct bucket buckets[1 << BUCKET_BITS];
static struct member *array;
static unsigned int nr_ever_used;
static unsigned int nr_of_users;
static LIST_HEAD(free_members);

unsigned int np_members_limit(void)
{
	static unsigned int limit;

	if (!limit)
		limit = clamp(totalram_pages() / PAGES_PER_MEMBER, MIN_MEMBERS,
			      MAX_MEMBERS);
	return limit;
}

int np_members_alloc(void)
{
	array = __vmalloc_array(np_members_limit(), sizeof(*array),
				GFP_KERNEL | __GFP_NOWARN);
	if (!array)
		return -ENOMEM;
	nr_ever_used = 0;
	INIT_LIST_HEAD(&free_members);
	for (unsigned int i = 0; i < ARRAY_SIZE(buckets); i++)
		raw_spin_lock_init(&buckets[i].lock);
	return 0;
}

void np_members_free(void)
{
	vfree(array);
}

static struct bucket *bucket_of(const struct task_struct *task)
{
	return &buckets[hash_ptr(task, BUCKET_BITS)];
}

static struct member *find(const struct np_set *set,
			   const struct task_struct *task)
{
	struct member *member;

	hlist_for_each_entry(member, &bucket_of(task)->members, node)
		if (member->task == task && (!set || member->set == set))
			return member;
	return NULL;
}

static struct member *take_member(struct np_user *user)
{
	unsigned int limit = np_members_limit();
	struct member *member;

	if (user && (user->nr_members >= limit / USER_SHARE ||
		     nr_of_users >= limit / 2))
		return NULL;

	member = list_first_entry_or_null(&free_members, struct member,
					  set_node);
	if (member)
		list_del(&member->set_node);
	else if (nr_ever_used < limit)
		member = &array[nr_ever_used++];

	if (member && user) {
		user->nr_members++;
		nr_of_users++;
	}
	return member;
}

/* Adds a copy of @model.  Both locks are held. */
static int insert(struct bucket *bucket, const struct member *model)
{
	struct np_set *set = model->set;
	struct member *member, *last = NULL;
	unsigned int nr_sets = 0;

	hlist_for_each_entry(member, &bucket->members, node) {
		last = member;
		if (member->task != model->task)
			continue;
		if (member->set == set)
			return -EEXIST;
		nr_sets++;
	}
	if (nr_sets >= NP_MAX_TASK_SETS / (set->subject.user ? 2 : 1))
		return -EBUSY;

	member = take_member(set->subject.user);
	if (!member)
		return -EDQUOT;
	*member = *model;
	if (last)
		hlist_add_behind(&member->node, &last->node);
	else
		hlist_add_head(&member->node, &bucket->members);
	list_add(&member->set_node, &set->members);
	WRITE_ONCE(set->nr_members, set->nr_members + 1);
	return 0;
}

static void erase(struct member *member)
{
	struct bucket *bucket = bucket_of(member->task);
	struct np_set *set = member->set;

	lockdep_assert_held(&member_lock);
	raw_spin_lock(&bucket->lock);
	hlist_del(&member->node);
	raw_spin_unlock(&bucket->lock);

	list_move(&member->set_node, &free_members);
	WRITE_ONCE(set->nr_members, set->nr_members - 1);
	if (set->subject.user) {
		set->subject.user->nr_members--;
		nr_of_users--;
	}
}

int np_members_add(struct np_set *set, struct task_struct *task, u64 exec_id)
{
	struct bucket *bucket = bucket_of(task);
	struct member model = {
		.task = task,
		.set = set,
		.waiting = set->options.from_exec,
		.outside = set->options.in_function,
	};
	int err;

	/*
	 * A task changes these two fields before its hook takes the bucket's
	 * lock, so either we see the change or the hook sees the member.
	 */
	raw_spin_lock_irq(&member_lock);
	raw_spin_lock(&bucket->lock);
	if (READ_ONCE(task->flags) & PF_EXITING)
		err = -ESRCH;
	else if (READ_ONCE(task->self_exec_id) != exec_id)
		err = -EAGAIN;
	else
		err = insert(bucket, &model);
	raw_spin_unlock(&bucket->lock);
	raw_spin_unlock_irq(&member_lock);
	return err;
}

/* With a @set of NULL, whether @task is in any. */
bool np_members_has(const struct np_set *set, const struct task_struct *task)
{
	struct bucket *bucket = bucket_of(task);
	unsigned long flags;
	bool found;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	found = find(set, task);
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
	return found;
}

void np_members_clear(struct np_set *set)
{
	struct member *member;

	do {
		raw_spin_lock_irq(&member_lock);
		member = list_first_entry_or_null(&set->members, struct member,
						  set_node);
		if (member)
			erase(member);
		raw_spin_unlock_irq(&member_lock);
		cond_resched();
	} while (member);
}

unsigned int np_members_counting(const struct task_struct *task,
				 struct np_set **sets)
{
	struct bucket *bucket = bucket_of(task);
	struct member *member;
	unsigned int nr = 0;

	/* Whoever adds a running task interrupts its CPU afterwards. */
	if (hlist_empty(&bucket->members))
		return 0;

	raw_spin_lock(&bucket->lock);
	hlist_for_each_entry(member, &bucket->members, node) {
		if (member->task != task || member->waiting || member->outside)
			continue;
		/* Pairs with np_cpus_start(). */
		if (smp_load_acquire(&member->set->running))
			sets[nr++] = member->set;
	}
	raw_spin_unlock(&bucket->lock);
	return nr;
}

static void inherit(const struct member *parent, struct task_struct *child)
{
	bool is_thread = same_thread_group(child, current);
	struct bucket *bucket = bucket_of(child);
	struct np_set *set = parent->set;
	struct member model = *parent;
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

void np_members_fork(struct task_struct *child)
{
	struct member *member;

	if (!np_members_has(NULL, current))
		return;

	raw_spin_lock(&member_lock);
	hlist_for_each_entry(member, &bucket_of(current)->members, node)
		if (member->task == current)
			inherit(member, child);
	raw_spin_unlock(&member_lock);
}

bool np_members_exec(bool gained_privilege)
{
	struct hlist_node *next;
	struct member *member;

	if (!np_members_has(NULL, current))
		return false;

	raw_spin_lock(&member_lock);
	hlist_for_each_entry_safe(member, next, &bucket_of(current)->members,
				  node) {
		struct np_set *set = member->set;
		bool barred = gained_privilege &&
			      (set->subject.user || set->options.signal);

		if (member->task != current)
			continue;
		member->waiting = false;
		member->outside = set->options.in_function;
		if (barred && !set->options.until_exec)
			atomic_inc(&set->uncounted);
		if (barred || set->options.until_exec)
			erase(member);
	}
	raw_spin_unlock(&member_lock);
	return true;
}

bool np_members_exit(void)
{
	struct member *member;

	if (!np_members_has(NULL, current))
		return false;

	raw_spin_lock(&member_lock);
	while ((member = find(NULL, current)))
		erase(member);
	raw_spin_unlock(&member_lock);
	return true;
}

/* Stacks grow down, so a call at or above the noted frame is not within it. */
bool np_members_enter(struct np_set *set, unsigned long stack)
{
	struct bucket *bucket = bucket_of(current);
	struct member *member;
	bool entered;

	raw_spin_lock(&bucket->lock);
	member = find(set, current);
	entered = member && !member->waiting &&
		  (member->outside || stack >= member->frame);
	if (entered) {
		member->outside = false;
		member->frame = stack;
	}
	raw_spin_unlock(&bucket->lock);
	return entered;
}

bool np_members_leave(struct np_set *set, unsigned long stack)
{
	struct bucket *bucket = bucket_of(current);
	struct member *member;
	bool left;

	raw_spin_lock(&bucket->lock);
	member = find(set, current);
	left = member && !member->outside && stack >= member->frame;
	if (left)
		member->outside = true;
	raw_spin_unlock(&bucket->lock);
	return left;
}
