// SPDX-License-Identifier: GPL-2.0
/* Adds a recording to a profile.  Nothing in the file is trusted. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/pprof/member.h"
#include "lib/pprof/recording_members.h"
#include "lib/pprof/sample_reader.h"
#include "lib/profile/naming.h"

/* Enough locations to cover a wait for memory. */
#define LOOK_AHEAD 8

struct reader {
	struct profile *profile;
	const char *name;
	char **error;

	struct member member;
	struct file_ids file;
	struct sample_reader samples;
	bool has_header;
	bool foreign; /* it has turned out to have none */
	uint64_t earlier_samples[PROFILE_MAX_EVENTS];

	/* What later members replace, and so is summed only at the end. */
	struct profile latest;
};

static bool reject(struct reader *reader, const char *what)
{
	return fail(reader->error, "%s is malformed: %s", escape(reader->name),
		    what);
}

static bool not_a_recording(struct reader *reader)
{
	reader->foreign = true;
	return false;
}

/* The profile's event of this name that the file is not yet using. */
static uint32_t match_event(struct reader *reader, const struct event *event)
{
	struct profile *profile = reader->profile;

	for (uint32_t id = 0; id < profile->nr_events; id++) {
		bool taken = false;

		for (uint32_t i = 0; i < reader->file.nr_events; i++)
			taken |= reader->file.events[i] == id;
		if (taken || profile->events[id].clock != event->clock ||
		    strcmp(profile->events[id].name, event->name) != 0)
			continue;
		if (profile->events[id].hz != event->hz)
			profile->events[id].hz = 0;
		return id;
	}
	return profile_add_event(profile, event);
}

static bool read_header(struct reader *reader, const Pprof__Header *header)
{
	if (reader->has_header)
		return fail(
			reader->error,
			"%s has a second header: recordings cannot be joined with cat; use 'opctl merge'",
			escape(reader->name));
	if (header->format != RECORDING_FORMAT)
		return fail(reader->error,
			    "%s is in format %u, and this opctl knows only %u",
			    escape(reader->name), header->format,
			    RECORDING_FORMAT);
	reader->has_header = true;

	for (size_t i = 0; i < header->n_events; i++) {
		const Pprof__Event *entry = header->events[i];
		struct event event = { .name = entry->name,
				       .hz = entry->hz,
				       .clock = entry->clock };
		uint32_t id;

		if (strlen(event.name) > EVENT_NAME_LIMIT)
			return reject(reader, "an event's name is too long");
		id = match_event(reader, &event);
		if (id == PROFILE_NONE)
			return fail(reader->error, "%s: more than %d events",
				    escape(reader->name), PROFILE_MAX_EVENTS);
		reader->earlier_samples[i] =
			reader->profile->events[id].samples;
		reader->samples.totals[i] = reader->earlier_samples[i];
		reader->file.events[reader->file.nr_events++] = id;
	}
	return true;
}

static void read_tally(uint64_t *tally, const Pprof__Tally *entry,
		       uint64_t *unknown_losses)
{
	for (int i = 0; i < NR_TALLIES; i++) {
		if (!strcmp(entry->name, tally_names[i])) {
			tally[i] = entry->value;
			return;
		}
	}
	if (!strncmp(entry->name, "lost_", strlen("lost_")))
		*unknown_losses += entry->value;
}

static void read_progress(struct reader *reader, const Pprof__Progress *entry)
{
	struct profile *latest = &reader->latest;
	uint64_t unknown_losses = 0;

	for (size_t i = 0; i < entry->n_info; i++)
		profile_set_info(latest, entry->info[i]->key,
				 entry->info[i]->value);
	for (size_t i = 0; i < entry->n_commands; i++)
		profile_add_command(
			reader->profile,
			&(struct command_line){ entry->commands[i]->pid,
						entry->commands[i]->exe,
						entry->commands[i]->line });
	if (entry->n_tallies)
		memset(latest->tally, 0, sizeof(latest->tally));
	for (size_t i = 0; i < entry->n_tallies; i++)
		read_tally(latest->tally, entry->tallies[i], &unknown_losses);
	latest->tally[TALLY_LOST_OTHER] += unknown_losses;
	for (size_t i = 0; i < entry->n_periods && i < reader->file.nr_events;
	     i++)
		latest->events[i].period = entry->periods[i];
	latest->unfinished = !entry->finished;
}

static bool read_mapping(struct reader *reader, const Pprof__Mapping *entry)
{
	struct id_map *map = &reader->file.mappings;
	struct mapping mapping = {
		.kind = entry->kind,
		.path = string_at(&reader->file, entry->path),
		.build_id = string_at(&reader->file, entry->build_id),
		.mtime = entry->mtime,
		.pid = entry->pid,
		.base = entry->loaded_at,
	};

	if (entry->id != map->count + 1 || entry->kind >= NR_MAPPING_KINDS ||
	    !mapping.path || !mapping.build_id ||
	    mapping.build_id[strspn(mapping.build_id, "0123456789abcdef")])
		return reject(reader, "bad mapping");
	*ARRAY_APPEND(map->ids, map->count) =
		profile_add_mapping(reader->profile, &mapping);
	return true;
}

static bool read_problem(struct reader *reader, const Pprof__Problem *entry)
{
	const struct id_map *map = &reader->file.mappings;
	const char *text = string_at(&reader->file, entry->text);

	if (!text || entry->mapping_id - 1 >= map->count)
		return reject(reader, "bad note on a mapping");
	mapping_set_problem(reader->profile, map->ids[entry->mapping_id - 1],
			    text);
	return true;
}

static bool read_function(struct reader *reader, const Pprof__Function *entry)
{
	struct id_map *map = &reader->file.functions;
	struct function function = {
		.name = string_at(&reader->file, entry->name),
		.system_name = string_at(
			&reader->file,
			entry->system_name ? entry->system_name : entry->name),
		.start = entry->start,
		.mapping = map_id(&reader->file.mappings, entry->mapping_id),
	};

	if (entry->id != map->count + 1 || !function.name ||
	    !function.system_name || function.mapping == PROFILE_NONE)
		return reject(reader, "bad function");
	*ARRAY_APPEND(map->ids, map->count) =
		profile_add_function(reader->profile, &function);
	return true;
}

static bool read_location(struct reader *reader,
			  const struct file_location *entry)
{
	struct id_map *map = &reader->file.locations;
	struct location location = {
		.offset = entry->offset,
		.mapping = map_id(&reader->file.mappings, entry->mapping_id),
		.function = PROFILE_NONE,
	};

	if (entry->id != map->count + 1 || location.mapping == PROFILE_NONE)
		return reject(reader, "bad location");
	if (entry->has_line) {
		location.function =
			map_id(&reader->file.functions, entry->function_id);
		if (location.function == PROFILE_NONE ||
		    reader->profile->functions[location.function].mapping !=
			    location.mapping)
			return reject(reader, "bad function in a location");
	}
	*ARRAY_APPEND(map->ids, map->count) =
		profile_add_named_location(reader->profile, &location);
	return true;
}

static bool read_locations(struct reader *reader)
{
	const struct file_location *entries = reader->member.locations;
	size_t count = reader->member.nr_locations;

	for (size_t i = 0; i < count; i++) {
		if (i + LOOK_AHEAD < count) {
			const struct file_location *soon =
				&entries[i + LOOK_AHEAD];

			profile_expect_location(reader->profile,
						map_id(&reader->file.mappings,
						       soon->mapping_id),
						soon->offset);
		}
		if (!read_location(reader, &entries[i]))
			return false;
	}
	return true;
}

static bool read_message(struct reader *reader, const Pprof__Profile *message)
{
	struct id_map *strings = &reader->file.strings;
	const char *fault;
	bool ok = true;

	for (size_t i = 0; i < message->n_headers; i++)
		if (!read_header(reader, message->headers[i]))
			return false;
	if (!reader->has_header)
		return not_a_recording(reader);
	if (message->start_ns)
		reader->latest.start_ns = message->start_ns;

	for (size_t i = 0; i < message->n_strings; i++)
		*ARRAY_APPEND(strings->ids, strings->count) =
			strtab_add(&reader->file.text, message->strings[i]);
	for (size_t i = 0; ok && i < message->n_mappings; i++)
		ok = read_mapping(reader, message->mappings[i]);
	for (size_t i = 0; i < message->n_progress; i++)
		for (size_t j = 0; ok && j < message->progress[i]->n_problems;
		     j++)
			ok = read_problem(reader,
					  message->progress[i]->problems[j]);
	for (size_t i = 0; ok && i < message->n_functions; i++)
		ok = read_function(reader, message->functions[i]);
	if (!ok || !read_locations(reader))
		return false;

	for (size_t i = 0; i < message->n_progress; i++)
		read_progress(reader, message->progress[i]);
	fault = sample_reader_add(&reader->samples, message,
				  reader->latest.tally[TALLY_DURATION_NS]);
	return !fault || reject(reader, fault);
}

static bool read_member(struct reader *reader,
			const struct gzip_reader *members)
{
	ProtobufCBinaryData data = { members->size, members->data };

	while (member_unpack(&reader->member, &data)) {
		if (!read_message(reader, reader->member.message))
			return false;
		if (!data.len)
			return true;
	}
	if (reader->has_header)
		return reject(reader, "a member is not a protocol buffer");
	return not_a_recording(reader);
}

static bool explain_end(struct reader *reader, enum member_status status,
			uint64_t offset)
{
	const char *name = escape(reader->name);
	double seconds = reader->latest.tally[TALLY_DURATION_NS] / 1e9;

	if (status == MEMBER_UNREADABLE)
		return fail(reader->error, "cannot read %s: %m", name);
	if (status == MEMBER_TOO_LARGE && reader->has_header)
		return fail(reader->error,
			    "%s: the member at byte %" PRIu64
			    " unpacks to more than the limit of %d MiB",
			    name, offset, MEMBER_LIMIT >> 20);
	if (!reader->has_header && status == MEMBER_NONE)
		return fail(reader->error, "%s is empty", name);
	if (!reader->has_header && status == MEMBER_TORN)
		return fail(reader->error,
			    "%s ends within its header, so it holds no samples",
			    name);
	if (!reader->has_header)
		return not_a_recording(reader);

	if (status != MEMBER_NONE) {
		reader->latest.unfinished = true;
		warnx("%s is %s after byte %" PRIu64
		      "; using the %.1f s before that",
		      name, status == MEMBER_TORN ? "cut short" : "damaged",
		      offset, seconds);
	} else if (reader->latest.unfinished &&
		   !reader->samples.filter.growing) {
		warnx("%s ends at byte %" PRIu64
		      ", after %.1f s: its recorder is still running or was cut off",
		      name, offset, seconds);
	}
	return true;
}

/* The mean of the two periods by samples, which keeps the sum of events. */
static void sum_period(struct reader *reader, uint32_t i)
{
	struct event *event = &reader->profile->events[reader->file.events[i]];
	double old = event->period, now = reader->latest.events[i].period;
	double earlier = reader->earlier_samples[i], all = event->samples;

	if (!earlier) {
		event->period = reader->latest.events[i].period;
	} else if (all > earlier && old != now) {
		double mean = (old * earlier + now * (all - earlier)) / all;

		if (old > 1.05 * now || now > 1.05 * old)
			warnx("%s sampled %s at another period; shares are of samples, whatever their period",
			      escape(reader->name), escape(event->name));
		event->period = old && now && mean < 0x1p63 ? mean + 0.5 : 0;
	}
}

static void sum_latest(struct reader *reader)
{
	const struct profile *latest = &reader->latest;
	struct profile *profile = reader->profile;

	for (uint32_t i = 0; i < reader->file.nr_events; i++) {
		struct event *event = &profile->events[reader->file.events[i]];

		event->passed_over +=
			reader->samples.totals[i] - event->samples;
		sum_period(reader, i);
	}
	for (int i = 0; i < NR_TALLIES; i++)
		profile->tally[i] += latest->tally[i];
	for (uint32_t i = 0; i < latest->nr_info; i++) {
		const struct info *info = &latest->info[i];
		const char *old = profile_info(profile, info->key);

		if (!old)
			profile_set_info(profile, info->key, info->value);
		else if (strcmp(old, info->value) != 0)
			profile_set_info(profile, info->key, INFO_VARIOUS);
	}
	if (!profile->start_ns ||
	    (latest->start_ns && latest->start_ns < profile->start_ns))
		profile->start_ns = latest->start_ns;
	profile->unfinished |= latest->unfinished;
}

enum read_result recording_read_members(struct profile *profile,
					struct gzip_reader *members,
					const char *name,
					const struct recording_filter *filter,
					char **error)
{
	struct reader reader = {
		.profile = profile,
		.name = name,
		.error = error,
		.latest.unfinished = true,
	};
	enum member_status status = MEMBER_NONE;
	const char *fault;
	bool ok = true;

	sample_reader_init(&reader.samples, profile, &reader.file, filter);
	while (ok && (status = gzip_reader_next(members)) == MEMBER_WHOLE)
		ok = read_member(&reader, members);
	fault = sample_reader_finish(&reader.samples);
	if (ok && fault)
		ok = reject(&reader, fault);
	ok = ok && explain_end(&reader, status, members->end);
	member_free(&reader.member);
	strtab_free(&reader.file.text);
	free(reader.file.strings.ids);
	free(reader.file.mappings.ids);
	free(reader.file.functions.ids);
	free(reader.file.locations.ids);
	if (ok)
		sum_latest(&reader);
	profile_free(&reader.latest);
	if (reader.foreign)
		return READ_OTHER_KIND;
	return ok ? READ_DONE : READ_FAILED;
}
