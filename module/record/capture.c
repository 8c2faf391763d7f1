// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample has beside its frames: its task, its time and its copy of a stack.
 * All but np_capture_reset() runs in NMI context, and writes to this CPU's memory
 * alone unless an address misses the cache.
 */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>

#include "compat/cgroup.h"
#include "record/capture.h"
#include "record/user_stack.h"

/* Stacks leave this part of a ring to samples that must do without theirs. */
#define RESERVED_PART 8

u64 np_capture_time(const struct np_capture *capture, u64 ago_ns)
{
	return max_t(s64, ktime_get_mono_fast_ns() - ago_ns - capture->start_ns,
		     0);
}

/*
 * In each new step of time the task is described again and the cache emptied,
 * which shows a change of cgroup and renews the pins of the files in use.
 */
static void look_at_clock(const struct np_capture *capture,
			  struct np_cpu_buffer *buffer)
{
	u32 into_step;

	buffer->time_ns = np_capture_time(capture, 0);
	if (buffer->time_ns >= buffer->step_end_ns) {
		div_u64_rem(buffer->time_ns, NP_STREAM_TIME_STEP_NS,
			    &into_step);
		buffer->step_end_ns =
			buffer->time_ns - into_step + NP_STREAM_TIME_STEP_NS;
		buffer->due = NP_RECORD_TASK | NP_RECORD_TIME;
		np_resolver_forget(buffer->resolver);
	}

	buffer->look_at = jiffies;
	if (capture->timestamps)
		buffer->due |= NP_RECORD_TIME;
	else if (!np_targets_may_change(&capture->targets))
		buffer->look_at +=
			(u32)(buffer->step_end_ns - buffer->time_ns) /
			TICK_NSEC;
}

void np_meet_task(const struct np_capture *capture,
		  struct np_cpu_buffer *buffer)
{
	struct np_task_identity *last = &buffer->last;

	if (time_after_eq(jiffies, buffer->look_at))
		look_at_clock(capture, buffer);

	/* A dead task's ancestors are out of reach, so keep the verdict. */
	if (last->pid != current->pid ||
	    last->start_time != current->start_time || pid_alive(current))
		buffer->last_is_target =
			np_is_target(&capture->targets, current);
	if (np_is_last_task(last))
		return;
	buffer->due |= NP_RECORD_TASK;
	last->pid = current->pid;
	last->start_time = current->start_time;
	last->exec_id = current->self_exec_id;
	memcpy(last->comm, current->comm, sizeof(last->comm));
}

struct pt_regs *np_entry_regs(struct task_struct *task)
{
	struct pt_regs *regs;

	if (!task->mm || task->flags & PF_KTHREAD || task->in_execve)
		return NULL;
	regs = task_pt_regs(task);
	/* The workers of io_uring and vhost never were in user mode. */
	return user_mode(regs) && instruction_pointer(regs) ? regs : NULL;
}

void np_describe_task(const struct np_capture *capture,
		      struct task_struct *task, struct mm_struct *mm,
		      struct np_task *description, struct np_pending *pending)
{
	struct np_cookies *cookies = capture->buffers.resolver.cookies;
	struct cgroup *cgroup;

	memcpy(description->comm, task->comm, sizeof(description->comm));
	description->comm[sizeof(description->comm) - 1] = '\0';
	description->exe = mm ? np_cookie_find_exe(cookies, mm) :
				NP_COOKIE_ANON;
	description->cgroup = 0;
	description->flags = task->flags & PF_KTHREAD ? 0 : NP_THREAD_USER;

	rcu_read_lock();
	np_target_numbers(&capture->targets, task, &description->numbers);
	cgroup = capture->cgroups ? np_cgroup_of(task) : NULL;
	if (cgroup)
		description->cgroup = np_cookie_find_cgroup(cookies, cgroup);
	if (description->cgroup == NP_COOKIE_UNRESOLVED &&
	    np_cgroup_tryget(cgroup))
		pending->cgroup = cgroup;
	rcu_read_unlock();
}

/* False if the task's program has no cookie yet. */
static bool add_task(const struct np_capture *capture,
		     struct np_cpu_buffer *buffer, struct np_record *record,
		     struct np_pending *pending)
{
	struct np_task *task = np_record_task(record);

	np_describe_task(capture, current,
			 current->flags & PF_KTHREAD ? NULL : current->mm, task,
			 pending);
	if (task->exe != NP_COOKIE_UNRESOLVED)
		return true;
	/* In exec the program may not be mapped yet: ask again next time. */
	buffer->due = NP_RECORD_TASK;
	return current->in_execve;
}

/* Returns the record's end.  Clears *@resolved if it needs a list of mappings. */
static void *add_stack(const struct np_capture *capture,
		       struct np_cpu_buffer *buffer, struct np_record *record,
		       struct pt_regs *regs, bool *resolved)
{
	struct np_user_stack *stack = np_record_stack(record);
	struct np_maps *maps = buffer->resolver->maps;
	long room = np_ring_room(&buffer->ring) -
		    NP_RECORD_MAX_SIZE(capture->depth) - NP_USER_STACK_OVERHEAD;
	const struct np_stack_source source = {
		.task = current,
		.mm = current->mm,
		.regs = regs,
		.limit = capture->stack_bytes,
		.room = max_t(long, room - buffer->ring.size / RESERVED_PART,
			      0),
	};
	void *end = np_user_stack_copy(stack, &source);

	if (!end)
		return stack;
	record->flags |= NP_RECORD_STACK;
	stack->header.maps_writer = maps->writer;
	stack->header.maps_serial = np_maps_recall(maps, current->mm);
	*resolved &= stack->header.maps_serial != 0;
	return end;
}

void np_complete_record(const struct np_capture *capture,
			struct np_cpu_buffer *buffer, struct np_record *record,
			struct pt_regs *user_regs, bool resolved,
			const struct np_wall_sample *sample)
{
	struct np_pending pending = { .record = record };
	void *end;

	record->flags |= buffer->due;
	buffer->due = 0;
	if (record->flags & NP_RECORD_TASK)
		resolved &= add_task(capture, buffer, record, &pending);
	if (sample) {
		record->flags |= NP_RECORD_TIME | NP_RECORD_WALL;
		*np_record_time(record) =
			np_capture_time(capture, sample->ago_ns);
		*np_record_wall(record) = sample->wall;
	} else if (record->flags & NP_RECORD_TIME) {
		*np_record_time(record) = buffer->time_ns;
	}

	if (capture->stack_bytes && record->nr_user && user_regs)
		end = add_stack(capture, buffer, record, user_regs, &resolved);
	else
		end = np_record_stack(record);
	if (resolved && !pending.cgroup)
		return np_commit_record(buffer, record, end);

	if (!resolved) {
		/* So the mappings are still there if the task exits first. */
		pending.mm = current->mm;
		mmget(pending.mm);
	}
	*(struct np_pending *)end = pending;
	record->flags |= NP_RECORD_PENDING;
	np_resolver_submit(buffer->resolver, end,
			   in_nmi() || capture->any_lock_held);
	np_commit_record(buffer, record, end + sizeof(pending));
}

void np_lose_nested(const struct np_capture *capture)
{
	if (np_is_target(&capture->targets, current)) {
		this_cpu_inc(capture->buffers.cpu->stats.received);
		this_cpu_inc(capture->buffers.cpu->stats.nested);
	}
}

void np_capture_reset(struct np_capture *capture)
{
	capture->start_ns = ktime_get_mono_fast_ns();
	for (unsigned int i = 0; i < np_nr_writers(); i++) {
		struct np_cpu_buffer *buffer =
			np_buffer_of(&capture->buffers, i);

		if (!buffer)
			continue;
		buffer->stats = (struct np_cpu_stats){};
		buffer->last.pid = -1;
		buffer->look_at = jiffies;
		buffer->step_end_ns = 0;
	}
}
