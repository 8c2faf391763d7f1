// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/param.h>

#include "lib/base/util.h"
#include "lib/symbols/held_samples.h"

/* Past this, samples are written without waiting. */
#define HELD_BYTES (32 << 20)

/* The strings of its context last while the profile is held. */
struct held_sample {
	struct context context;
	struct sample sample;
	uint32_t round;
};

struct former_name {
	uint64_t until_ns;
	uint32_t location, function;
};

void held_samples_note_name(struct held_samples *held, uint32_t location,
			    uint32_t function, uint64_t until_ns)
{
	*ARRAY_APPEND(held->names, held->nr_names) =
		(struct former_name){ until_ns, location, function };
}

void held_samples_forget_names(struct held_samples *held)
{
	held->nr_names = 0;
}

static int compare_names(const void *left, const void *right)
{
	const struct former_name *a = left, *b = right;

	return COMPARE(a->location, b->location) ?:
		       COMPARE(a->until_ns, b->until_ns);
}

/* NULL if @location has kept the name that it had at @time_ns. */
static const struct former_name *name_at(const struct held_samples *held,
					 uint32_t location, uint64_t time_ns)
{
	const struct former_name key = { time_ns, location, 0 };
	size_t low = 0, high = held->nr_names;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_names(&held->names[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < held->nr_names && held->names[low].location == location ?
		       &held->names[low] :
		       NULL;
}

/* Stores the frames as they were at @time_ns.  Returns until when they were. */
static uint64_t frames_at(const struct held_samples *held,
			  struct profile *profile, const uint32_t *frames,
			  unsigned int depth, uint64_t time_ns, uint32_t *then)
{
	uint64_t until_ns = UINT64_MAX;

	for (unsigned int i = 0; i < depth; i++) {
		const struct former_name *name =
			name_at(held, frames[i], time_ns);
		struct location location = profile->locations[frames[i]];

		then[i] = frames[i];
		if (!name)
			continue;
		location.function = name->function;
		then[i] = profile_add_named_location(profile, &location);
		until_ns = MIN(until_ns, name->until_ns);
	}
	return until_ns;
}

/* Samples lie evenly over their span, so a new name within it divides them. */
static void release(const struct held_samples *held, struct profile *profile,
		    const struct held_sample *one, const uint32_t *frames)
{
	const struct sample *sample = &one->sample;
	uint32_t context = profile_add_context(profile, &one->context);
	uint64_t start_ns = profile->start_ns + one->context.time_ns;
	uint64_t time_ns = start_ns, done = 0;
	uint32_t then[PROFILE_MAX_DEPTH];

	if (!held->nr_names || one->context.time_ns == TIME_UNKNOWN) {
		profile_add_sample(profile, sample->event, context, frames,
				   sample->depth, sample->count);
		return;
	}
	while (done < sample->count) {
		uint64_t so_far = sample->count;

		time_ns = frames_at(held, profile, frames, sample->depth,
				    time_ns, then);
		if (time_ns - start_ns < one->context.span_ns)
			so_far = llround((double)sample->count *
					 (time_ns - start_ns) /
					 one->context.span_ns);
		if (so_far > done)
			profile_add_sample(profile, sample->event, context,
					   then, sample->depth, so_far - done);
		done = so_far;
	}
}

static void hold(struct held_samples *held, const struct held_sample *one,
		 const uint32_t *frames)
{
	struct held_sample *copy = ARRAY_APPEND(held->samples, held->count);

	*copy = *one;
	copy->sample.stack = held->nr_frames;
	memcpy(ARRAY_EXTEND(held->frames, held->nr_frames, one->sample.depth),
	       frames, one->sample.depth * sizeof(*frames));
}

static void take_all(struct held_samples *held, struct profile *profile,
		     uint32_t round)
{
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];

		hold(held,
		     &(struct held_sample){ profile->contexts[sample->context],
					    *sample, round },
		     profile_frames(profile, sample));
		profile->events[sample->event].samples -= sample->count;
	}
	profile_clear_samples(profile);
}

static bool is_full(const struct held_samples *held)
{
	return held->count * sizeof(*held->samples) +
		       held->nr_frames * sizeof(*held->frames) >
	       HELD_BYTES;
}

void held_samples_sift(struct held_samples *held, struct profile *profile,
		       uint32_t round,
		       bool (*is_awaited)(uint32_t location, uint32_t round,
					  void *arg),
		       void *arg)
{
	struct held_samples all;

	profile->holds -= held->count > 0;
	if (is_awaited || held->nr_names)
		take_all(held, profile, round);
	if (held->nr_names)
		qsort(held->names, held->nr_names, sizeof(*held->names),
		      compare_names);
	all = *held;
	*held = (struct held_samples){ .names = all.names,
				       .nr_names = all.nr_names };

	for (size_t i = 0; i < all.count; i++) {
		const struct held_sample *one = &all.samples[i];
		const uint32_t *frames = &all.frames[one->sample.stack];
		unsigned int left = is_awaited ? one->sample.depth : 0;

		while (left && !is_awaited(frames[left - 1], one->round, arg))
			left--;
		if (left && !is_full(held))
			hold(held, one, frames);
		else
			release(held, profile, one, frames);
	}
	profile->holds += held->count > 0;
	free(all.samples);
	free(all.frames);
}

void held_samples_free(struct held_samples *held, struct profile *profile)
{
	profile->holds -= held->count > 0;
	free(held->samples);
	free(held->frames);
	free(held->names);
	*held = (struct held_samples){};
}
