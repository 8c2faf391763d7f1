/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For lib/symbols/namer.c: keeps samples from the writer until they have their
 * names, and gives each the name that its address had at its time.
 */
#ifndef NMIPROF_LIB_SYMBOLS_HELD_SAMPLES_H
#define NMIPROF_LIB_SYMBOLS_HELD_SAMPLES_H

#include "lib/profile/profile.h"

struct held_sample;
struct former_name;

/* Zeroed, it is empty. */
struct held_samples {
	struct held_sample *samples;
	size_t count;

	/* private: */
	uint32_t *frames;
	size_t nr_frames;
	struct former_name *names;
	size_t nr_names;
};

/* Until @until_ns, in UTC, @location was in @function. */
void held_samples_note_name(struct held_samples *held, uint32_t location,
			    uint32_t function, uint64_t until_ns);
void held_samples_forget_names(struct held_samples *held);

/*
 * Of the profile's samples, which are of @round, and those held from earlier
 * rounds, holds the ones with an awaited frame and leaves the rest in the
 * profile.  @is_awaited is NULL if none is.
 */
void held_samples_sift(struct held_samples *held, struct profile *profile,
		       uint32_t round,
		       bool (*is_awaited)(uint32_t location, uint32_t round,
					  void *arg),
		       void *arg);

void held_samples_free(struct held_samples *held, struct profile *profile);

#endif
