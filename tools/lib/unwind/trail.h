/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's outer frames seldom change from one sample to the next.  A trail has
 * the words that its last walk read.  A walk that comes upon it, and finds those
 * words again, takes the rest of its callers from there.
 */
#ifndef NMIPROF_LIB_UNWIND_TRAIL_H
#define NMIPROF_LIB_UNWIND_TRAIL_H

#include "lib/stream/code_map.h"
#include "lib/unwind/sites.h"

#define TRAIL_BITS 4

/* One of the usual steps: the frame that it led to, and where that was saved. */
struct footprint {
	uint64_t sp, fp;
	uint64_t saved_ip; /* with any signature */
	uint64_t ip_at, fp_at; /* @fp_at is @ip_at if the fp was not saved */
	uint64_t saved_fp;
};

/* Zeroed, it is empty.  The arrays end with the outermost frame. */
struct trail {
	struct code_map *code; /* held */
	uint32_t pid, generation;
	const struct abi *abi;
	struct site outermost;
	unsigned int length;
	struct footprint steps[PROFILE_MAX_DEPTH];
	uint32_t locations[PROFILE_MAX_DEPTH];
};

/* Zeroed, it is empty.  Threads share its trails. */
struct trails {
	struct trail by_thread[1 << TRAIL_BITS];
	struct footprint fresh[PROFILE_MAX_DEPTH]; /* of the walk under way */
};

void trails_free(struct trails *trails);

static inline struct footprint *trail_end(struct trail *trail)
{
	return trail->steps + PROFILE_MAX_DEPTH;
}

void trail_reset(struct trail *trail, const struct thread *thread,
		 struct code_map *code, uint32_t generation);

/* That of the thread @tid.  It is emptied unless it is of this code and this copy. */
static inline struct trail *trail_of(struct trails *trails, uint32_t tid,
				     const struct thread *thread,
				     struct code_map *code, uint32_t generation)
{
	struct trail *trail = &trails->by_thread[tid % (1 << TRAIL_BITS)];

	if (trail->code != code || trail->pid != thread->pid ||
	    trail->generation != generation || trail->abi != thread->abi ||
	    (trail->length &&
	     trail_end(trail)[-1].sp > thread->address + thread->size))
		trail_reset(trail, thread, code, generation);
	return trail;
}

/* The first step from @step on whose words are no longer on the stack, or the end. */
static inline __attribute__((always_inline)) const struct footprint *
trail_follow(struct trail *trail, const struct footprint *step,
	     const struct thread *thread, unsigned int word_size)
{
	const uint8_t *bytes = thread->bytes;
	const uint64_t address = thread->address;

	while (step < trail_end(trail) &&
	       load_word(bytes + (step->ip_at - address), word_size) ==
		       step->saved_ip &&
	       load_word(bytes + (step->fp_at - address), word_size) ==
		       step->saved_fp)
		step++;
	return step;
}

/* Keeps the outermost @kept steps, and puts @count others inside them. */
void trail_extend(struct trail *trail, unsigned int kept,
		  const struct footprint *steps, const uint32_t *locations,
		  unsigned int count);

#endif
