// SPDX-License-Identifier: GPL-2.0
/*
 * A set that was started by echo outlives the file, so targets are kept in a
 * registry.  Its key is the struct pid, which no later task shares even if it
 * has the same number.  A sweep forgets those whose task has been reaped.
 */
#include <linux/hashtable.h>
#include <linux/pid.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "perfctr/fs/target.h"
#include "perfctr/set/lifecycle.h"
#include "perfctr/set/turns.h"
#include "perfctr/set/user.h"

#define SWEEP_INTERVAL HZ
#define TARGET_CHARGE (sizeof(struct np_target) + PAGE_SIZE)

static void sweep(struct work_struct *work);

static DEFINE_MUTEX(registry_lock);
static DEFINE_HASHTABLE(registry, 10);
static DECLARE_DELAYED_WORK(sweep_work, sweep);

struct np_target *np_target_open_private(const struct np_subject *subject,
					 struct np_error *why)
{
	int err = np_user_charge(subject->user, TARGET_CHARGE, why);
	struct np_target *target;

	if (err)
		return ERR_PTR(err);
	target = kzalloc(sizeof(*target), GFP_KERNEL_ACCOUNT);
	if (!target) {
		np_user_uncharge(subject->user, TARGET_CHARGE);
		return ERR_PTR(np_fail(why, -ENOMEM, "out of memory"));
	}
	target->subject = *subject;
	get_pid(subject->pid);
	np_user_get(subject->user);
	mutex_init(&target->lock);
	target->nr_files = 1;
	return target;
}

static void destroy(struct np_target *target)
{
	if (target->set)
		np_set_destroy(target->set);
	np_page_free(&target->page);
	np_user_uncharge(target->subject.user, TARGET_CHARGE);
	np_user_put(target->subject.user);
	put_pid(target->subject.pid);
	mutex_destroy(&target->lock);
	kfree(target);
}

static void queue_sweep(void)
{
	queue_delayed_work(system_freezable_wq, &sweep_work, SWEEP_INTERVAL);
}

static struct np_target *find_or_add(const struct np_subject *subject)
{
	unsigned long key = (unsigned long)subject->pid;
	struct np_target *target;
	struct np_error ignored;

	hash_for_each_possible(registry, target, node, key) {
		if (target->subject.pid == subject->pid &&
		    target->subject.scope == subject->scope &&
		    target->subject.user == subject->user) {
			target->nr_files++;
			return target;
		}
	}

	target = np_target_open_private(subject, &ignored);
	if (!IS_ERR(target)) {
		hash_add(registry, &target->node, key);
		queue_sweep();
	}
	return target;
}

struct np_target *np_target_open(const struct np_subject *subject)
{
	struct np_target *target;

	mutex_lock(&registry_lock);
	target = find_or_add(subject);
	mutex_unlock(&registry_lock);
	return target;
}

/* With no file open, nobody else can be using the target. */
static bool is_garbage(const struct np_target *target)
{
	struct pid *pid = target->subject.pid;

	if (target->nr_files)
		return false;
	return hlist_unhashed(&target->node) ||
	       (!target->set && !target->error.text[0]) ||
	       (pid && !pid_has_task(pid, PIDTYPE_PID));
}

void np_target_close(struct np_target *target)
{
	bool garbage;

	mutex_lock(&registry_lock);
	target->nr_files--;
	garbage = is_garbage(target);
	if (garbage)
		hash_del(&target->node);
	mutex_unlock(&registry_lock);

	if (garbage)
		destroy(target);
}

static void destroy_all(struct hlist_head *list)
{
	struct np_target *target;
	struct hlist_node *next;

	hlist_for_each_entry_safe(target, next, list, node) {
		destroy(target);
		cond_resched();
	}
}

/* A zombie, or an open file, keeps the counts but need not keep the counters. */
static void retire_if_ended(struct np_target *target)
{
	/* Against the lock order, but the next sweep can try again. */
	if (!mutex_trylock(&target->lock))
		return;
	if (target->set && np_set_ended(target->set))
		np_set_retire(target->set);
	mutex_unlock(&target->lock);
}

static void sweep(struct work_struct *work)
{
	struct np_target *target;
	struct hlist_node *next;
	HLIST_HEAD(garbage);
	unsigned int bucket;

	mutex_lock(&registry_lock);
	hash_for_each_safe(registry, bucket, next, target, node) {
		if (is_garbage(target)) {
			hash_del(&target->node);
			hlist_add_head(&target->node, &garbage);
		} else if (target->subject.pid) {
			retire_if_ended(target);
			queue_sweep();
		}
		cond_resched();
	}
	mutex_unlock(&registry_lock);
	destroy_all(&garbage);
}

void np_targets_exit(void)
{
	cancel_delayed_work_sync(&sweep_work);
	for (unsigned int i = 0; i < HASH_SIZE(registry); i++)
		destroy_all(&registry[i]);
}

static int replace_set(struct np_target *target, const struct np_spec *spec,
		       const struct file *file, struct np_error *why)
{
	struct np_set *old = target->set, *set;

	if (target->unlinked)
		return np_fail(why, -ESRCH, "this set has been unlinked");
	if (old && spec->exclusive)
		return np_fail(why, -EEXIST, "there is a set already");

	set = np_set_create(spec, &target->subject, file, old, why);
	if (IS_ERR(set))
		return PTR_ERR(set);
	if (target->subject.scope == NP_THREAD)
		set->page = &target->page;

	if (old) {
		np_set_stop(old);
		np_set_carry(set, old, spec->keep);
		np_set_destroy(old);
	}
	target->set = set;
	target->reason = *why;
	if (!spec->stopped)
		np_set_start(set);
	return 0;
}

int np_target_control(struct np_target *target, const struct np_spec *spec,
		      const struct file *file, struct np_error *why)
{
	int err;

	if (mutex_lock_killable(&target->lock))
		return np_fail(why, -EINTR, "interrupted");
	err = replace_set(target, spec, file, why);
	mutex_unlock(&target->lock);
	return err;
}

/* Files that are open go on reading the final counts. */
static void unlink_target(struct np_target *target)
{
	if (target->set)
		np_set_retire(target->set);
	target->unlinked = true;

	mutex_lock(&registry_lock);
	hash_del(&target->node);
	mutex_unlock(&registry_lock);
}

static int operate(struct np_target *target, enum np_op op,
		   struct np_error *why)
{
	struct np_set *set = target->set;

	if (op == NP_OP_UNLINK) {
		unlink_target(target);
		return 0;
	}
	if (!set)
		return np_fail(
			why, -ENODATA,
			"there is no set: write events to control first");

	if (op == NP_OP_STOP)
		np_set_stop(set);
	else if (np_set_ended(set))
		return np_fail(why, -ESRCH, "the set has ended");
	else if (op == NP_OP_RESUME)
		np_set_start(set);
	else if (op == NP_OP_NEXT)
		np_turns_next(set);
	else
		np_set_reset(set);
	return 0;
}

int np_target_operate(struct np_target *target, enum np_op op,
		      struct np_error *why)
{
	int err;

	if (mutex_lock_killable(&target->lock))
		return np_fail(why, -EINTR, "interrupted");
	err = operate(target, op, why);
	mutex_unlock(&target->lock);
	return err;
}
