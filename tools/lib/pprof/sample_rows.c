// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/pprof/sample_rows.h"

static void widen(struct time_range *range, const struct context *context)
{
	if (context->time_ns == TIME_UNKNOWN)
		return;
	if (context->time_ns < range->first_ns)
		range->first_ns = context->time_ns;
	if (context->time_ns > range->last_ns)
		range->last_ns = context->time_ns;
	range->exact |= context->time_ns % TIME_QUANTUM_NS ||
			context->span_ns % TIME_QUANTUM_NS;
}

static uint32_t find_group(struct sample_rows *rows, struct index *index,
			   uint32_t id)
{
	const struct context *contexts = rows->profile->contexts;
	const struct context *context = &contexts[id];
	uint32_t hash = hash_finish(context_hash(context));

	index_for_each(index, hash, slot) {
		const struct context *old =
			&contexts[rows->groups[slot->id].context];

		if (contexts_alike(old, context) &&
		    (old->time_ns == TIME_UNKNOWN) ==
			    (context->time_ns == TIME_UNKNOWN))
			return slot->id;
	}
	rows->groups[index->used] = (struct row_group){
		id, { context->time_ns, context->time_ns, context->span_ns, 0 }
	};
	index_add(index, hash, index->used);
	return index->used - 1;
}

/* Returns the group of each context. */
static uint32_t *group_contexts(struct sample_rows *rows)
{
	const struct profile *profile = rows->profile;
	uint32_t *groups = xcalloc(profile->nr_contexts, sizeof(*groups));
	struct index index = {};

	rows->groups = xcalloc(profile->nr_contexts, sizeof(*rows->groups));
	for (uint32_t i = 0; i < profile->nr_contexts; i++) {
		groups[i] = find_group(rows, &index, i);
		widen(&rows->groups[groups[i]].range, &profile->contexts[i]);
	}
	index_free(&index);
	return groups;
}

/* Samples with the same callers share their frames, unless they have none. */
static uint64_t stack_key(const struct profile *profile,
			  const struct sample *sample)
{
	uint64_t stack = sample->depth > 1 ? sample->stack :
					     *profile_frames(profile, sample);

	return stack << 32 | (uint32_t)sample->depth << 16 | sample->event;
}

/* Adds the sample @id to its row, unless it is the first. */
static bool join_row(struct sample_rows *rows, struct index *index,
		     uint32_t group, uint32_t id)
{
	const struct profile *profile = rows->profile;
	uint64_t stack = stack_key(profile, &profile->samples[id]);
	uint32_t hash = hash_finish(hash_word(group, stack));

	index_for_each(index, hash, slot) {
		const struct sort_key *key = &rows->keys[slot->id];

		if (key->major != group ||
		    stack_key(profile, &profile->samples[key->id]) != stack)
			continue;
		rows->counts[key->id] += profile->samples[id].count;
		rows->earlier[id] = rows->earlier[key->id];
		rows->earlier[key->id] = id;
		return true;
	}
	index_add(index, hash, rows->nr_keys);
	rows->earlier[id] = id;
	return false;
}

/*
 * By group, by caller or else count, and by location.  That leaves gzip about
 * one new byte a row, and lets a reader decode the labels once for many rows.
 */
static void sort_rows(struct sample_rows *rows, const uint64_t *location_ids)
{
	for (size_t i = 0; i < rows->nr_keys; i++) {
		struct sort_key *key = &rows->keys[i];
		const struct sample *sample = &rows->profile->samples[key->id];
		const uint32_t *frames = profile_frames(rows->profile, sample);

		key->minor = sample->depth > 1 ? location_ids[frames[1]] :
						 rows->counts[key->id];
		key->minor = key->minor << 32 | location_ids[frames[0]];
	}
	sort_keys(rows->keys, rows->nr_keys);
}

void sample_rows_init(struct sample_rows *rows, const struct profile *profile,
		      const uint64_t *location_ids)
{
	size_t count = profile->nr_samples;
	struct index index = {};
	uint32_t *groups;

	*rows = (struct sample_rows){
		.profile = profile,
		.keys = xcalloc(count, sizeof(*rows->keys)),
		.counts = xcalloc(count, sizeof(*rows->counts)),
		.earlier = xcalloc(count, sizeof(*rows->earlier)),
	};
	groups = group_contexts(rows);
	for (uint32_t id = 0; id < count; id++) {
		uint32_t group = groups[profile->samples[id].context];
		const struct time_range *range = &rows->groups[group].range;

		if (range->first_ns != range->last_ns &&
		    join_row(rows, &index, group, id))
			continue;
		rows->counts[id] = profile->samples[id].count;
		rows->keys[rows->nr_keys++] = (struct sort_key){ 0, group, id };
	}
	index_free(&index);
	free(groups);
	sort_rows(rows, location_ids);
}

void sample_rows_free(struct sample_rows *rows)
{
	free(rows->keys);
	free(rows->groups);
	free(rows->counts);
	free(rows->earlier);
	free(rows->moments);
}

static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns);
}

const struct moment *sample_row_moments(struct sample_rows *rows, uint32_t row,
					size_t *nr_moments)
{
	const struct profile *profile = rows->profile;
	uint64_t later_ns = TIME_UNKNOWN;
	bool sorted = true;
	size_t count = 1;

	for (uint32_t id = rows->earlier[row]; id != row;
	     id = rows->earlier[id])
		count++;
	if (count > rows->room) {
		rows->room = 2 * count;
		rows->moments = xreallocarray(rows->moments, rows->room,
					      sizeof(*rows->moments));
	}
	for (uint32_t id = row, i = count; i--;) {
		const struct sample *sample;

		id = rows->earlier[id];
		sample = &profile->samples[id];
		rows->moments[i] = (struct moment){
			profile->contexts[sample->context].time_ns,
			sample->count
		};
		sorted &= rows->moments[i].time_ns <= later_ns;
		later_ns = rows->moments[i].time_ns;
	}
	if (!sorted)
		qsort(rows->moments, count, sizeof(*rows->moments),
		      compare_moments);
	*nr_moments = count;
	return rows->moments;
}
