// SPDX-License-Identifier: GPL-2.0
#include "lib/analysis/branches.h"
#include "lib/base/alloc.h"

/* One address may be several locations, so it is they that are compared. */
static uint64_t hash_place(uint64_t hash, const struct location *location)
{
	return hash_word(hash_word(hash, location->mapping), location->offset);
}

static bool is_same_place(const struct location *a, const struct location *b)
{
	return a->mapping == b->mapping && a->offset == b->offset &&
	       a->function == b->function;
}

static struct branch *find_or_add(struct branches *branches,
				  struct index *index,
				  const struct profile *profile,
				  const uint32_t ends[2])
{
	const struct location *all = profile->locations;
	uint32_t hash = hash_finish(
		hash_place(hash_place(0, &all[ends[0]]), &all[ends[1]]));
	struct branch *branch;

	index_for_each(index, hash, slot) {
		branch = &branches->list[slot->id];
		if (is_same_place(&all[branch->from], &all[ends[0]]) &&
		    is_same_place(&all[branch->to], &all[ends[1]]))
			return branch;
	}
	index_add(index, hash, branches->count);
	branch = ARRAY_APPEND(branches->list, branches->count);
	branch->from = ends[0];
	branch->to = ends[1];
	return branch;
}

void branches_sum(struct branches *branches, const struct profile *profile)
{
	struct index index = {};

	*branches = (struct branches){};
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		const struct event *event = &profile->events[sample->event];
		struct branch *branch;

		if (sample->depth != 2 || !event_is_branches(event))
			continue;
		branch = find_or_add(branches, &index, profile,
				     profile_frames(profile, sample));
		if (!strcmp(event->name, EVENT_TAKEN)) {
			branch->taken += sample->count;
			branches->taken += sample->count;
		} else {
			branch->mispredicted += sample->count;
			branches->mispredicted += sample->count;
		}
	}
	index_free(&index);
}

void branches_drop_targets(struct profile *profile)
{
	if (profile_find_event(profile, EVENT_TAKEN) == PROFILE_NONE)
		return;
	profile->has_stacks = false;
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		struct sample *sample = &profile->samples[i];
		struct event *event = &profile->events[sample->event];

		if (event_is_branches(event)) {
			sample->depth = 1;
			event->stack_ends[STACK_UNKNOWN] = 0;
		}
		profile->has_stacks |= sample->depth > 1;
	}
}
