// SPDX-License-Identifier: GPL-2.0
#include <sys/queue.h>

#include "lib/base/clock.h"
#include "lib/base/util.h"
#include "lib/stream/code_map.h"
#include "lib/unwind/unwinder.h"
#include "lib/unwind/walk.h"

/* The frames, and then the bytes of the stack, follow the registers. */
struct parked {
	TAILQ_ENTRY(parked) link;
	uint32_t awaited;
	int64_t since_ms;
	size_t size;
	struct partial_sample sample;
	struct context context;
	struct stack_copy copy;
	char *comm;
	uint64_t regs[];
};

TAILQ_HEAD(parked_list, parked);

struct unwinder {
	struct profile *profile;
	unsigned int max_depth;
	struct sites sites;
	struct parked_list parked; /* the oldest first */
	size_t parked_size;
	bool walking;
	struct trails trails;
};

static bool is_overdue(const struct unwinder *unwinder, uint32_t mapping,
		       int64_t now)
{
	return now - unwinder->sites.store.by_mapping[mapping].asked_ms >
	       PARKED_MS_LIMIT;
}

/* Returns the mapping that is worth waiting for, or PROFILE_NONE. */
static uint32_t walk(struct unwinder *unwinder, const struct stack_copy *copy,
		     struct partial_sample *sample)
{
	uint32_t awaited;

	unwinder->walking = true;
	awaited = walk_stack(&unwinder->sites, &unwinder->trails,
			     unwinder->profile, unwinder->max_depth, copy,
			     sample);
	unwinder->walking = false;
	if (awaited != PROFILE_NONE && is_overdue(unwinder, awaited, now_ms()))
		return PROFILE_NONE;
	return awaited;
}

static void drop(struct unwinder *unwinder, struct parked *parked)
{
	TAILQ_REMOVE(&unwinder->parked, parked, link);
	unwinder->parked_size -= parked->size;
	unwinder->profile->holds--;
	code_map_put(parked->copy.code);
	free(parked->comm);
	free(parked);
}

/* Stores the sample, unless it must wait again and @may_wait. */
static void resume(struct unwinder *unwinder, struct parked *parked,
		   bool may_wait)
{
	struct partial_sample sample = parked->sample;
	struct profile *profile = unwinder->profile;
	uint32_t frames[PROFILE_MAX_DEPTH];

	sample.frames =
		memcpy(frames, sample.frames, sample.depth * sizeof(*frames));
	parked->awaited = walk(unwinder, &parked->copy, &sample);
	if (parked->awaited != PROFILE_NONE && may_wait)
		return;
	parked->context.stack_end = sample.end;
	profile_add_sample(profile, sample.event,
			   profile_add_context(profile, &parked->context),
			   frames, sample.depth, sample.count);
	drop(unwinder, parked);
}

static void park(struct unwinder *unwinder, const struct partial_sample *sample,
		 const struct stack_copy *copy, uint32_t awaited)
{
	size_t regs_size = copy->nr_regs * sizeof(*copy->regs);
	size_t frames_size = sample->depth * sizeof(*sample->frames);
	size_t size =
		sizeof(struct parked) + regs_size + frames_size + copy->size;
	struct parked *parked = xmalloc(size);
	char *data = (char *)parked->regs;

	*parked = (struct parked){
		.awaited = awaited,
		.since_ms = now_ms(),
		.size = size +
			copy->code->nr_ranges * sizeof(struct code_range),
		.sample = *sample,
		.context = *sample->context,
		.copy = *copy,
		.comm = xstrdup(sample->context->comm),
	};
	parked->context.comm = parked->comm;
	parked->sample.context = &parked->context;
	parked->copy.regs = memcpy(data, copy->regs, regs_size);
	parked->sample.frames =
		memcpy(data + regs_size, sample->frames, frames_size);
	parked->copy.bytes =
		memcpy(data + regs_size + frames_size, copy->bytes, copy->size);
	code_map_get(copy->code);

	TAILQ_INSERT_TAIL(&unwinder->parked, parked, link);
	unwinder->parked_size += parked->size;
	unwinder->profile->holds++;
	while (unwinder->parked_size > PARKED_BYTES_LIMIT)
		resume(unwinder, TAILQ_FIRST(&unwinder->parked), false);
}

static bool unwind(struct unwinder *unwinder, struct partial_sample *sample,
		   const struct stack_copy *copy)
{
	unsigned int depth = sample->depth;
	uint32_t awaited = walk(unwinder, copy, sample);

	if (awaited == PROFILE_NONE)
		return true;
	sample->depth = depth;
	park(unwinder, sample, copy, awaited);
	return false;
}

static void take_vdso(struct unwinder *unwinder, const void *image, size_t size)
{
	table_store_add_vdso(&unwinder->sites.store, image, size);
}

void unwinder_resume(struct unwinder *unwinder)
{
	const struct table_store *store = &unwinder->sites.store;
	struct parked *parked, *next;
	int64_t now = now_ms();

	for (parked = TAILQ_FIRST(&unwinder->parked); parked; parked = next) {
		next = TAILQ_NEXT(parked, link);
		if (now - parked->since_ms > PARKED_MS_LIMIT)
			resume(unwinder, parked, false);
		else if (!store->by_mapping[parked->awaited].awaited)
			resume(unwinder, parked, true);
	}
}

void unwinder_give_tables(struct unwinder *unwinder, uint32_t mapping,
			  struct unwind_tables *tables)
{
	table_store_put(&unwinder->sites.store, mapping, tables);
	if (!unwinder->walking)
		unwinder_resume(unwinder);
}

void unwinder_retry_tables(struct unwinder *unwinder, uint32_t mapping)
{
	struct table_store *store = &unwinder->sites.store;

	if (mapping < store->nr_mappings)
		store->by_mapping[mapping].failed = false;
}

bool unwinder_has_parked(const struct unwinder *unwinder)
{
	return !TAILQ_EMPTY(&unwinder->parked);
}

void unwinder_finish(struct unwinder *unwinder)
{
	while (unwinder_has_parked(unwinder))
		resume(unwinder, TAILQ_FIRST(&unwinder->parked), false);
}

struct unwinder *unwinder_new(struct profile *profile,
			      const struct unwinder_options *options,
			      struct stream_options *decoding)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));

	unwinder->profile = profile;
	unwinder->max_depth = PROFILE_MAX_DEPTH;
	if (options->max_depth && options->max_depth < PROFILE_MAX_DEPTH)
		unwinder->max_depth = options->max_depth;
	unwinder->sites.store =
		(struct table_store){ .profile = profile,
				      .request = options->request_tables,
				      .arg = options->arg };
	sites_init(&unwinder->sites);
	TAILQ_INIT(&unwinder->parked);

	decoding->unwind = unwind;
	decoding->vdso = take_vdso;
	decoding->unwinder = unwinder;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	struct parked *parked, *next;

	for (parked = TAILQ_FIRST(&unwinder->parked); parked; parked = next) {
		next = TAILQ_NEXT(parked, link);
		drop(unwinder, parked);
	}
	trails_free(&unwinder->trails);
	sites_free(&unwinder->sites);
	free(unwinder);
}
