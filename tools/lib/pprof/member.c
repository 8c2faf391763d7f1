// SPDX-License-Identifier: GPL-2.0
/* Samples and locations are nearly all of a file, so protobuf-c never sees them. */
#include "lib/base/util.h"
#include "lib/pprof/member.h"

#define ARENA_CHUNK (64 << 10)

#define obstack_chunk_alloc xmalloc
#define obstack_chunk_free free

/* The macro aligns a pointer by counting from NULL. */
__attribute__((no_sanitize("pointer-overflow"))) static void *
arena_alloc(void *arena, size_t size)
{
	return obstack_alloc((struct obstack *)arena, size);
}

static void arena_free(void *arena __maybe_unused, void *pointer __maybe_unused)
{
}

static void empty_arena(struct member *member)
{
	if (member->has_arena)
		obstack_free(&member->arena, NULL);
	member->has_arena = false;
}

static bool unpack_line(ProtobufCBinaryData bytes,
			struct file_location *location)
{
	struct wire_field field = {};

	location->has_line = true;
	while (bytes.len) {
		if (!take_any_field(&bytes, &field))
			return false;
		if (field.tag == TAG_LINE_FUNCTION)
			location->function_id = field.number;
	}
	return true;
}

static bool unpack_location(ProtobufCBinaryData bytes,
			    struct file_location *location)
{
	struct wire_field field = {};

	while (bytes.len) {
		if (!take_any_field(&bytes, &field))
			return false;
		if (field.tag == TAG_LOCATION_ID)
			location->id = field.number;
		else if (field.tag == TAG_LOCATION_MAPPING)
			location->mapping_id = field.number;
		else if (field.tag == TAG_LOCATION_OFFSET)
			location->offset = field.number;
		else if (field.tag == TAG_LOCATION_LINE &&
			 !unpack_line(field.body, location))
			return false;
	}
	return true;
}

/* Whether @tag begins what was another member, before gunzip joined them. */
static bool begins_next(uint64_t tag, bool has_times, bool has_duration)
{
	if (tag == TAG_SAMPLES)
		return has_times || has_duration;
	return tag == TAG_DURATION && has_duration;
}

bool member_unpack(struct member *member, ProtobufCBinaryData *data)
{
	ProtobufCAllocator allocator = { arena_alloc, arena_free,
					 &member->arena };
	size_t nr_samples = 0, rest_size = 0;
	bool has_times = false, has_duration = false;
	struct wire_field field = {};

	member->nr_locations = 0;
	member->rest = xreallocarray(member->rest, data->len + 1, 1);
	while (data->len) {
		const ProtobufCBinaryData before = *data;

		if (!take_any_field(data, &field))
			return false;
		if (begins_next(field.tag, has_times, has_duration)) {
			*data = before;
			break;
		}
		if (field.tag == TAG_SAMPLES) {
			*ARRAY_APPEND(member->samples, nr_samples) = field.body;
		} else if (field.tag != TAG_LOCATIONS) {
			has_times |= field.tag == TAG_TIME_RUNS;
			has_duration |= field.tag == TAG_DURATION;
			memcpy(member->rest + rest_size, before.data,
			       before.len - data->len);
			rest_size += before.len - data->len;
		} else if (!unpack_location(
				   field.body,
				   ARRAY_APPEND(member->locations,
						member->nr_locations))) {
			return false;
		}
	}

	empty_arena(member);
	obstack_begin(&member->arena, ARENA_CHUNK);
	member->has_arena = true;
	member->message =
		pprof__profile__unpack(&allocator, rest_size, member->rest);
	if (!member->message)
		return false;
	member->message->samples = member->samples;
	member->message->n_samples = nr_samples;
	return true;
}

void member_free(struct member *member)
{
	empty_arena(member);
	free(member->locations);
	free(member->samples);
	free(member->rest);
}
