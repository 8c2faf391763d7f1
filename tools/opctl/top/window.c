// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/util.h"
#include "lib/profile/idle.h"
#include "opctl/top/window.h"

/* Names are kept from one interval to the next, up to a point. */
#define MAX_KEPT_LOCATIONS (1 << 18)

static uint32_t copy_location(struct profile *to, const struct profile *from,
			      uint32_t id)
{
	struct location location = from->locations[id];
	struct function function;

	location.mapping = profile_add_mapping(to, location_mapping(from, id));
	if (location.function != PROFILE_NONE) {
		function = from->functions[location.function];
		function.mapping = location.mapping;
		location.function = profile_add_function(to, &function);
	}
	return profile_add_named_location(to, &location);
}

static void copy_samples(struct profile *to, const struct profile *from,
			 bool with_idle)
{
	/* Each location's number in @to, plus one. */
	uint32_t *copies = xcalloc(from->nr_locations, sizeof(*copies));
	uint32_t stack[PROFILE_MAX_DEPTH];

	for (uint32_t i = 0; i < from->nr_samples; i++) {
		const struct sample *sample = &from->samples[i];
		const uint32_t *frames = profile_frames(from, sample);
		const struct context *context =
			&from->contexts[sample->context];

		if (!with_idle && sample_is_idle(from, sample))
			continue;
		for (unsigned int depth = 0; depth < sample->depth; depth++) {
			uint32_t *copy = &copies[frames[depth]];

			if (!*copy)
				*copy = copy_location(to, from, frames[depth]) +
					1;
			stack[depth] = *copy - 1;
		}
		profile_add_sample(to, sample->event,
				   profile_add_context(to, context), stack,
				   sample->depth, sample->count);
	}
	free(copies);
}

void window_add(struct profile *shown, const struct profile *incoming,
		bool with_idle)
{
	while (shown->nr_events < incoming->nr_events)
		profile_add_event(shown, &incoming->events[shown->nr_events]);
	for (uint32_t i = 0; i < incoming->nr_info; i++)
		profile_set_info(shown, incoming->info[i].key,
				 incoming->info[i].value);
	for (int i = 0; i < NR_TALLIES; i++)
		shown->tally[i] += incoming->tally[i];
	copy_samples(shown, incoming, with_idle);
}

void window_restart(struct profile *incoming)
{
	memset(incoming->tally, 0, sizeof(incoming->tally));
	if (incoming->nr_locations > MAX_KEPT_LOCATIONS && !incoming->holds)
		profile_forget_locations(incoming);
	else
		profile_forget_samples(incoming);
}
