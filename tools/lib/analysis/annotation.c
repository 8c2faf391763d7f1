// SPDX-License-Identifier: GPL-2.0
#include "lib/analysis/annotation.h"
#include "lib/base/util.h"

static int compare_offsets(const void *left, const void *right)
{
	const struct offset_sum *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

static void add_samples(const struct annotation *annotation, uint64_t *sum,
			const uint64_t *samples)
{
	for (uint32_t event = 0; event < annotation->nr_events; event++)
		sum[event] += samples[event];
}

/* Where in @function the sample counts, or PROFILE_NONE. */
static uint32_t place_in(const struct profile *profile,
			 const struct sample *sample, uint32_t function)
{
	const uint32_t *frames = profile_frames(profile, sample);
	bool with_callees = event_is_wall(&profile->events[sample->event]);

	for (unsigned int i = 0; i < (with_callees ? sample->depth : 1); i++)
		if (profile->locations[frames[i]].function == function)
			return frames[i];
	return PROFILE_NONE;
}

void annotation_init(struct annotation *annotation,
		     const struct profile *profile, uint32_t function)
{
	uint64_t **by_location =
		xcalloc(profile->nr_locations, sizeof(*by_location));

	*annotation = (struct annotation){ .nr_events = profile->nr_events };
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		uint32_t id = place_in(profile, sample, function);

		if (id == PROFILE_NONE)
			continue;
		if (!by_location[id]) {
			by_location[id] =
				xcalloc(profile->nr_events, sizeof(uint64_t));
			*ARRAY_APPEND(
				annotation->offsets,
				annotation->nr_offsets) = (struct offset_sum){
				profile->locations[id].offset, by_location[id]
			};
		}
		by_location[id][sample->event] += sample->count;
		annotation->samples[sample->event] += sample->count;
	}
	free(by_location);
	if (annotation->nr_offsets)
		qsort(annotation->offsets, annotation->nr_offsets,
		      sizeof(*annotation->offsets), compare_offsets);
}

void annotation_free(struct annotation *annotation)
{
	for (size_t i = 0; i < annotation->nr_offsets; i++)
		free(annotation->offsets[i].samples);
	for (size_t i = 0; i < annotation->nr_lines; i++) {
		free(annotation->lines[i].samples);
		free(annotation->lines[i].self);
	}
	free(annotation->offsets);
	free(annotation->lines);
}

void annotation_align(struct annotation *annotation,
		      const struct disassembly *code)
{
	struct offset_sum *sums = annotation->offsets;
	size_t kept = 0;

	for (size_t i = 0; i < annotation->nr_offsets; i++) {
		const struct instruction *instruction =
			disassembly_at(code, sums[i].offset);

		if (instruction)
			sums[i].offset = instruction->offset;
		if (kept && sums[kept - 1].offset == sums[i].offset) {
			add_samples(annotation, sums[kept - 1].samples,
				    sums[i].samples);
			free(sums[i].samples);
		} else {
			sums[kept++] = sums[i];
		}
	}
	annotation->nr_offsets = kept;
}

const struct offset_sum *annotation_offset(const struct annotation *annotation,
					   uint64_t offset)
{
	const struct offset_sum key = { .offset = offset };

	if (!annotation->nr_offsets)
		return NULL;
	return bsearch(&key, annotation->offsets, annotation->nr_offsets,
		       sizeof(key), compare_offsets);
}

struct line_sum *annotation_line(const struct annotation *annotation,
				 const struct source_place *place, bool inlined)
{
	for (size_t i = 0; i < annotation->nr_lines; i++) {
		struct line_sum *sum = &annotation->lines[i];

		if (same_place(&sum->place, place) && sum->inlined == inlined)
			return sum;
	}
	return NULL;
}

static struct line_sum *find_or_add_line(struct annotation *annotation,
					 const struct source_place *place,
					 bool inlined)
{
	struct line_sum *sum = annotation_line(annotation, place, inlined);

	if (sum)
		return sum;
	sum = ARRAY_APPEND(annotation->lines, annotation->nr_lines);
	sum->place = *place;
	sum->inlined = inlined;
	sum->samples = xcalloc(annotation->nr_events, sizeof(*sum->samples));
	sum->self = xcalloc(annotation->nr_events, sizeof(*sum->self));
	return sum;
}

/* A function that is inlined into itself must not count a sample twice. */
static bool is_repeat(const struct source_place *places, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (same_place(&places[i], &places[index]))
			return true;
	return false;
}

void annotation_sum_lines(struct annotation *annotation, struct lines *lines)
{
	struct source_place places[LINES_MAX_FRAMES];

	for (size_t i = 0; i < annotation->nr_offsets; i++) {
		const struct offset_sum *hit = &annotation->offsets[i];
		size_t depth = lines_at(lines, hit->offset, places);

		for (size_t frame = 0; frame < depth; frame++) {
			bool inlined = frame + 1 < depth;
			struct line_sum *sum;

			if (inlined && is_repeat(places, frame))
				continue;
			sum = find_or_add_line(annotation, &places[frame],
					       inlined);
			add_samples(annotation, sum->samples, hit->samples);
			if (!frame)
				add_samples(annotation, sum->self,
					    hit->samples);
		}
	}
}
