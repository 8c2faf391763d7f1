// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/pprof/timing.h"

/* A smaller count gains nothing from a prediction, and a larger is rare. */
#define FEWEST_PREDICTED 4
#define MOST_PREDICTED 65535

/* A Rice code with so many ones gives up, and the plain number follows. */
#define RICE_ESCAPE 6

/* The numbers in a run. */
enum {
	RUN_ROWS,
	RUN_SCALE,
	RUN_FIRST,
	RUN_WIDTH,
	RUN_SPAN,
	RUN_WORDS
};

enum scale {
	SCALE_UNKNOWN,
	SCALE_NANOSECOND,
	SCALE_QUANTUM,
};

static uint64_t unit_of(const struct time_range *range)
{
	return range->exact ? 1 : TIME_QUANTUM_NS;
}

/* The end of the first half of the times from @first to @last. */
static uint64_t middle_of(uint64_t first, uint64_t last, uint64_t unit)
{
	return first + (last - first) / (2 * unit) * unit;
}

/* @most is not 0. */
static unsigned int bits_for(uint64_t most)
{
	return 64 - __builtin_clzll(most);
}

struct prediction {
	int64_t early;
	unsigned int low_bits; /* the parameter of the Rice code */
};

static bool is_predicted(unsigned int split, uint64_t count)
{
	return split < PREDICTED_SPLITS && count >= FEWEST_PREDICTED &&
	       count <= MOST_PREDICTED;
}

/* Steady code splits as the rows before it did, give or take a binomial. */
static struct prediction predict(const struct split_history *history,
				 uint64_t count)
{
	uint64_t all = history->all + 2;
	uint64_t early = (count * (history->early + 1) + all / 2) / all;
	uint64_t variance = early * (count - early) / count;

	return (struct prediction){ early,
				    variance ? bits_for(variance) / 2 : 0 };
}

static void learn(struct split_history *history, uint64_t early, uint64_t count)
{
	history->early += early;
	history->all += count;
}

static unsigned int half_of(unsigned int split, bool second)
{
	return split < PREDICTED_SPLITS ? 2 * split + second : split;
}

static void put_bits(struct timing_writer *writer, uint64_t value,
		     unsigned int bits)
{
	while (bits) {
		unsigned int taken;

		if (!writer->free_bits) {
			ARRAY_APPEND(writer->splits, writer->nr_bytes);
			writer->free_bits = 8;
			writer->size++;
		}
		taken = bits < writer->free_bits ? bits : writer->free_bits;
		writer->splits[writer->nr_bytes - 1] |=
			value << (8 - writer->free_bits);
		writer->free_bits -= taken;
		value >>= taken;
		bits -= taken;
	}
}

static void put_split(struct timing_writer *writer, unsigned int split,
		      uint64_t early, uint64_t count)
{
	if (is_predicted(split, count)) {
		struct prediction guess =
			predict(&writer->history[split], count);
		int64_t error = (int64_t)early - guess.early;
		uint64_t code = error > 0 ? 2 * error - 1 : -2 * error;
		uint64_t ones = code >> guess.low_bits;

		learn(&writer->history[split], early, count);
		if (ones < RICE_ESCAPE) {
			put_bits(writer, (1U << ones) - 1, ones + 1);
			put_bits(writer, code - (ones << guess.low_bits),
				 guess.low_bits);
			return;
		}
		put_bits(writer, (1U << RICE_ESCAPE) - 1, RICE_ESCAPE);
	}
	put_bits(writer, early, bits_for(count));
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves a range of 64 bits */
static void put_splits(struct timing_writer *writer, unsigned int split,
		       uint64_t first, uint64_t last,
		       const struct moment *moments, const struct moment *end,
		       uint64_t count)
{
	uint64_t unit = unit_of(writer->range);

	while (count && first < last) {
		uint64_t middle = middle_of(first, last, unit), early = 0;
		const struct moment *late = moments;

		for (; late < end && late->time_ns <= middle; late++)
			early += late->count;
		put_split(writer, split, early, count);
		if (early && first < middle)
			put_splits(writer, half_of(split, false), first, middle,
				   moments, late, early);
		split = half_of(split, true);
		first = middle + unit;
		moments = late;
		count -= early;
	}
}

static void begin_run(struct timing_writer *writer,
		      const struct time_range *range)
{
	uint64_t unit = unit_of(range), run[RUN_WORDS] = {};

	if (range->first_ns != TIME_UNKNOWN) {
		run[RUN_SCALE] = range->exact ? SCALE_NANOSECOND :
						SCALE_QUANTUM;
		run[RUN_FIRST] = range->first_ns / unit;
		run[RUN_WIDTH] = (range->last_ns - range->first_ns) / unit;
		run[RUN_SPAN] = range->span_ns / unit;
		writer->any_known = true;
	}
	for (int i = 0; i < RUN_WORDS; i++)
		*ARRAY_APPEND(writer->runs, writer->nr_words) = run[i];
	memset(writer->history, 0, sizeof(writer->history));
	writer->size += (size_t)RUN_WORDS * VARINT_ROOM;
}

static bool ranges_equal(const struct time_range *a, const struct time_range *b)
{
	return a->first_ns == b->first_ns && a->last_ns == b->last_ns &&
	       a->span_ns == b->span_ns && a->exact == b->exact;
}

void timing_add(struct timing_writer *writer, const struct time_range *range,
		const struct moment *moments, size_t nr_moments, uint64_t count)
{
	if (writer->range != range &&
	    (!writer->range || !ranges_equal(writer->range, range)))
		begin_run(writer, range);
	writer->range = range;
	writer->runs[writer->nr_words - RUN_WORDS + RUN_ROWS]++;
	if (nr_moments)
		put_splits(writer, 1, range->first_ns, range->last_ns, moments,
			   moments + nr_moments, count);
}

bool timing_fill(const struct timing_writer *writer, Pprof__Profile *message)
{
	message->n_time_runs = writer->nr_words;
	message->time_runs = writer->runs;
	message->time_splits.len = writer->nr_bytes;
	message->time_splits.data = writer->splits;
	return writer->any_known;
}

void timing_clear(struct timing_writer *writer)
{
	*writer = (struct timing_writer){ .runs = writer->runs,
					  .splits = writer->splits };
}

void timing_writer_free(struct timing_writer *writer)
{
	free(writer->runs);
	free(writer->splits);
}

void timing_begin(struct timing_reader *reader, const Pprof__Profile *message)
{
	*reader = (struct timing_reader){ .message = message,
					  .moments = reader->moments };
}

static bool take_run(struct timing_reader *reader, const uint64_t *run)
{
	struct time_range *range = &reader->range;
	uint64_t unit;

	memset(reader->history, 0, sizeof(reader->history));
	reader->rows_left = run[RUN_ROWS];
	*range = (struct time_range){ TIME_UNKNOWN, TIME_UNKNOWN, 0,
				      run[RUN_SCALE] == SCALE_NANOSECOND };
	if (run[RUN_SCALE] == SCALE_UNKNOWN)
		return true;

	unit = unit_of(range);
	for (int i = RUN_FIRST; i < RUN_WORDS; i++)
		if (run[i] > TIME_LIMIT_NS / unit)
			return false;
	range->first_ns = run[RUN_FIRST] * unit;
	range->last_ns = range->first_ns + run[RUN_WIDTH] * unit;
	range->span_ns = run[RUN_SPAN] * unit;
	return run[RUN_SCALE] <= SCALE_QUANTUM &&
	       range->last_ns + range->span_ns <= TIME_LIMIT_NS;
}

bool timing_next(struct timing_reader *reader)
{
	const Pprof__Profile *message = reader->message;

	while (!reader->rows_left) {
		if (message->n_time_runs - reader->next_word < RUN_WORDS ||
		    !take_run(reader, &message->time_runs[reader->next_word]))
			return false;
		reader->next_word += RUN_WORDS;
	}
	reader->rows_left--;
	return true;
}

static bool take_bits(struct timing_reader *reader, unsigned int bits,
		      uint64_t *value)
{
	const ProtobufCBinaryData *splits = &reader->message->time_splits;

	if (bits > 8 * splits->len - reader->next_bit)
		return false;
	*value = 0;
	for (unsigned int i = 0; i < bits; i++, reader->next_bit++) {
		uint64_t byte = splits->data[reader->next_bit / 8];

		*value |= (byte >> reader->next_bit % 8 & 1) << i;
	}
	return true;
}

static bool take_predicted(struct timing_reader *reader,
			   struct prediction guess, uint64_t count,
			   uint64_t *early)
{
	uint64_t ones, bit, code;

	for (ones = 0; ones < RICE_ESCAPE; ones++) {
		if (!take_bits(reader, 1, &bit))
			return false;
		if (!bit)
			break;
	}
	if (ones == RICE_ESCAPE)
		return take_bits(reader, bits_for(count), early);
	if (!take_bits(reader, guess.low_bits, &code))
		return false;
	code |= ones << guess.low_bits;
	*early = code % 2 ? guess.early + (code + 1) / 2 :
			    guess.early - code / 2;
	return true;
}

static bool take_split(struct timing_reader *reader, unsigned int split,
		       uint64_t count, uint64_t *early)
{
	if (!is_predicted(split, count))
		return take_bits(reader, bits_for(count), early);
	if (!take_predicted(reader, predict(&reader->history[split], count),
			    count, early))
		return false;
	learn(&reader->history[split], *early, count);
	return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): as put_splits() */
static bool take_splits(struct timing_reader *reader, unsigned int split,
			uint64_t first, uint64_t last, uint64_t count)
{
	uint64_t unit = unit_of(&reader->range);

	while (count && first < last) {
		uint64_t middle = middle_of(first, last, unit), early;

		if (!take_split(reader, split, count, &early) ||
		    early > count ||
		    !take_splits(reader, half_of(split, false), first, middle,
				 early))
			return false;
		split = half_of(split, true);
		first = middle + unit;
		count -= early;
	}
	if (count)
		*ARRAY_APPEND(reader->moments, reader->nr_moments) =
			(struct moment){ first, count };
	return true;
}

bool timing_split(struct timing_reader *reader, uint64_t count)
{
	reader->nr_moments = 0;
	return take_splits(reader, 1, reader->range.first_ns,
			   reader->range.last_ns, count);
}

void timing_reader_free(struct timing_reader *reader)
{
	free(reader->moments);
}
