// SPDX-License-Identifier: GPL-2.0
#include "fleet/service.h"
#include "fleet/summary.h"
#include "lib/base/escape.h"
#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/profile/idle.h"

/* Pyroscope keeps 1,000 frames.  One stack of such names is within its burst. */
#define DEPTH_LIMIT 1000
#define NAME_LIMIT 900

struct summarizer {
	struct profile *summary;
	const struct profile *profile;
	struct pod_names pods;
	/* The summary's for each of the profile's, plus 1; or 0 until needed. */
	uint32_t *contexts, *locations;
};

/* Escaping is left to the export, and can make it four times as long. */
static char *shorten(const char *text)
{
	char *copy = xstrndup(text, NAME_LIMIT);

	if (strlen(escape(copy)) > NAME_LIMIT)
		copy[strnlen(copy, NAME_LIMIT / 4)] = '\0';
	return copy;
}

static uint32_t add_frame(struct profile *summary, const struct mapping *image,
			  const char *name)
{
	char *path = shorten(image->path), *cut = name ? shorten(name) : NULL;
	struct mapping mapping = { image->kind, path,
				   .build_id = image->build_id };
	struct location location = {
		.mapping = profile_add_mapping(summary, &mapping),
		.function = PROFILE_NONE,
	};
	struct function function = { cut, cut, .mapping = location.mapping };

	if (name)
		location.function = profile_add_function(summary, &function);
	free(path);
	free(cut);
	return profile_add_named_location(summary, &location);
}

static uint32_t frame_of(struct summarizer *state, uint32_t id)
{
	const struct profile *profile = state->profile;
	uint32_t function = profile->locations[id].function;

	if (!state->locations[id])
		state->locations[id] =
			1 +
			add_frame(state->summary, location_mapping(profile, id),
				  function == PROFILE_NONE ?
					  NULL :
					  profile->functions[function].name);
	return state->locations[id] - 1;
}

static uint32_t add_series(struct summarizer *state,
			   const struct context *context)
{
	struct profile *summary = state->summary;
	char *service = service_of(context, &state->pods);
	char *container = series_word(context->container);
	struct context series = CONTEXT_UNKNOWN;
	uint32_t id;

	series.cgroup = service;
	series.container = container;
	series.state = context->state;
	id = profile_add_context(summary, &series);
	if (id >= SUMMARY_MAX_SERIES) {
		series.cgroup = "other";
		series.container = "";
		id = profile_add_context(summary, &series);
	}
	free(service);
	free(container);
	return id;
}

static uint32_t series_of(struct summarizer *state, uint32_t id)
{
	if (!state->contexts[id])
		state->contexts[id] =
			1 + add_series(state, &state->profile->contexts[id]);
	return state->contexts[id] - 1;
}

static void add_sample(struct summarizer *state, const struct sample *sample)
{
	static const struct mapping tasks = { MAPPING_ANON, .path = "[task]" };
	const char *comm = state->profile->contexts[sample->context].comm;
	const uint32_t *stack = profile_frames(state->profile, sample);
	uint32_t frames[DEPTH_LIMIT];
	unsigned int depth;

	for (depth = 0; depth < sample->depth && depth < DEPTH_LIMIT - 1;
	     depth++)
		frames[depth] = frame_of(state, stack[depth]);
	if (*comm)
		frames[depth++] = add_frame(state->summary, &tasks, comm);
	profile_add_sample(state->summary, 0, series_of(state, sample->context),
			   frames, depth, sample->count);
}

void summarize(struct profile *summary, const struct profile *profile)
{
	struct summarizer state = {
		.summary = summary,
		.profile = profile,
		.contexts = xcalloc(profile->nr_contexts, sizeof(uint32_t)),
		.locations = xcalloc(profile->nr_locations, sizeof(uint32_t)),
	};
	struct sort_key *keys = xcalloc(profile->nr_samples, sizeof(*keys));
	size_t count = 0;

	profile_add_event(summary, profile->events);
	summary->start_ns = profile->start_ns;
	memcpy(summary->tally, profile->tally, sizeof(summary->tally));
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];

		if (!sample_is_idle(profile, sample))
			keys[count++] = (struct sort_key){
				.major = series_of(&state, sample->context),
				.id = i,
			};
	}
	sort_keys(keys, count);
	for (size_t i = 0; i < count; i++)
		add_sample(&state, &profile->samples[keys[i].id]);

	free(keys);
	free(state.contexts);
	free(state.locations);
	pod_names_free(&state.pods);
}
