// SPDX-License-Identifier: GPL-2.0
/* Takes a sample of current.  NMI context. */
#include "record/steps.h"
#include "record/take.h"

/* A tracepoint on the way into or out of a guest is still the host's. */
static __always_inline bool is_guests(const struct np_sampled_event *event)
{
	return np_found_guest() && !np_event_is_software(&event->sampler.event);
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
	if (!user_mode(regs) && unlikely(!event->kernel || is_guests(event)))
		regs = np_user_regs_behind(buffer, regs);
	if (unlikely(!regs || (user_mode(regs) && !current->mm))) {
		buffer->stats.no_mm += weight;
		return;
	}
	if (unlikely(instruction_pointer(regs) == ULONG_MAX)) {
		buffer->stats.invalid_eip += weight;
		return;
	}
	record = np_begin_record(event, buffer, weight);
	if (unlikely(!record))
		return;

	if (user_mode(regs)) {
		resolved = np_add_user_part(capture, buffer, record, regs);
	} else {
		buffer->stats.idle += np_found_idle();
		regs = np_add_kernel_frames(buffer, record, regs,
					    capture->depth);
		resolved = np_add_user_part(capture, buffer, record, regs);
	}
	if (likely(resolved && !buffer->due && !capture->stack_bytes &&
		   !sample))
		np_commit_record(buffer, record, np_record_task(record));
	else
		np_complete_record(capture, buffer, record, regs, resolved,
				   sample);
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
	    !user_mode(regs) || !current->mm ||
	    !np_is_last_task(&buffer->last) ||
	    time_after_eq(jiffies, buffer->look_at) ||
	    np_ring_room(ring) < ring->size / 2 + NP_RING_ENTRY_SIZE ||
	    !np_space_lookup(np_resolver_space(buffer->resolver, current->mm),
			     instruction_pointer(regs), &frame))
		return false;
	record = np_ring_at(ring, ring->head);
	*record = (struct np_record){ .nr_user = 1, .counter = event->counter };
	*(struct np_frame *)record->kernel = frame;
	buffer->stats.received++;
	np_commit_record(buffer, record,
			 (void *)record->kernel + sizeof(frame));
	return true;
}

noinline void np_take_any(const struct np_sampled_event *event,
			  struct np_cpu_buffer *buffer, struct pt_regs *regs,
			  bool late)
{
	if (!np_current_is_target(event->capture, buffer))
		return;
	buffer->stats.received++;
	if (unlikely(late))
		buffer->stats.late++;
	capture_at(event, buffer, regs, NULL);
}

static __always_inline void
take_plain_or_any(const struct np_sampled_event *event,
		  struct np_cpu_buffer *buffer, struct pt_regs *regs, bool late)
{
	if (late || !take_plain(event, buffer, regs))
		np_take_any(event, buffer, regs, late);
}

static void take_sample(struct np_sampler *sampler, struct pt_regs *regs,
			bool late)
{
	np_take_with(sampler, regs, late, take_plain_or_any);
}

static bool wants_current(struct np_sampler *sampler)
{
	const struct np_capture *capture =
		container_of(sampler, struct np_sampled_event, sampler)->capture;

	return np_is_target(&capture->targets, current);
}

void np_count_missed(struct np_sampler *sampler, enum np_miss cause,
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
	.missed = np_count_missed,
	.wants_current = wants_current,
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
	record = np_begin_record(event, buffer, sample->wall.periods);
	if (!record)
		return;
	record->nr_kernel = sample->nr_kernel;
	memcpy(record->kernel, sample->kernel,
	       sample->nr_kernel * sizeof(long));
	resolved = np_add_user_part(event->capture, buffer, record, regs);
	np_complete_record(event->capture, buffer, record, regs, resolved,
			   sample);
}

/* Such a session has no NMIs, so nothing else writes to the buffer meanwhile. */
void np_capture_wall(const struct np_sampled_event *event,
		     const struct np_wall_sample *sample)
{
	struct np_cpu_buffer *buffer =
		this_cpu_ptr(event->capture->buffers.cpu);

	if (!np_current_is_target(event->capture, buffer))
		return;
	buffer->stats.received += sample->wall.periods;
	if (sample->regs)
		capture_at(event, buffer, sample->regs, sample);
	else
		capture_wait(event, buffer, sample);
}
