// SPDX-License-Identifier: GPL-2.0
/* The life of a set. */
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "perfctr/set/attach.h"
#include "perfctr/set/counters.h"
#include "perfctr/set/cpu.h"
#include "perfctr/set/cpu_counts.h"
#include "perfctr/set/function_probe.h"
#include "perfctr/set/hooks.h"
#include "perfctr/set/lifecycle.h"
#include "perfctr/set/overflow_signal.h"
#include "perfctr/set/rows.h"
#include "perfctr/set/tracked_task.h"
#include "perfctr/set/turns.h"
#include "perfctr/set/user.h"

static int check_scope(const struct np_spec *spec, enum np_scope scope,
		       struct np_error *why)
{
	const struct np_options *options = &spec->options;

	if (options->signal && scope != NP_THREAD)
		return np_fail(
			why, -EINVAL,
			"signal= is for one thread: use /proc/<pid>/task/<tid>/perfctr");
	if (options->split == NP_BY_CPU && scope == NP_THREAD)
		return np_fail(why, -EINVAL,
			       "by=cpu is for a process or the machine");
	if (spec->cpus && scope != NP_MACHINE)
		return np_fail(why, -EINVAL, "cpus= is for the machine");
	if (scope == NP_MACHINE && (options->from_exec || options->until_exec ||
				    !options->inherit || spec->function_path))
		return np_fail(
			why, -EINVAL,
			"from=, until=, inherit= and function= are for a task, not the machine");
	return 0;
}

static int check_rights(const struct np_spec *spec, const struct np_user *user,
			struct np_error *why)
{
	if (user && spec->options.split != NP_BY_NOTHING)
		return np_fail(why, -EACCES, "by= needs CAP_PERFMON");

	for (unsigned int i = 0; i < spec->nr; i++) {
		const struct np_item *item = &spec->items[i];
		int err;

		if (item->kind != NP_HARDWARE)
			continue;
		if (user && item->event.kernel && !item->event.numbered)
			return np_fail(
				why, -EACCES,
				"counting %s in kernel mode needs CAP_PERFMON: use the suffix :u",
				item->event.name);
		err = np_event_permit(&item->event, user, why);
		if (err)
			return err;
	}
	return 0;
}

static bool needs_hooks(const struct np_set *set)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		enum np_kind kind = set->slots[i].item.kind;

		if (kind == NP_SWITCHES || kind == NP_MIGRATIONS ||
		    kind == NP_FAULTS)
			return true;
	}
	return set->subject.scope != NP_MACHINE || set->rows;
}

static struct np_set *alloc_set(const struct np_spec *spec,
				const struct np_subject *subject)
{
	struct np_set *set;

	set = kzalloc(struct_size(set, slots, spec->nr), GFP_KERNEL_ACCOUNT);
	if (!set)
		return NULL;
	set->nr = spec->nr;
	set->subject = *subject;
	set->options = spec->options;
	INIT_LIST_HEAD(&set->tasks);
	for (unsigned int i = 0; i < spec->nr; i++) {
		set->slots[i].item = spec->items[i];
		set->slots[i].set = set;
	}
	np_overflow_signal_init(set);
	return set;
}

static int alloc_storage(struct np_set *set, const char *note,
			 struct np_error *why)
{
	size_t charge = struct_size(set, slots, set->nr) +
			np_set_counts_size(set) + (note ? strlen(note) : 0);
	int err = np_user_charge(set->subject.user, charge, why);

	if (err)
		return err;
	set->charge = charge;

	set->note = kstrdup(note, GFP_KERNEL_ACCOUNT);
	if ((note && !set->note) || np_set_counts_alloc(set) ||
	    np_rows_alloc(set))
		return np_fail(why, -ENOMEM, "out of memory");
	return 0;
}

static int choose_cpus(struct np_set *set, const char *list,
		       struct np_error *why)
{
	if (!alloc_cpumask_var(&set->cpus, GFP_KERNEL))
		return np_fail(why, -ENOMEM, "out of memory");
	cpumask_copy(set->cpus, cpu_possible_mask);
	if (list && (cpulist_parse(list, set->cpus) ||
		     !cpumask_intersects(set->cpus, cpu_online_mask)))
		return np_fail(why, -EINVAL,
			       "'%s' is not a list of CPUs, with one online",
			       list);
	return 0;
}

static int set_up(struct np_set *set, const struct np_spec *spec,
		  const struct file *file, struct np_error *why)
{
	int err = alloc_storage(set, spec->note, why);

	if (err)
		return err;
	if (needs_hooks(set)) {
		err = np_hooks_get(why);
		if (err)
			return err;
		set->hooked = true;
	}
	if (set->subject.scope == NP_MACHINE)
		return choose_cpus(set, spec->cpus, why) ?:
			       np_cpus_reserve(set, why);

	err = np_function_probe_create(set, spec, file, why);
	if (!err)
		err = np_attach(set, file, why);
	if (!err)
		err = np_function_probe_open(set, why);
	return err;
}

struct np_set *np_set_create(const struct np_spec *spec,
			     const struct np_subject *subject,
			     const struct file *file, struct np_set *old,
			     struct np_error *why)
{
	struct np_set *set;
	int err;

	err = check_scope(spec, subject->scope, why);
	if (!err)
		err = check_rights(spec, subject->user, why);
	if (err)
		return ERR_PTR(err);

	set = alloc_set(spec, subject);
	if (!set)
		return ERR_PTR(np_fail(why, -ENOMEM, "out of memory"));

	/* The counters come last, as nothing may fail once @old has lent its. */
	err = set_up(set, spec, file, why);
	if (!err)
		err = np_counters_get(set, spec->source, why);
	if (!err)
		err = np_turns_plan(set, old, why);
	if (err) {
		np_set_destroy(set);
		return ERR_PTR(err);
	}
	return set;
}

void np_set_start(struct np_set *set)
{
	if (set->running && !READ_ONCE(set->suspended))
		return;

	np_set_stop(set);
	np_overflow_signal_start(set);
	np_turns_start(set);
	np_cpus_start(set);
}

void np_set_stop(struct np_set *set)
{
	if (!set->running)
		return;

	np_cpus_stop(set);
	np_turns_stop(set);
	np_overflow_signal_stop(set);
}

void np_set_reset(struct np_set *set)
{
	bool was_running = set->running;

	np_set_stop(set);
	np_set_counts_zero(set);
	np_rows_zero(set);
	set->overflowed = 0;
	atomic_long_set(&set->calls, 0);
	set->carried_tsc = 0;
	for (unsigned int i = 0; i < set->nr; i++)
		set->slots[i].carried = 0;
	if (was_running)
		np_set_start(set);
}

void np_set_carry(struct np_set *set, struct np_set *old, u32 keep)
{
	for (unsigned int i = 0; i < min(set->nr, old->nr); i++)
		if (keep & BIT(i))
			set->slots[i].carried =
				np_set_counts_total(old, i).count;
	if (keep & BIT(NMIPROF_KEEP_TSC))
		set->carried_tsc = np_set_counts_tsc(old);
}

void np_set_retire(struct np_set *set)
{
	if (set->retired)
		return;
	set->retired = true;

	/* Once stopped, the set is reached only through its tasks. */
	np_set_stop(set);
	np_function_probe_destroy(set);
	np_tracked_clear(set);
	np_cpus_unreserve(set);
	np_counters_put(set);
	if (set->hooked)
		np_hooks_put();
	if (set->task)
		put_task_struct(set->task);
	set->task = NULL;
}

void np_set_destroy(struct np_set *set)
{
	np_set_retire(set);
	np_rows_free(set);
	np_set_counts_free(set);
	np_user_uncharge(set->subject.user, set->charge);
	free_cpumask_var(set->cpus);
	kfree(set->note);
	kfree(set);
}
