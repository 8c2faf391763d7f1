// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "lib/analysis/precise.h"

static bool is_precise(const struct event *event)
{
	const char *modes = strrchr(event->name, ':');

	return modes && strchr(modes, 'p') &&
	       !modes[1 + strspn(modes + 1, "ukp")];
}

static bool in_one_function(const struct profile *profile, uint32_t a,
			    uint32_t b)
{
	uint32_t function = profile->locations[a].function;

	return a == b || (function != PROFILE_NONE &&
			  function == profile->locations[b].function);
}

static void mark_skidded(struct profile *profile, struct sample *sample)
{
	struct context context = profile->contexts[sample->context];
	uint64_t *whole =
		&profile->events[sample->event].stack_ends[STACK_WHOLE];

	if (context.stack_end != STACK_WHOLE)
		return;
	*whole -= MIN(*whole, sample->count);
	context.stack_end = STACK_SKIDDED;
	sample->context = profile_add_context(profile, &context);
	profile_count_context(profile, sample->event, &context,
			      *profile_frames(profile, sample), 1,
			      sample->count);
}

static void join(struct profile *profile, struct sample *sample)
{
	const uint32_t *frames = profile_frames(profile, sample);
	uint32_t joined[PROFILE_MAX_DEPTH];
	unsigned int own = 1;

	while (own < sample->depth &&
	       !in_one_function(profile, frames[0], frames[own]))
		own++;
	if (own == sample->depth) {
		sample->depth = 1;
		mark_skidded(profile, sample);
		return;
	}
	memcpy(joined, frames + own, (sample->depth - own) * sizeof(*frames));
	joined[0] = frames[0];
	profile_replace_stack(profile, sample, joined, sample->depth - own);
}

void join_precise_stacks(struct profile *profile)
{
	if (!profile_info(profile, INFO_PRECISE))
		return;
	for (uint32_t event = 0; event < profile->nr_events; event++) {
		if (!is_precise(&profile->events[event]))
			continue;
		for (uint32_t i = 0; i < profile->nr_samples; i++)
			if (profile->samples[i].event == event &&
			    profile->samples[i].depth > 1)
				join(profile, &profile->samples[i]);
	}
}
