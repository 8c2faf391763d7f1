// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "lib/analysis/aggregate.h"
#include "lib/base/util.h"
#include "lib/profile/stretch.h"

enum mode {
	MODE_USER,
	MODE_KERNEL,
	NR_MODES
};

struct row_notes {
	uint64_t last_part; /* that the row counted */
	uint64_t lost[NR_MODES]; /* its samples that lack frames of that mode */
};

struct summing {
	struct table *table;
	const struct profile *profile;
	const struct query *query;
	struct index index;
	bool cut_row;
	enum mode sought; /* where the focus and the subject are */
	/* What is being counted: a sample, or its part in one step of time. */
	struct part {
		const struct sample *sample;
		uint64_t count, time_ns, serial;
		bool lost[NR_MODES]; /* its stack lacks frames of that mode */
	} part;
	struct row_notes *notes; /* for each row */
	size_t nr_notes;
	uint64_t *context_samples;
	/* In a query by symbol alone: each function's row, plus 1. */
	uint32_t *function_rows;
};

/* Two locations with one key belong in one row. */
static uint64_t location_key(const struct profile *profile, unsigned int by,
			     uint32_t id)
{
	const struct location *location;

	if (id == ROW_CUT || by & BY_ADDRESS)
		return id;
	location = &profile->locations[id];
	if (by & BY_SYMBOL)
		return location->function == PROFILE_NONE ?
			       id :
			       1ULL << 32 | location->function;
	/* One path may be many mappings: several builds, or processes' JITs. */
	if (by & BY_IMAGE)
		return (uintptr_t)profile->mappings[location->mapping].path;
	return 0;
}

static struct context context_key(const struct profile *profile,
				  unsigned int by, uint32_t id)
{
	const struct context *context = &profile->contexts[id];

	return (struct context){
		.pid = by & BY_PID ? context->pid : 0,
		.tid = by & BY_TID ? context->tid : 0,
		.cpu = by & BY_CPU ? context->cpu : 0,
		.comm = by & BY_COMM ? context->comm : "",
		.exe = by & BY_EXE ? context->exe : "",
		.cgroup = by & BY_CGROUP ? context->cgroup : "",
		.container = by & BY_CONTAINER ? context->container : "",
		.state = by & BY_STATE ? context->state : STATE_UNKNOWN,
	};
}

static int compare_names(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a, b);
}

static int compare_contexts(const struct profile *profile, unsigned int by,
			    uint32_t left, uint32_t right)
{
	struct context a, b;

	if (left == right)
		return 0;
	a = context_key(profile, by, left);
	b = context_key(profile, by, right);
	return COMPARE(a.pid, b.pid)			       ?:
		       COMPARE(a.tid, b.tid)		       ?:
		       COMPARE(a.cpu, b.cpu)		       ?:
		       compare_names(a.comm, b.comm)	       ?:
		       compare_names(a.exe, b.exe)	       ?:
		       compare_names(a.cgroup, b.cgroup)       ?:
		       compare_names(a.container, b.container) ?:
		       COMPARE(a.state, b.state);
}

static uint32_t hash_row(const struct profile *profile, unsigned int by,
			 uint64_t place, uint32_t context)
{
	uint64_t mix = hash_word(0, place);

	if (by & ~BY_LOCATION_ANY) {
		struct context key = context_key(profile, by, context);

		mix = hash_word(mix, context_hash(&key));
		mix = hash_word(mix, (uintptr_t)key.container);
	}
	return hash_finish(mix);
}

static uint64_t caller_key(const struct profile *profile, uint32_t caller)
{
	return caller == PROFILE_NONE ?
		       caller :
		       location_key(profile, BY_SYMBOL, caller);
}

/* PROFILE_NONE if there is none, unless it is to be added. */
static uint32_t hashed_row(struct summing *summing, uint32_t location,
			   uint32_t caller, uint32_t context, bool add)
{
	const struct profile *profile = summing->profile;
	unsigned int by = summing->query->by;
	uint64_t place = location_key(profile, by, location);
	uint64_t from = caller_key(profile, caller);
	uint64_t time_ns = summing->part.time_ns;
	uint32_t hash = hash_row(profile, by, hash_word(place, from + time_ns),
				 context);
	struct table *table = summing->table;

	index_for_each(&summing->index, hash, slot) {
		const struct row *row = &table->rows[slot->id];

		if (location_key(profile, by, row->location) == place &&
		    caller_key(profile, row->caller) == from &&
		    row->time_ns == time_ns &&
		    !compare_contexts(profile, by, row->context, context))
			return slot->id;
	}
	if (!add)
		return PROFILE_NONE;
	ARRAY_APPEND(summing->notes, summing->nr_notes);
	index_add(&summing->index, hash, table->nr_rows);
	*ARRAY_APPEND(table->rows, table->nr_rows) = (struct row){
		.time_ns = time_ns,
		.location = location,
		.context = context,
		.caller = caller,
	};
	return table->nr_rows - 1;
}

static uint32_t find_row(struct summing *summing, uint32_t location,
			 uint32_t caller, uint32_t context)
{
	uint32_t function = summing->profile->locations[location].function;
	uint32_t *rows = summing->function_rows;

	if (!rows || function == PROFILE_NONE)
		return hashed_row(summing, location, caller, context, true);
	if (!rows[function])
		rows[function] =
			hashed_row(summing, location, caller, context, true) +
			1;
	return rows[function] - 1;
}

/* The main thread speaks for a process, and else the context that ran most. */
static bool tells_more(const struct summing *summing, uint32_t new,
		       uint32_t old)
{
	const struct context *a = &summing->profile->contexts[new];
	const struct context *b = &summing->profile->contexts[old];

	if ((a->pid == a->tid) != (b->pid == b->tid))
		return a->pid == a->tid;
	return summing->context_samples[new] > summing->context_samples[old];
}

static void count_in_row(struct summing *summing, uint32_t position, bool self)
{
	const struct part *part = &summing->part;
	struct row_notes *notes = &summing->notes[position];
	struct row *row = &summing->table->rows[position];

	if (notes->last_part == part->serial)
		return;
	notes->last_part = part->serial;
	row->samples += part->count;
	if (self)
		row->self += part->count;
	for (int mode = 0; part->lost[MODE_USER] && mode < NR_MODES; mode++)
		notes->lost[mode] += part->lost[mode] * part->count;
	if (tells_more(summing, part->sample->context, row->context))
		row->context = part->sample->context;
}

static void count_frame(struct summing *summing, unsigned int frame)
{
	const struct sample *sample = summing->part.sample;
	const uint32_t *frames = profile_frames(summing->profile, sample);
	const uint32_t *stand_ins = summing->query->stand_ins;
	uint32_t location = stand_ins ? stand_ins[frames[frame]] :
					frames[frame];
	bool has_caller = summing->query->by & BY_CALLER &&
			  frame + 1 < sample->depth;
	uint32_t caller = has_caller ? frames[frame + 1] : PROFILE_NONE;

	count_in_row(summing,
		     find_row(summing, location, caller, sample->context),
		     !frame);
}

static bool frame_counts(const struct query *query, const uint32_t *frames,
			 unsigned int depth, unsigned int i)
{
	switch (query->view) {
	case VIEW_CALLERS:
		return i && query->subject[frames[i - 1]];
	case VIEW_CALLEES:
		return i + 1 < depth && query->subject[frames[i + 1]];
	default:
		return true;
	}
}

static void count_part(struct summing *summing, uint64_t time_ns,
		       uint64_t count)
{
	const struct sample *sample = summing->part.sample;
	const uint32_t *frames = profile_frames(summing->profile, sample);
	const struct query *query = summing->query;
	unsigned int depth = query->view == VIEW_SELF ? 1 : sample->depth;
	bool counted = false;

	summing->part.time_ns = time_ns;
	summing->part.count = count;
	summing->part.serial++;
	for (unsigned int i = 0; i < depth; i++) {
		if (frame_counts(query, frames, depth, i)) {
			if (!query->only || query->only[frames[i]])
				count_frame(summing, i);
			counted = true;
		}
	}
	if (summing->cut_row && summing->part.lost[MODE_USER])
		count_in_row(summing,
			     hashed_row(summing, ROW_CUT, PROFILE_NONE,
					sample->context, true),
			     false);
	summing->table->samples += count;
	if (!counted)
		summing->table->rest += count;
}

static void count_by_time(struct summing *summing, uint32_t id)
{
	const struct sample *sample = summing->part.sample;
	const struct context *context =
		&summing->profile->contexts[sample->context];
	struct spread spread = { context->time_ns, context->span_ns,
				 sample->count };
	uint64_t step = summing->query->step_ns;
	uint64_t start = spread.time_ns - spread.time_ns % step;

	if (spread.time_ns == TIME_UNKNOWN) {
		count_part(summing, TIME_UNKNOWN, spread.count);
		return;
	}
	for (uint64_t left = spread.count; left; start += step) {
		struct stretch stretch = { start, start + step };
		uint64_t count = spread_within(&spread, &stretch, id).count;

		if (count)
			count_part(summing, start, count);
		left -= count;
	}
}

static enum mode mode_of(const struct profile *profile, uint32_t location)
{
	return mapping_is_kernel(location_mapping(profile, location)) ?
		       MODE_KERNEL :
		       MODE_USER;
}

static void count_sample(struct summing *summing, uint32_t id)
{
	const struct profile *profile = summing->profile;
	const struct sample *sample = &profile->samples[id];
	const uint32_t *frames = profile_frames(profile, sample);
	enum stack_end end = profile->contexts[sample->context].stack_end;
	const struct query *query = summing->query;
	unsigned int depth = sample->depth;
	struct part *part = &summing->part;

	if (sample->event != query->event)
		return;
	part->sample = sample;
	part->lost[MODE_USER] = stack_is_cut(end);
	/* A stack that got out of the kernel has all of its frames there. */
	part->lost[MODE_KERNEL] =
		stack_is_cut(end) && end != STACK_NO_USER_FRAMES &&
		mode_of(profile, frames[depth - 1]) == MODE_KERNEL;
	if (!sample_in_focus(profile, sample, query->focus) ||
	    !sample_in_focus(profile, sample, query->subject)) {
		summing->table->hidden +=
			part->lost[summing->sought] * sample->count;
		return;
	}
	if (query->by & BY_TIME)
		count_by_time(summing, id);
	else
		count_part(summing, 0, sample->count);
}

static enum mode mode_sought(const struct profile *profile,
			     const struct query *query)
{
	for (uint32_t i = 0;
	     (query->focus || query->subject) && i < profile->nr_locations; i++)
		if (((query->focus && query->focus[i]) ||
		     (query->subject && query->subject[i])) &&
		    mode_of(profile, i) == MODE_USER)
			return MODE_USER;
	return MODE_KERNEL;
}

/* A row may be in any cut stack of the same tasks and time that does not show it. */
static void count_hidden(struct summing *summing)
{
	for (size_t i = 0; i < summing->nr_notes; i++) {
		struct row *row = &summing->table->rows[i];
		enum mode mode;
		uint32_t cut;

		summing->part.time_ns = row->time_ns;
		cut = hashed_row(summing, ROW_CUT, PROFILE_NONE, row->context,
				 false);
		if (cut == PROFILE_NONE || cut == i)
			continue;
		mode = mode_of(summing->profile, row->location);
		row->hidden = summing->notes[cut].lost[mode] -
			      summing->notes[i].lost[mode];
	}
}

static int compare_locations(const struct profile *profile, unsigned int by,
			     uint32_t a, uint32_t b)
{
	const struct location *here, *there;
	int order = 0;

	if (a == ROW_CUT || b == ROW_CUT)
		return COMPARE(a, b);
	here = &profile->locations[a];
	there = &profile->locations[b];
	if (by & BY_LOCATION_ANY && here->mapping != there->mapping)
		order = strcmp(profile->mappings[here->mapping].path,
			       profile->mappings[there->mapping].path);
	if (!order && by & (BY_ADDRESS | BY_SYMBOL) &&
	    location_key(profile, by, a) != location_key(profile, by, b))
		order = COMPARE(here->offset, there->offset);
	return order;
}

static int compare_rows(const void *left, const void *right, void *arg)
{
	const struct row *a = left, *b = right;
	const struct summing *summing = arg;
	const struct profile *profile = summing->profile;
	unsigned int by = summing->query->by;

	return COMPARE(a->time_ns, b->time_ns)	       ?:
		       COMPARE(b->samples, a->samples) ?:
		       compare_locations(profile, by, a->location, b->location) ?:
		       compare_contexts(profile, by, a->context, b->context);
}

void aggregate(struct table *table, const struct profile *profile,
	       const struct query *query)
{
	struct summing summing = { .table = table,
				   .profile = profile,
				   .query = query };

	*table = (struct table){};
	summing.sought = mode_sought(profile, query);
	summing.cut_row = query->cut_row && query->view == VIEW_INCLUSIVE &&
			  query->by & BY_LOCATION_ANY && profile->nr_cuts;
	if (query->by == BY_SYMBOL)
		summing.function_rows =
			xcalloc(profile->nr_functions, sizeof(uint32_t));
	summing.context_samples =
		xcalloc(profile->nr_contexts, sizeof(*summing.context_samples));
	for (uint32_t id = 0; id < profile->nr_samples; id++)
		summing.context_samples[profile->samples[id].context] +=
			profile->samples[id].count;
	for (uint32_t id = 0; id < profile->nr_samples; id++)
		count_sample(&summing, id);
	if (summing.cut_row)
		count_hidden(&summing);
	index_free(&summing.index);
	free(summing.function_rows);
	free(summing.notes);
	free(summing.context_samples);
	if (table->rows)
		qsort_r(table->rows, table->nr_rows, sizeof(*table->rows),
			compare_rows, &summing);
}

void table_free(struct table *table)
{
	free(table->rows);
	*table = (struct table){};
}

/* Agresti and Coull's interval, which unlike Wald's is never of width 0. */
double share_margin(uint64_t part, uint64_t whole)
{
	double trials = whole + 4.0, share = (part + 2.0) / trials;

	return 100 * 1.96 * sqrt(share * (1 - share) / trials);
}
