// SPDX-License-Identifier: GPL-2.0
#include "lib/stream/records.h"
#include "lib/stream/repeats.h"

static void move_to(struct stream *stream, struct setting setting)
{
	if (stream->at.cookie != setting.cookie)
		stream->mapping = PROFILE_NONE;
	stream->at = setting;
}

static void empty_slot(struct stream *stream, struct repeat *slot)
{
	struct setting now = stream->at;
	bool in_trace = stream->in_trace;

	if (slot->count) {
		uint64_t weight = stream->weight;

		/* What a damaged stack had gathered. */
		stream->depth = 0;
		move_to(stream, slot->before);
		stream->in_trace = false;
		stream->weight *= slot->count;
		take_span(stream, slot->words, slot->size);
		stream->weight = weight;
		stream->in_trace = in_trace;
		move_to(stream, now);
	}
	slot->words = NULL;
	slot->size = 0;
}

void flush_repeats(struct stream *stream)
{
	while (stream->nr_repeats_used) {
		unsigned int used =
			stream->repeats_used[--stream->nr_repeats_used];

		empty_slot(stream, &stream->repeats[used]);
	}
}

/* The bytes of the stack at @start, or 0 unless it is whole and of one task. */
static inline size_t measure_trace(const char *start, const char *end,
				   uint64_t *hash)
{
	const size_t unit = sizeof(uint64_t);

	for (const char *at = start + 2 * unit; at + 2 * unit <= end;
	     at += 2 * unit) {
		uint64_t first = plain_word(at, 0), code = plain_word(at, 1);

		if (first != UINT64_MAX)
			*hash = hash_word(*hash, first);
		else if (code == NP_CODE_COOKIE)
			at += unit;
		else if (code == NP_CODE_TRACE_END)
			return at + 2 * unit - start;
		else if (code != NP_CODE_KERNEL && code != NP_CODE_USER)
			break;
	}
	return 0;
}

static __attribute__((noinline)) void fill_slot(struct stream *stream,
						struct repeat *slot,
						const char *words, size_t size)
{
	if (slot->words)
		empty_slot(stream, slot);
	else
		stream->repeats_used[stream->nr_repeats_used++] =
			slot - stream->repeats;
	*slot = (struct repeat){ words, size, .before = stream->at };
	take_span(stream, words, size);
	slot->after = stream->at;
}

static inline struct repeat *slot_of(struct stream *stream, uint64_t hash)
{
	return &stream->repeats[hash >> (64 - REPEAT_BITS)];
}

static inline bool holds(const struct repeat *slot, struct setting before,
			 const char *words, size_t size)
{
	return slot->size == size && slot->before.cookie == before.cookie &&
	       slot->before.mode == before.mode &&
	       !memcmp(slot->words, words, size);
}

/* Samples with no stack leave the setting as it is. */
static const char *take_pairs(struct stream *stream, const char *at,
			      const char *last)
{
	const struct setting setting = stream->at;

	for (; at <= last && plain_word(at, 0) != UINT64_MAX;
	     at += PLAIN_PAIR_SIZE) {
		struct repeat *slot =
			slot_of(stream, hash_word(0, plain_word(at, 0)));

		if (__builtin_expect(holds(slot, setting, at, PLAIN_PAIR_SIZE),
				     true)) {
			slot->count++;
			continue;
		}
		fill_slot(stream, slot, at, PLAIN_PAIR_SIZE);
		if (stream->error)
			break;
	}
	return at;
}

const char *take_samples(struct stream *stream, const char *at, const char *end)
{
	while (at + PLAIN_PAIR_SIZE <= end && !stream->error) {
		uint64_t hash = hash_word(0, plain_word(at, 0));
		struct repeat *slot;
		size_t size;

		if (plain_word(at, 0) != UINT64_MAX) {
			at = take_pairs(stream, at, end - PLAIN_PAIR_SIZE);
			continue;
		}
		if (plain_word(at, 1) != NP_CODE_TRACE_BEGIN)
			break;
		size = measure_trace(at, end, &hash);
		if (!size)
			break;
		slot = slot_of(stream, hash);
		if (holds(slot, stream->at, at, size)) {
			slot->count++;
			move_to(stream, slot->after);
		} else {
			fill_slot(stream, slot, at, size);
			if (stream->error)
				break;
		}
		at += size;
	}
	return at;
}
