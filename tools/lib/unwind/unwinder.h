/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the user callers in the copies of stacks that a stream holds; see
 * Documentation/stacks.rst.  It opens no file: it asks for an image's tables when
 * a stack first comes to it, and parks such samples until they are given.
 */
#ifndef NMIPROF_LIB_UNWIND_UNWINDER_H
#define NMIPROF_LIB_UNWIND_UNWINDER_H

#include "lib/unwind/tables.h"

/* Past either, the oldest samples are stored with the frames that they have. */
#define PARKED_BYTES_LIMIT (32 << 20)
#define PARKED_MS_LIMIT 10000

struct unwinder_options {
	unsigned int max_depth; /* frames in a sample; 0 for PROFILE_MAX_DEPTH */
	/* To be answered by one call of unwinder_give_tables(), now or later. */
	void (*request_tables)(uint32_t mapping, uint32_t pid, void *arg);
	void *arg;
};

/* Sets the members of @decoding by which one stream calls it. */
struct unwinder *unwinder_new(struct profile *profile,
			      const struct unwinder_options *options,
			      struct stream_options *decoding);

/* Parked samples are dropped. */
void unwinder_free(struct unwinder *unwinder);

/* Takes @tables over, which is NULL if they could not be read. */
void unwinder_give_tables(struct unwinder *unwinder, uint32_t mapping,
			  struct unwind_tables *tables);

/* If they could not be read, they are asked for again when next needed. */
void unwinder_retry_tables(struct unwinder *unwinder, uint32_t mapping);

bool unwinder_has_parked(const struct unwinder *unwinder);

/* Stores the samples that need or may wait no longer.  Call it once a second. */
void unwinder_resume(struct unwinder *unwinder);

/* Stores them all.  Call it before the stream is freed. */
void unwinder_finish(struct unwinder *unwinder);

#endif
