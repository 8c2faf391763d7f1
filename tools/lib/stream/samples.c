// SPDX-License-Identifier: GPL-2.0
#include "lib/stream/samples.h"

void find_context(struct stream *stream)
{
	stream_run_date(&stream->run, stream->wall_span_ns, &stream->task);
	stream->context = profile_add_context(stream->profile, &stream->task);
}

static void set_stack_end(struct stream *stream, enum stack_end end)
{
	if (stream->task.stack_end != end)
		stream->context = PROFILE_NONE;
	stream->task.stack_end = end;
}

static bool is_scheduler(const struct profile *profile, uint32_t location)
{
	static const char *const prefixes[] = {
		"finish_task_switch", "__switch_to",	   "__schedule",
		"schedule_timeout",   "schedule_hrtime",   "schedule_preempt_",
		"schedule_rtlock",    "schedule_idle",	   "preempt_schedule",
		"io_schedule",	      "rt_mutex_schedule", "__cond_resched",
	};
	uint32_t function = profile->locations[location].function;
	const char *name;

	if (function == PROFILE_NONE ||
	    location_mapping(profile, location)->kind != MAPPING_KERNEL)
		return false;
	name = profile->functions[function].system_name;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return !strcmp(name, "schedule");
}

static bool frame_is_scheduler(struct stream *stream,
			       const struct raw_frame *frame, uint32_t location)
{
	struct wait_frame *known =
		&stream->wait_frames[frame->value %
				     ARRAY_SIZE(stream->wait_frames)];

	if (frame->mapping != PROFILE_NONE)
		return false;
	if (known->address != frame->value)
		*known = (struct wait_frame){
			frame->value, is_scheduler(stream->profile, location)
		};
	return known->is_scheduler;
}

/* Every wait ends in the scheduler; the leaf should say what it is a wait for. */
static unsigned int drop_scheduler(struct stream *stream, uint32_t *locations,
				   unsigned int depth)
{
	unsigned int dropped = 0;

	while (dropped + 1 < depth &&
	       frame_is_scheduler(stream, &stream->frames[dropped],
				  locations[dropped]))
		dropped++;
	memmove(locations, locations + dropped,
		(depth - dropped) * sizeof(*locations));
	return depth - dropped;
}

static inline unsigned int locate_trace(struct stream *stream,
					uint32_t *locations)
{
	const struct raw_frame *frames = stream->frames;
	unsigned int depth = stream->depth;

	for (unsigned int i = 0; i < depth; i++) {
		/* Where the program entered the kernel is no return address. */
		bool called = i && (frames[i].mapping == PROFILE_NONE ||
				    frames[i - 1].mapping != PROFILE_NONE);

		locations[i] = locate_frame(stream, frames[i].mapping,
					    frames[i].value - called);
	}
	stream->depth = 0;
	if (stream->task.state > STATE_RUNNING)
		return drop_scheduler(stream, locations, depth);
	return depth;
}

static enum stack_end end_without_copy(const struct stream *stream)
{
	/* The module walked the frame pointers itself. */
	if (stream->frames[stream->depth - 1].mapping != PROFILE_NONE)
		return STACK_UNKNOWN;
	/* A wait has no frame but callers. */
	if (stream->run.depth &&
	    stream->depth + (stream->task.state > STATE_RUNNING) >
		    stream->run.depth)
		return STACK_TOO_DEEP;
	return *stream->task.exe || stream->is_user_thread ?
		       STACK_NO_USER_FRAMES :
		       STACK_WHOLE;
}

static void add_branches(struct stream *stream, uint32_t *locations)
{
	unsigned int depth = locate_trace(stream, locations);

	set_stack_end(stream, STACK_UNKNOWN);
	for (unsigned int i = 0; i + 1 < depth; i += 2)
		add_sample(stream, locations + i, 2);
}

void add_trace(struct stream *stream)
{
	uint32_t locations[ARRAY_SIZE(stream->frames)];

	if (!stream->depth)
		return;
	if (stream->run.branch_events >> stream->event & 1)
		return add_branches(stream, locations);
	if (stream->run.copies_stacks)
		set_stack_end(stream, end_without_copy(stream));
	add_sample(stream, locations, locate_trace(stream, locations));
}

void add_trace_with_copy(struct stream *stream, const struct stack_copy *copy)
{
	const struct stream_options *options = &stream->options;
	uint32_t locations[PROFILE_MAX_DEPTH];
	struct partial_sample sample = {
		.context = &stream->task,
		.event = stream->event,
		.count = stream->weight,
		.frames = locations,
		.end = STACK_NO_TABLES,
	};

	sample.depth = locate_trace(stream, locations);
	stream_run_date(&stream->run, stream->wall_span_ns, &stream->task);
	if (options->unwind &&
	    !options->unwind(options->unwinder, &sample, copy))
		return;
	set_stack_end(stream, sample.end);
	add_sample(stream, locations, sample.depth);
}
