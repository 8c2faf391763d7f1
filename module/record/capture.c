// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a sample.  All but np_capture_reset() runs in NMI context, and writes to
 * this CPU's memory alone unless an address misses the cache.
 */
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>

#include "arch/unwind.h"
#include "compat/cgroup.h"
#include "record/capture.h"
#include "record/detail.h"
#include "record/user_stack.h"
#include "user_regs.h"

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

static __always_inline u64 comm_word(const struct task_struct *task, int index)
{
	u64 word;

	memcpy(&word, task->comm + index * sizeof(word), sizeof(word));
	return word;
}

static __always_inline bool is_last_task(const struct np_task_identity *last)
{
	const struct task_struct *task = current;

	static_assert(sizeof(last->comm) == sizeof(task->comm));
	return last->pid == task->pid && last->start_time == task->start_time &&
	       last->exec_id == task->self_exec_id &&
	       last->comm[0] == comm_word(task, 0) &&
	       last->comm[1] == comm_word(task, 1);
}

static noinline void meet_task(const struct np_capture *capture,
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
	if (is_last_task(last))
		return;
	buffer->due |= NP_RECORD_TASK;
	last->pid = current->pid;
	last->start_time = current->start_time;
	last->exec_id = current->self_exec_id;
	memcpy(last->comm, current->comm, sizeof(last->comm));
}

static __always_inline bool current_is_target(const struct np_capture *capture,
					      struct np_cpu_buffer *buffer)
{
	if (!is_last_task(&buffer->last) ||
	    time_after_eq(jiffies, buffer->look_at))
		meet_task(capture, buffer);
	return buffer->last_is_target;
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

static struct pt_regs *regs_behind(struct np_cpu_buffer *buffer,
				   struct pt_regs *interrupted)
{
	struct pt_regs *regs = np_entry_regs(current);

	return regs ? np_regs_behind(interrupted, regs, &buffer->user_regs) :
		      NULL;
}

/* Adds @regs' own frame and up to @callers more.  False on a cache miss. */
static __always_inline bool add_user_frames(struct np_cpu_buffer *buffer,
					    struct np_record *record,
					    struct pt_regs *regs,
					    unsigned int callers)
{
	const struct np_space *space =
		np_resolver_space(buffer->resolver, current->mm);
	struct np_frame *frames = np_record_user(record);
	bool resolved =
		np_space_lookup(space, instruction_pointer(regs), frames);
	unsigned int i;

	if (callers)
		callers = np_unwind_user(regs, buffer->callers, callers);
	for (i = 0; i < callers; i++)
		resolved &= np_space_lookup(space, buffer->callers[i],
					    &frames[i + 1]);
	record->nr_user = callers + 1;
	return resolved;
}

/* Goes on from the kernel's frames, unless there is no room or no @regs. */
static __always_inline bool add_user_part(const struct np_capture *capture,
					  struct np_cpu_buffer *buffer,
					  struct np_record *record,
					  struct pt_regs *regs)
{
	unsigned int depth = capture->depth;
	bool resolved = true;

	if (regs && record->nr_kernel <= depth)
		resolved = add_user_frames(
			buffer, record, regs,
			capture->stack_bytes ? 0 : depth - record->nr_kernel);
	if (depth && record->nr_kernel + record->nr_user > depth)
		buffer->stats.backtrace_aborted++;
	return resolved;
}

/* Returns the user registers, if the stack is to go on from there. */
static __always_inline struct pt_regs *
add_kernel_frames(struct np_cpu_buffer *buffer, struct np_record *record,
		  struct pt_regs *regs, unsigned int depth)
{
	record->nr_kernel = 1;
	record->kernel[0] = instruction_pointer(regs);
	if (!depth)
		return NULL;
	record->nr_kernel += np_unwind_kernel(regs, &record->kernel[1], depth);
	return regs_behind(buffer, regs);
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

static __always_inline void commit(struct np_cpu_buffer *buffer,
				   struct np_record *record, void *end)
{
	size_t size = end - (void *)record;

	record->units = size / NP_RECORD_UNIT;
	np_ring_commit(&buffer->ring, size);
}

/* For a record that has more than its frames, or is not @resolved. */
static noinline void complete_record(const struct np_capture *capture,
				     struct np_cpu_buffer *buffer,
				     struct np_record *record,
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
		return commit(buffer, record, end);

	if (!resolved) {
		/* So the mappings are still there if the task exits first. */
		pending.mm = current->mm;
		mmget(pending.mm);
	}
	*(struct np_pending *)end = pending;
	record->flags |= NP_RECORD_PENDING;
	np_resolver_submit(buffer->resolver, end,
			   in_nmi() || capture->any_lock_held);
	commit(buffer, record, end + sizeof(pending));
}

static __always_inline struct np_record *
begin_record(const struct np_sampled_event *event, struct np_cpu_buffer *buffer,
	     unsigned int weight)
{
	const struct np_capture *capture = event->capture;
	unsigned long room = np_ring_room(&buffer->ring);
	struct np_record *record;

	if (unlikely(room < buffer->ring.size / 2 + NP_RING_ENTRY_SIZE)) {
		if (!READ_ONCE(buffer->kicked)) {
			WRITE_ONCE(buffer->kicked, true);
			irq_work_queue(&buffer->kick);
		}
		if (room < NP_RECORD_MAX_SIZE(capture->depth) +
				   (capture->stack_bytes ?
					    NP_USER_STACK_OVERHEAD :
					    0)) {
			buffer->stats.lost_overflow += weight;
			return NULL;
		}
	}
	record = np_ring_at(&buffer->ring, buffer->ring.head);
	*record = (struct np_record){ .counter = event->counter };
	return record;
}

/* @sample is NULL for any event but the wall clock. */
static __always_inline void capture_at(const struct np_sampled_event *event,
				       struct np_cpu_buffer *buffer,
				       struct pt_regs *regs,
				       const struct np_wall_sample *sample)
{
	const unsigned int weight = sample ? sample->wall.periods : 1;
	const struct np_capture *capture = event->capture;
	struct np_record *record;
	bool resolved;

	/* A user-mode event may skid into the kernel, and a guest's time is not its. */
	if (!user_mode(regs) && unlikely(!event->kernel || np_found_guest()))
		regs = regs_behind(buffer, regs);
	if (unlikely(!regs || (user_mode(regs) && !current->mm))) {
		buffer->stats.no_mm += weight;
		return;
	}
	if (unlikely(instruction_pointer(regs) == ULONG_MAX)) {
		buffer->stats.invalid_eip += weight;
		return;
	}
	record = begin_record(event, buffer, weight);
	if (unlikely(!record))
		return;

	if (user_mode(regs)) {
		resolved = add_user_part(capture, buffer, record, regs);
	} else {
		buffer->stats.idle += np_found_idle();
		regs = add_kernel_frames(buffer, record, regs, capture->depth);
		resolved = add_user_part(capture, buffer, record, regs);
	}
	if (likely(resolved && !buffer->due && !capture->stack_bytes &&
		   !sample))
		commit(buffer, record, np_record_task(record));
	else
		complete_record(capture, buffer, record, regs, resolved,
				sample);
}

static noinline void lose_nested(const struct np_capture *capture)
{
	if (np_is_target(&capture->targets, current)) {
		this_cpu_inc(capture->buffers.cpu->stats.received);
		this_cpu_inc(capture->buffers.cpu->stats.nested);
	}
}

static __always_inline bool begin_writing(const struct np_capture *capture,
					  struct np_cpu_buffer *buffer)
{
	if (unlikely(READ_ONCE(buffer->writing))) {
		lose_nested(capture);
		return false;
	}
	WRITE_ONCE(buffer->writing, true);
	barrier(); /* An NMI from here on leaves the buffer alone. */
	return true;
}

static __always_inline void end_writing(struct np_cpu_buffer *buffer)
{
	barrier(); /* Pairs with begin_writing(). */
	WRITE_ONCE(buffer->writing, false);
}

/* The commonest sample: no stack, and a task and a mapping that are known. */
static __always_inline bool take_plain(const struct np_sampled_event *event,
				       struct np_cpu_buffer *buffer,
				       struct pt_regs *regs)
{
	struct np_ring *ring = &buffer->ring;
	struct np_record *record;
	struct np_frame frame;

	if (event->capture->depth || buffer->due || !buffer->last_is_target ||
	    !user_mode(regs) || !current->mm || !is_last_task(&buffer->last) ||
	    time_after_eq(jiffies, buffer->look_at) ||
	    np_ring_room(ring) < ring->size / 2 + NP_RING_ENTRY_SIZE ||
	    !np_space_lookup(np_resolver_space(buffer->resolver, current->mm),
			     instruction_pointer(regs), &frame))
		return false;
	record = np_ring_at(ring, ring->head);
	*record = (struct np_record){ .nr_user = 1, .counter = event->counter };
	*(struct np_frame *)record->kernel = frame;
	buffer->stats.received++;
	commit(buffer, record, (void *)record->kernel + sizeof(frame));
	return true;
}

static noinline void take_any(const struct np_sampled_event *event,
			      struct np_cpu_buffer *buffer,
			      struct pt_regs *regs, bool late)
{
	if (!current_is_target(event->capture, buffer))
		return;
	buffer->stats.received++;
	if (unlikely(late))
		buffer->stats.late++;
	capture_at(event, buffer, regs, NULL);
}

static void take_sample(struct np_sampler *sampler, struct pt_regs *regs,
			bool late)
{
	const struct np_sampled_event *event =
		container_of(sampler, struct np_sampled_event, sampler);
	struct np_cpu_buffer *buffer =
		this_cpu_ptr(event->capture->buffers.cpu);

	if (!begin_writing(event->capture, buffer))
		return;
	if (late || !take_plain(event, buffer, regs))
		take_any(event, buffer, regs, late);
	end_writing(buffer);
}

static bool wants_current(struct np_sampler *sampler)
{
	const struct np_capture *capture =
		container_of(sampler, struct np_sampled_event, sampler)->capture;

	return np_is_target(&capture->targets, current);
}

static void count_missed(struct np_sampler *sampler, enum np_miss cause,
			 unsigned int count)
{
	const struct np_capture *capture =
		container_of(sampler, struct np_sampled_event, sampler)->capture;

	if (!wants_current(sampler))
		return;
	if (cause == NP_MISS_THROTTLED)
		this_cpu_add(capture->buffers.cpu->stats.throttled, count);
	else
		this_cpu_add(capture->buffers.cpu->stats.overrun, count);
}

const struct np_sampler_ops np_capture_ops = {
	.sample = take_sample,
	.missed = count_missed,
	.wants_current = wants_current,
};

/*
 * @exact is good only for its address and its mode: the rest may be the kernel's
 * registers.  So the stack is that of @regs, the interrupt's, or else there is none.
 */
static void capture_precise(const struct np_sampled_event *event,
			    struct np_cpu_buffer *buffer, struct pt_regs *exact,
			    struct pt_regs *regs)
{
	const struct np_capture *capture = event->capture;
	struct np_record *record;
	bool resolved;

	if (user_mode(exact) && !current->mm) {
		buffer->stats.no_mm++;
		return;
	}
	record = begin_record(event, buffer, 1);
	if (!record)
		return;

	buffer->stats.idle += !user_mode(exact) && np_found_idle();
	if (!capture->depth)
		regs = NULL;
	else if (!user_mode(regs) && user_mode(exact))
		regs = regs_behind(buffer, regs);
	else if (!user_mode(regs))
		regs = add_kernel_frames(buffer, record, regs, capture->depth);
	resolved = add_user_part(capture, buffer, record, regs);
	resolved &= np_prepend_frame(buffer, record, exact);
	complete_record(capture, buffer, record, regs, resolved, NULL);
}

static void capture_branches(const struct np_sampled_event *event,
			     struct np_cpu_buffer *buffer,
			     enum np_branch_list list, bool kernel)
{
	const struct np_capture *capture = event->capture;
	unsigned int nr = np_list_branches(np_sampler_detail(&event->sampler),
					   list, kernel, buffer->callers);
	struct np_record *record;
	bool resolved = true;

	if (!nr || np_ring_room(&buffer->ring) < NP_RECORD_MAX_SIZE(nr))
		return;
	record = np_ring_at(&buffer->ring, buffer->ring.head);
	*record = (struct np_record){
		.counter = capture->branch_counter + list,
		.flags = NP_RECORD_BRANCHES,
	};
	if (kernel) {
		record->nr_kernel = nr;
		memcpy(record->kernel, buffer->callers, nr * sizeof(long));
	} else {
		const struct np_space *space =
			np_resolver_space(buffer->resolver, current->mm);

		record->nr_user = nr;
		for (unsigned int i = 0; i < nr; i++)
			resolved &= np_space_lookup(space, buffer->callers[i],
						    &np_record_user(record)[i]);
	}
	complete_record(capture, buffer, record, NULL, resolved, NULL);
}

static void take_detail(const struct np_sampled_event *event,
			struct np_cpu_buffer *buffer, struct pt_regs *regs)
{
	const struct np_detail *detail = np_sampler_detail(&event->sampler);
	unsigned long head = buffer->ring.head;

	if (!detail->exact || (!event->kernel && !user_mode(detail->exact))) {
		take_any(event, buffer, regs, false);
	} else if (current_is_target(event->capture, buffer)) {
		buffer->stats.received++;
		capture_precise(event, buffer, detail->exact, regs);
	}
	if (buffer->ring.head == head || np_found_guest())
		return;
	for (unsigned int list = 0; list < NP_NR_BRANCH_LISTS; list++) {
		if (event->kernel)
			capture_branches(event, buffer, list, true);
		if (event->sampler.event.user && np_entry_regs(current))
			capture_branches(event, buffer, list, false);
	}
}

static void take_detailed_sample(struct np_sampler *sampler,
				 struct pt_regs *regs, bool late)
{
	const struct np_sampled_event *event =
		container_of(sampler, struct np_sampled_event, sampler);
	struct np_cpu_buffer *buffer =
		this_cpu_ptr(event->capture->buffers.cpu);

	if (!begin_writing(event->capture, buffer))
		return;
	take_detail(event, buffer, regs);
	end_writing(buffer);
}

const struct np_sampler_ops np_capture_detail_ops = {
	.sample = take_detailed_sample,
	.missed = count_missed,
};

static void capture_wait(const struct np_sampled_event *event,
			 struct np_cpu_buffer *buffer,
			 const struct np_wall_sample *sample)
{
	struct pt_regs *regs = np_entry_regs(current);
	struct np_record *record;
	bool resolved;

	if (!regs && !sample->nr_kernel) {
		buffer->stats.no_mm += sample->wall.periods;
		return;
	}
	record = begin_record(event, buffer, sample->wall.periods);
	if (!record)
		return;
	record->nr_kernel = sample->nr_kernel;
	memcpy(record->kernel, sample->kernel,
	       sample->nr_kernel * sizeof(long));
	resolved = add_user_part(event->capture, buffer, record, regs);
	complete_record(event->capture, buffer, record, regs, resolved, sample);
}

/* Such a session has no NMIs, so nothing else writes to the buffer meanwhile. */
void np_capture_wall(const struct np_sampled_event *event,
		     const struct np_wall_sample *sample)
{
	struct np_cpu_buffer *buffer =
		this_cpu_ptr(event->capture->buffers.cpu);

	if (!current_is_target(event->capture, buffer))
		return;
	buffer->stats.received += sample->wall.periods;
	if (sample->regs)
		capture_at(event, buffer, sample->regs, sample);
	else
		capture_wait(event, buffer, sample);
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
