// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/sort.h"
#include "lib/base/util.h"
#include "lib/symbols/held_samples.h"
#include "lib/symbols/jit_advice.h"
#include "lib/symbols/name_jobs.h"
#include "lib/symbols/namer.h"

/* Samples wait no longer for one job.  A name that comes later still counts. */
#define HOLD_MS 4000
/* After a job has crashed or run out of time. */
#define RETRY_MS 30000
/* The module lets go of a file 1.5 s after its last sample. */
#define ASK_MS 1100

static const char overdue[] =
	"it could not be read in time: its filesystem is slow or stuck, or it is huge";

/* The lists that a location is in. */
enum {
	WAITING = 1,
	ASKED = 2,
	UNNAMED = 4
};

struct id_list {
	uint32_t *ids;
	uint32_t count;
};

/* What is known of one mapping.  A round is the time between two flushes. */
struct source {
	struct namer *namer;
	uint32_t mapping;
	struct id_list waiting, asked, unnamed;

	bool busy, is_overdue;
	int64_t asked_ms, retry_ms;
	uint32_t asked_round, answered_round;
	uint64_t stamp;

	struct jit_process process;
	const char *program;
	bool gone;
};

struct namer {
	struct profile *profile;
	struct live_files *files;
	char *directory;
	struct source **sources; /* NULL for a mapping that is not ours to name */
	uint32_t nr_sources, first_unasked;
	unsigned int nr_jits;

	/* For each location that has been seen, of this generation. */
	uint8_t *lists;
	uint32_t nr_locations, generation;

	uint32_t round;
	int64_t asked_ms;
	struct held_samples held;
	/* The time of the oldest JIT sample that the writer has yet to get. */
	uint64_t horizon_ns;
};

static void ask(struct source *source);

static bool is_jit(const struct source *source)
{
	return source->namer->profile->mappings[source->mapping].kind ==
	       MAPPING_ANON;
}

static void enlist(struct namer *namer, struct id_list *list, uint8_t which,
		   uint32_t location)
{
	if (namer->lists[location] & which)
		return;
	namer->lists[location] |= which;
	*ARRAY_APPEND(list->ids, list->count) = location;
}

static void retry_unnamed(struct source *source)
{
	struct namer *namer = source->namer;

	for (uint32_t i = 0; i < source->unnamed.count; i++) {
		namer->lists[source->unnamed.ids[i]] &= ~UNNAMED;
		enlist(namer, &source->waiting, WAITING,
		       source->unnamed.ids[i]);
	}
	source->unnamed.count = 0;
}

static struct source *new_source(struct namer *namer, uint32_t id)
{
	const struct mapping *mapping = &namer->profile->mappings[id];
	struct source *source;

	if (mapping->mtime == MAPPING_UNNAMED)
		mapping_set_problem(
			namer->profile, id,
			*mapping->path == '[' ?
				"their process kept its address space locked" :
				"it was rewritten before it could be read");
	if (mapping_is_kernel(mapping) || mapping->mtime == MAPPING_UNNAMED)
		return NULL;
	source = xcalloc(1, sizeof(*source));
	source->namer = namer;
	source->mapping = id;
	source->process =
		(struct jit_process){ .pid = mapping->pid,
				      .own_pid = mapping->pid,
				      .owner = geteuid(),
				      .start_ns = namer->profile->start_ns };
	namer->nr_jits += mapping->kind == MAPPING_ANON;
	return source;
}

static void add_sources(struct namer *namer)
{
	while (namer->nr_sources < namer->profile->nr_mappings) {
		struct source *source = new_source(namer, namer->nr_sources);

		*ARRAY_APPEND(namer->sources, namer->nr_sources) = source;
	}
}

/* Locations are numbered anew after the profile has forgotten them. */
static void check_generation(struct namer *namer)
{
	if (namer->generation == namer->profile->generation)
		return;
	namer->generation = namer->profile->generation;
	namer->nr_locations = 0;
	for (uint32_t i = 0; i < namer->nr_sources; i++) {
		struct source *source = namer->sources[i];

		if (source)
			source->waiting.count = source->asked.count =
				source->unnamed.count = 0;
	}
	held_samples_forget_names(&namer->held);
}

static void take_new_locations(struct namer *namer)
{
	const struct profile *profile = namer->profile;

	check_generation(namer);
	add_sources(namer);
	if (namer->nr_locations == profile->nr_locations)
		return;
	namer->lists = xreallocarray(namer->lists, profile->nr_locations, 1);
	memset(namer->lists + namer->nr_locations, 0,
	       profile->nr_locations - namer->nr_locations);
	for (uint32_t id = namer->nr_locations; id < profile->nr_locations;
	     id++) {
		const struct location *location = &profile->locations[id];
		struct source *source = namer->sources[location->mapping];

		if (source && location->function == PROFILE_NONE)
			enlist(namer, &source->waiting, WAITING, id);
	}
	namer->nr_locations = profile->nr_locations;
}

/* JIT code is replaced, so each round asks anew about what was sampled in it. */
static void take_jit_samples(struct namer *namer)
{
	const struct profile *profile = namer->profile;

	if (!namer->held.count)
		namer->horizon_ns = UINT64_MAX;
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		const struct context *context =
			&profile->contexts[sample->context];
		const uint32_t *frames = profile_frames(profile, sample);

		for (unsigned int depth = 0; depth < sample->depth; depth++) {
			struct source *source =
				namer->sources[profile->locations[frames[depth]]
						       .mapping];

			if (!source || !is_jit(source))
				continue;
			enlist(namer, &source->waiting, WAITING, frames[depth]);
			source->program = context->exe;
			source->gone = false;
			if (context->time_ns != TIME_UNKNOWN)
				namer->horizon_ns = MIN(
					namer->horizon_ns,
					profile->start_ns + context->time_ns);
		}
	}
}

/* The next string of a result, whose end has a NUL after it; or NULL. */
static const char *take_string(const char **at, const char *end)
{
	const char *string = *at;

	if (string >= end)
		return NULL;
	*at += strlen(string) + 1;
	return string;
}

/* Fills in the function of each location that was asked about. */
static void take_answers(struct source *source, const char *at, const char *end,
			 uint32_t *functions)
{
	struct namer *namer = source->namer;
	struct name_answer answer;

	while (end - at > (ptrdiff_t)sizeof(answer)) {
		struct function function = { .mapping = source->mapping };
		uint32_t id;

		memcpy(&answer, at, sizeof(answer));
		at += sizeof(answer);
		function.start = answer.start;
		function.system_name = take_string(&at, end);
		function.name = take_string(&at, end);
		if (!function.name ||
		    (uint64_t)answer.first + answer.count > source->asked.count)
			return;
		if (!*function.name)
			function.name = function.system_name;
		id = profile_add_function(namer->profile, &function);
		for (uint32_t i = answer.first; answer.count--; i++) {
			if (functions[i] != PROFILE_NONE && functions[i] != id)
				held_samples_note_name(&namer->held,
						       source->asked.ids[i],
						       functions[i],
						       answer.since_ns);
			functions[i] = id;
		}
	}
}

/* Returns why the names that are lacking are. */
static const char *take_reply(struct source *source, struct name_reply *reply,
			      size_t size)
{
	struct profile *profile = source->namer->profile;
	uint32_t count = source->asked.count;
	uint32_t *functions = xreallocarray(NULL, count, sizeof(*functions));
	/* Another process may have got the same number. */
	bool final = reply->has_names ||
		     reply->process.start_ns != source->process.start_ns;

	memset(functions, 0xff, count * sizeof(*functions));
	take_answers(source, (char *)(reply + 1), (char *)reply + size,
		     functions);
	for (uint32_t i = 0; i < count && final; i++)
		location_set_function(profile, source->asked.ids[i],
				      functions[i]);
	free(functions);

	if (reply->has_names && reply->stamp != source->stamp) {
		source->stamp = reply->stamp;
		retry_unnamed(source);
	}
	reply->problem[sizeof(reply->problem) - 1] = '\0';
	reply->build_id[sizeof(reply->build_id) - 1] = '\0';
	if (!is_jit(source)) {
		mapping_set_build_id(profile, source->mapping, reply->build_id);
		return reply->problem;
	}
	source->process = reply->process;
	return *reply->problem ? reply->problem : jit_advice(source->program);
}

static void end_job(struct source *source, const char *problem)
{
	struct namer *namer = source->namer;
	struct profile *profile = namer->profile;
	bool lacking = false;

	for (uint32_t i = 0; i < source->asked.count; i++) {
		uint32_t id = source->asked.ids[i];

		namer->lists[id] &= ~ASKED;
		if (profile->locations[id].function == PROFILE_NONE)
			enlist(namer, &source->unnamed, UNNAMED, id);
		lacking = lacking || !location_has_name(profile, id);
	}
	if (lacking || source->unnamed.count)
		mapping_set_problem(profile, source->mapping, problem);
	else if (mapping_is_unread(&profile->mappings[source->mapping]))
		mapping_set_problem(profile, source->mapping, "");
	source->asked.count = 0;
	source->answered_round = source->asked_round;
	source->busy = false;
}

static void job_done(void *result, size_t size, const char *error, void *arg)
{
	struct source *source = arg;

	check_generation(source->namer);
	if (size >= sizeof(struct name_reply)) {
		end_job(source, take_reply(source, result, size));
	} else {
		source->retry_ms = now_ms() + RETRY_MS;
		source->stamp = 0;
		end_job(source, error ?: "reading it failed");
	}
	free(result);
	ask(source);
}

/* Moves the waiting locations to those asked about, in order of offset. */
static void take_waiting(struct source *source, uint64_t *offsets)
{
	struct namer *namer = source->namer;
	uint32_t count = source->waiting.count;
	struct sort_key *keys = xreallocarray(NULL, count, sizeof(*keys));

	for (uint32_t i = 0; i < count; i++) {
		uint32_t id = source->waiting.ids[i];

		keys[i] =
			(struct sort_key){ namer->profile->locations[id].offset,
					   0, id };
		namer->lists[id] &= ~WAITING;
	}
	sort_keys(keys, count);
	for (uint32_t i = 0; i < count; i++) {
		offsets[i] = keys[i].minor;
		enlist(namer, &source->asked, ASKED, keys[i].id);
	}
	source->waiting.count = 0;
	free(keys);
}

static void ask(struct source *source)
{
	struct namer *namer = source->namer;
	struct job job = { .file = -1, .done = job_done, .arg = source };
	struct name_request *request;

	if (source->busy || !source->waiting.count)
		return;
	job.input_size =
		sizeof(*request) + source->waiting.count * sizeof(uint64_t);
	job.input = request = xcalloc(1, job.input_size);
	request->mapping = source->mapping;
	request->horizon_ns = namer->horizon_ns;
	request->process = source->process;
	request->directory = namer->directory;
	take_waiting(source, request->offsets);
	source->busy = true;
	source->asked_ms = now_ms();
	source->asked_round = namer->round;

	if (source->asked_ms < source->retry_ms) {
		end_job(source,
			namer->profile->mappings[source->mapping].problem);
	} else if (is_jit(source)) {
		job.run = name_jit_addresses;
		job.pid = source->process.pid;
		workers_submit(namer->files->workers, &job);
	} else {
		job.run = name_file_offsets;
		live_files_submit(namer->files, source->mapping, &job);
	}
	free(request);
}

static void ask_from(struct namer *namer, uint32_t first)
{
	for (uint32_t i = first; i < namer->nr_sources; i++)
		if (namer->sources[i])
			ask(namer->sources[i]);
}

void namer_ask_early(struct namer *namer)
{
	int64_t now = now_ms();
	uint32_t first = namer->first_unasked;

	if (now - namer->asked_ms >= ASK_MS) {
		namer->asked_ms = now;
		first = 0;
	} else if (first == namer->profile->nr_mappings) {
		return;
	}
	take_new_locations(namer);
	ask_from(namer, first);
	namer->first_unasked = namer->nr_sources;
}

/* A runtime may write its map only as it exits, or when it is told to. */
static void retry_jits(struct namer *namer, bool end)
{
	for (uint32_t i = 0; i < namer->nr_sources; i++) {
		struct source *source = namer->sources[i];

		if (!source || !source->unnamed.count || source->gone ||
		    !is_jit(source))
			continue;
		source->gone = process_is_gone(source->process.pid);
		if (source->gone || end)
			retry_unnamed(source);
	}
}

void namer_ask(struct namer *namer, bool end)
{
	namer->round++;
	namer->asked_ms = now_ms();
	take_new_locations(namer);
	if (namer->nr_jits) {
		take_jit_samples(namer);
		retry_jits(namer, end);
	}
	ask_from(namer, 0);
	namer->first_unasked = namer->nr_sources;
}

bool namer_is_busy(const struct namer *namer, int64_t since_ms)
{
	for (uint32_t i = namer->nr_sources; i--;)
		if (namer->sources[i] && namer->sources[i]->busy &&
		    namer->sources[i]->asked_ms >= since_ms)
			return true;
	return false;
}

void namer_note_process(struct namer *namer, uint32_t mapping, uint32_t own_pid,
			uid_t owner)
{
	struct source *source;

	add_sources(namer);
	source = namer->sources[mapping];
	if (source) {
		source->process.own_pid = own_pid;
		source->process.owner = owner;
	}
}

static bool is_awaited(uint32_t location, uint32_t round, void *arg)
{
	const struct namer *namer = arg;
	const struct source *source;

	if (location >= namer->nr_locations ||
	    !(namer->lists[location] & (WAITING | ASKED)))
		return false;
	source = namer->sources[namer->profile->locations[location].mapping];
	return !source->is_overdue && source->answered_round < round;
}

void namer_settle(struct namer *namer, bool end)
{
	int64_t now = now_ms();
	bool awaited = false;

	for (uint32_t i = 0; i < namer->nr_sources; i++) {
		struct source *source = namer->sources[i];

		if (!source || !source->busy)
			continue;
		source->is_overdue = end || now - source->asked_ms >= HOLD_MS;
		if (source->is_overdue)
			mapping_set_problem(namer->profile, i, overdue);
		awaited |= !source->is_overdue;
	}
	held_samples_sift(&namer->held, namer->profile, namer->round,
			  awaited ? is_awaited : NULL, namer);
	if (!namer->held.count)
		held_samples_forget_names(&namer->held);
}

struct namer *namer_new(struct live_files *files)
{
	struct namer *namer = xcalloc(1, sizeof(*namer));

	namer->profile = files->profile;
	namer->files = files;
	namer->directory = getcwd(NULL, 0) ?: xstrdup("/");
	namer->generation = files->profile->generation;
	namer->horizon_ns = UINT64_MAX;
	namer->asked_ms = now_ms();
	return namer;
}

void namer_free(struct namer *namer)
{
	for (uint32_t i = 0; i < namer->nr_sources; i++) {
		struct source *source = namer->sources[i];

		if (!source)
			continue;
		free(source->waiting.ids);
		free(source->asked.ids);
		free(source->unnamed.ids);
		free(source);
	}
	held_samples_free(&namer->held, namer->profile);
	free(namer->sources);
	free(namer->lists);
	free(namer->directory);
	free(namer);
}
