// SPDX-License-Identifier: GPL-2.0
/*
 * Writes samples with random labels and times, and checks that each comes back
 * as it went in, and that the two sides of any cut in time add up.
 */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/util.h"
#include "lib/pprof/recording.h"

#define PICK(array) ((array)[random() % ARRAY_SIZE(array)])
#define LOCATIONS 5
#define QUANTA 40

/* A sum that changes if any count moves to other labels, times or frames. */
static uint64_t digest(const struct profile *profile)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		const struct context *c = &profile->contexts[sample->context];
		const uint32_t *frames = profile_frames(profile, sample);
		uint64_t mix = hash_string(sample->event, c->cgroup);

		mix = hash_word(hash_string(mix, c->container), c->state);
		mix = hash_word(hash_word(mix, c->stack_end), c->tid);
		mix = hash_word(hash_word(mix, c->time_ns), c->span_ns);
		for (unsigned int f = 0; f < sample->depth; f++)
			mix = hash_word(mix,
					profile->locations[frames[f]].offset);
		sum += sample->count * hash_finish(mix);
	}
	return sum;
}

static void add_random_sample(struct profile *profile, bool exact, bool alike)
{
	static const char *const names[] = { "", "/", "/a/b" };
	static const uint64_t counts[] = { 1, 1, 1, 2, 7, 1000, 1ULL << 36 };
	struct context context = CONTEXT_UNKNOWN;
	unsigned int depth = alike ? 1 : 1 + random() % 2;
	uint32_t frames[2];

	context.time_ns = random() % QUANTA * (uint64_t)TIME_QUANTUM_NS;
	context.span_ns = exact ? 0 : TIME_QUANTUM_NS;
	if (exact)
		context.time_ns += random() % TIME_QUANTUM_NS;
	if (!alike && random() % 2) {
		context.tid = random() % 3;
		context.cgroup = PICK(names);
		context.container = PICK(names);
		context.state = random() % NR_THREAD_STATES;
		context.stack_end = random() % STACK_SHORT_WALK;
	}
	if (context.state == STATE_BLOCKED)
		context.span_ns = random();
	for (unsigned int i = 0; i < depth; i++)
		frames[i] = profile_add_location(
			profile, 0, alike ? 0 : random() % LOCATIONS);
	profile_add_sample(profile, alike ? 0 : random() % 2,
			   profile_add_context(profile, &context), frames,
			   depth, PICK(counts));
}

static void read_back(struct profile *profile, int fd,
		      const struct recording_filter *filter)
{
	char *error;

	profile_free(profile);
	lseek(fd, 0, SEEK_SET);
	if (!recording_read(profile, fd, "copy", filter, &error))
		die("%s", error);
}

static void check(int nr_flushes, int nr_samples, bool exact, bool alike)
{
	uint64_t cut = random() % (QUANTA * 1000) * (TIME_QUANTUM_NS / 1000);
	struct stretch sides[] = { { 0, cut }, { cut, TIME_LIMIT_NS } };
	struct profile profile = {}, copy = {};
	int fd = memfd_create("copy", 0);
	struct recording_writer *writer = recording_writer_new(fd, &profile);
	uint64_t wanted = 0, sum = 0;

	profile_add_event(&profile, &(struct event){ .name = "a" });
	profile_add_event(&profile, &(struct event){ .name = "b" });
	profile_add_mapping(&profile, &(struct mapping){ .path = "/x" });
	while (nr_flushes--) {
		for (int i = 0; i < nr_samples; i++)
			add_random_sample(&profile, exact, alike);
		wanted += digest(&profile);
		assert(!recording_flush(writer));
	}
	assert(!recording_finish(writer));

	read_back(&copy, fd, &(struct recording_filter){ .timed = true });
	assert(digest(&copy) == wanted);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		read_back(&copy, fd,
			  &(struct recording_filter){ .stretch = &sides[i] });
		sum += profile_samples(&copy);
	}
	assert(sum == profile_samples(&profile));
	profile_free(&copy);
	profile_free(&profile);
	close(fd);
}

int main(void)
{
	for (int i = 0; i < 200; i++)
		check(3, i, i % 2, i % 5 == 0);
	/* One flush of several members, and one row of very many times. */
	check(1, 150000, true, false);
	check(1, 20000, true, true);
	return 0;
}
