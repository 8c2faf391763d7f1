// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "arch/unwind.h"
#include "compat/cgroup.h"
#include "record/sleeper.h"
#include "record/user_stack.h"

bool np_sleepers_have_room(const struct np_capture *capture)
{
	const struct np_buffers *buffers = &capture->buffers;

	return np_ring_room(&buffers->sleepers.ring) >= buffers->slack;
}

void np_sleeper_begin(struct np_sleeper *sleeper,
		      const struct np_sampled_event *event,
		      struct task_struct *task)
{
	struct np_ring *ring = &event->capture->buffers.sleepers.ring;
	struct np_record *record = np_ring_at(ring, ring->head);
	struct pt_regs *regs = np_entry_regs(task);

	*sleeper = (struct np_sleeper){ event, get_task_struct(task),
					.has_regs = regs,
					.pending.record = record };
	if (regs)
		sleeper->regs = *regs;
	*record = (struct np_record){
		.counter = event->counter,
		.flags = NP_RECORD_TASK | NP_RECORD_TIME | NP_RECORD_WALL |
			 NP_RECORD_PENDING,
	};
	if (event->kernel)
		record->nr_kernel = np_unwind_task(task, record->kernel,
						   event->capture->depth);
}

void np_sleeper_copy(struct np_sleeper *sleeper)
{
	const struct np_capture *capture = sleeper->event->capture;
	struct np_record *record = sleeper->pending.record;
	const struct np_stack_source source = {
		.task = sleeper->task,
		.mm = get_task_mm(sleeper->task),
		.regs = &sleeper->regs,
		.limit = capture->stack_bytes,
		.room = capture->stack_bytes,
	};

	sleeper->pending.mm = source.mm;
	if (source.mm && sleeper->has_regs) {
		record->nr_user = 1;
		*np_record_user(record) =
			(struct np_frame){ instruction_pointer(source.regs),
					   NP_COOKIE_UNRESOLVED };
	}
	np_describe_task(capture, source.task, source.mm,
			 np_record_task(record), &sleeper->pending);

	if (record->nr_user && source.limit)
		sleeper->end =
			np_user_stack_copy(np_record_stack(record), &source);
	if (sleeper->end)
		record->flags |= NP_RECORD_STACK;
	else
		sleeper->end = np_record_stack(record);
}

void np_sleeper_discard(struct np_sleeper *sleeper)
{
	if (sleeper->pending.mm)
		mmput_async(sleeper->pending.mm);
	if (sleeper->pending.cgroup)
		np_cgroup_put(sleeper->pending.cgroup);
	put_task_struct(sleeper->task);
}

void np_sleeper_commit(struct np_sleeper *sleeper,
		       const struct np_wall_sample *sample)
{
	struct np_capture *capture = sleeper->event->capture;
	struct np_cpu_buffer *buffer = &capture->buffers.sleepers;
	struct np_record *record = sleeper->pending.record;
	struct np_pending *pending = sleeper->end;

	buffer->stats.received += sample->wall.periods;
	if (!record->nr_kernel && !record->nr_user) {
		buffer->stats.no_mm += sample->wall.periods;
		return np_sleeper_discard(sleeper);
	}
	*np_record_time(record) = np_capture_time(capture, sample->ago_ns);
	*np_record_wall(record) = sample->wall;
	*pending = sleeper->pending;
	np_late_resolver_submit(&capture->buffers.resolver, pending);
	np_commit_record(buffer, record, pending + 1);
	put_task_struct(sleeper->task);
}
