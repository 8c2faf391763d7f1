// SPDX-License-Identifier: GPL-2.0
/*
 * stream-properties SEED: random samples go through the module's own encoder,
 * are recast in each word size and byte order, and are decoded in random pieces.
 * The profile must hold just those samples.  A stream cut anywhere must hold just
 * the whole ones, and one with bytes changed must be decoded or refused.
 */
#include "support/kernel/kernel.h"

#include <byteswap.h>
#include <inttypes.h>
#include <stdio.h>

#include "lib/stream/stream.h"
#include "lib/base/util.h"
#include "record/encode.c" /* NOLINT(bugprone-suspicious-include) */

#define SAMPLES 400
#define FILES 5
#define MAX_WORDS (SAMPLES * 1400)
#define STEXT 0xc1000000UL
#define FUNCTION_SIZE 64UL
#define FUNCTIONS 50UL
#define MODULE_BASE (STEXT + FUNCTIONS * FUNCTION_SIZE)

static unsigned long words[MAX_WORDS];
static struct np_encoder encoder = { .next = words, .stream = true };

static unsigned short seed[3];
static bool repetitive;

/* After each sample: the words so far, and the sum of the samples' hashes. */
static size_t ends[SAMPLES];
static uint64_t sums[SAMPLES];

static unsigned long below(unsigned long limit)
{
	return lrand48() % limit;
}

/* The payload is @fixed, then @text, in which a bar stands for a NUL. */
static void put_record(enum np_code code, const void *fixed, size_t size,
		       const char *text)
{
	char *payload =
		np_encode_sized(&encoder, code, size + strlen(text) + 1);

	memcpy(payload, fixed, size);
	strcpy(payload + size, text);
	*strchrnul(payload + size, '|') = '\0';
}

static void put_preamble(void)
{
	char text[128];

	np_encode_header(&encoder);
	snprintf(text, sizeof(text),
		 "event 0 cycles 9 events 0\nevent 3 branches 9 events 0\n"
		 "a-later-key 1\ntext %lx %lx\n",
		 STEXT, MODULE_BASE);
	put_record(NP_CODE_START, "", 0, text);
	put_record(NP_CODE_SIZED + 1000, "", 0, "a later record");

	for (int i = 1; i <= FILES; i++) {
		struct np_stream_file file = { .cookie = i };

		snprintf(text, sizeof(text), "/file%d", i);
		put_record(NP_CODE_FILE, &file, sizeof(file), text);
	}
	for (unsigned long i = 0; i < 2 * FUNCTIONS; i++) {
		struct np_stream_symbol symbol = {
			STEXT + i * FUNCTION_SIZE, FUNCTION_SIZE,
			i < FUNCTIONS ? 0 : MODULE_BASE
		};

		snprintf(text, sizeof(text), "f%lu|%s", i,
			 i < FUNCTIONS ? "" : "[mod]");
		put_record(NP_CODE_SYMBOL, &symbol, sizeof(symbol), text);
	}
}

static uint64_t hash_frame(uint64_t hash, const char *path, uint64_t offset,
			   const char *name)
{
	return hash_string(hash_word(hash_string(hash, path), offset), name);
}

static uint64_t hash_context(const char *event, const struct context *context)
{
	uint64_t hash = hash_word(hash_string(0, event), context->cpu);

	hash = hash_word(hash_word(hash, context->pid), context->tid);
	return hash_string(hash_string(hash, context->comm), context->exe);
}

static const char *path_of(unsigned long cookie, const char *none)
{
	static char path[32];

	snprintf(path, sizeof(path), "/file%lu", cookie);
	return cookie ? path : none;
}

/* Fills the record's frames, and returns what they should decode to. */
static uint64_t make_frames(struct np_record *record, uint64_t hash)
{
	struct np_frame *frames = np_record_user(record);
	char name[32];

	for (int i = 0; i < record->nr_kernel; i++) {
		unsigned long offset = below(2 * FUNCTIONS * FUNCTION_SIZE);
		unsigned long module = MODULE_BASE - STEXT;

		record->kernel[i] = STEXT + offset + (i > 0);
		snprintf(name, sizeof(name), "f%lu", offset / FUNCTION_SIZE);
		hash = hash_frame(hash, offset < module ? "[kernel]" : "[mod]",
				  offset % module, name);
	}
	for (int i = 0; i < record->nr_user; i++) {
		unsigned long offset = below(below(2) ? 3 : 1 << 30);

		frames[i] =
			(struct np_frame){ offset + (i > 0), below(FILES + 1) };
		hash = hash_frame(hash, path_of(frames[i].cookie, "[anon]"),
				  offset, "");
	}
	return hash;
}

static uint64_t put_sample(struct np_record *record)
{
	static struct np_task task;
	static unsigned int cpu;
	unsigned int depth = 1;
	const unsigned long *start = encoder.next;
	struct context context;
	uint64_t hash;

	if (repetitive)
		srand48(nrand48(seed));
	if (!task.numbers.tid || !below(20)) {
		np_encode_restart(&encoder);
		cpu = below(300);
	}
	if (!task.numbers.tid || !below(repetitive ? 40 : 5)) {
		task = (struct np_task){ .exe = below(FILES + 1) };
		task.numbers.tid = 1 + (int)below(99999);
		task.numbers.tgid = (int)below(3);
		memset(task.comm, 1 + (int)below(255), below(TASK_COMM_LEN));
		encoder.task_known = false;
	}
	/* Few samples differ, as in a hot loop. */
	if (repetitive)
		srand48((long)below(6));
	if (encoder.traces)
		depth = below(50) ? 1 + below(8) : NP_STREAM_MAX_DEPTH + 1;
	record->counter = 3 * below(2);
	record->nr_kernel = below(depth + 1);
	record->nr_user = depth - record->nr_kernel;

	context = (struct context){ .pid = task.numbers.tgid,
				    .tid = task.numbers.tid,
				    .cpu = cpu,
				    .comm = task.comm,
				    .exe = path_of(task.exe, "") };
	hash = make_frames(record,
			   hash_context(record->counter ? "branches" : "cycles",
					&context));

	if (!encoder.task_known ||
	    !np_encode_repeat(&encoder, record, record->nr_kernel, FILES - 1))
		np_encode_sample(&encoder, cpu, &task, record, record->nr_user);
	if ((size_t)(encoder.next - start) >
	    np_sample_words(&encoder, record, record->nr_user))
		die("a sample took more words than were reckoned for it");
	return hash;
}

static uint64_t hash_profile(const struct profile *profile)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		uint64_t hash =
			hash_context(profile->events[sample->event].name,
				     &profile->contexts[sample->context]);

		for (int j = 0; j < sample->depth; j++) {
			uint32_t id = profile_frames(profile, sample)[j];
			const struct location *at = &profile->locations[id];

			hash = hash_frame(
				hash, location_mapping(profile, id)->path,
				at->offset,
				at->function == PROFILE_NONE ?
					"" :
					profile->functions[at->function].name);
		}
		sum += hash * sample->count;
	}
	return sum;
}

struct recast {
	size_t word_size;
	bool swap;
	char *bytes;
	size_t size;
	size_t ends[SAMPLES];
};

static void put_number(struct recast *out, uint64_t value, size_t size)
{
	bool big = out->swap != (BYTE_ORDER == BIG_ENDIAN);

	for (size_t i = 0; i < size; i++)
		out->bytes[out->size++] =
			(char)(value >> 8 * (big ? size - 1 - i : i));
}

/* Returns the word after the payload. */
static const unsigned long *recast_payload(struct recast *out,
					   const unsigned long *record)
{
	size_t length = record[2], start = out->size, done = 0;
	bool has_numbers = record[1] == NP_CODE_FILE ||
			   record[1] == NP_CODE_SYMBOL;
	uint64_t number;

	/* Both begin with three of 64 bits; a file's next two are 0 here. */
	for (; has_numbers && done < 3 * sizeof(number);
	     done += sizeof(number)) {
		memcpy(&number, (const char *)&record[3] + done,
		       sizeof(number));
		put_number(out, number, sizeof(number));
	}
	memcpy(out->bytes + out->size, (const char *)&record[3] + done,
	       length - done);
	out->size =
		start + DIV_ROUND_UP(length, out->word_size) * out->word_size;
	return record + np_sized_words(length);
}

static void recast(struct recast *out)
{
	struct np_stream_header header;
	const unsigned long *word = words + sizeof(header) / sizeof(long);

	memcpy(&header, words, sizeof(header));
	header.word_size = out->word_size;
	header.big_endian ^= out->swap;
	out->bytes = xcalloc(MAX_WORDS, sizeof(uint64_t));
	memcpy(out->bytes, &header, sizeof(header));
	out->size = sizeof(header);

	for (int sample = 0; sample < SAMPLES;) {
		unsigned long code = word[0] == NP_ESCAPE ? word[1] : 0;
		int count = 2 + (code == NP_CODE_TASK) +
			    (code >= NP_CODE_SIZED || code == NP_CODE_TGID ||
			     (code && code <= NP_CODE_COOKIE));

		for (int i = 0; i < count; i++)
			put_number(out,
				   word[i] == NP_ESCAPE ? UINT64_MAX : word[i],
				   out->word_size);
		word = code >= NP_CODE_SIZED ? recast_payload(out, word) :
					       word + count;
		if (word == words + ends[sample])
			out->ends[sample++] = out->size;
	}
}

/* As the recorder does, it forgets samples and locations between pieces. */
static bool decode(const char *bytes, size_t size, uint64_t *sum)
{
	struct profile profile = {};
	struct stream *stream = stream_new(&profile, NULL);
	bool good = true;

	for (*sum = 0; size && good;) {
		size_t room, piece = 1 + below(below(4) ? 40 : 4000);
		void *space = stream_space(stream, &room);

		piece = piece < size ? piece : size;
		memcpy(space, bytes, piece);
		good = stream_decode(stream, piece);
		bytes += piece;
		size -= piece;
		if (!size || !below(10)) {
			*sum += hash_profile(&profile);
			profile_forget_locations(&profile);
		}
	}
	stream_free(stream);
	profile_free(&profile);
	return good;
}

static void check_cut(const struct recast *form, size_t size)
{
	uint64_t sum, wanted = 0;

	for (int i = 0; i < SAMPLES && form->ends[i] <= size; i++)
		wanted = sums[i];
	if (!decode(form->bytes, size, &sum) || sum != wanted)
		die("%zu-byte words, %s: %zu of %zu bytes decode wrongly",
		    form->word_size, form->swap ? "swapped" : "in our order",
		    size, form->size);
}

int main(int argc, char **argv)
{
	struct np_record *record =
		xcalloc(1, NP_RECORD_MAX_SIZE(NP_STREAM_MAX_DEPTH));
	uint64_t sum = 0;

	if (argc != 2)
		die("usage: stream-properties SEED");
	seed[1] = parse_option_number("SEED", argv[1], 0, UINT16_MAX);
	srand48(seed[1]);
	encoder.traces = seed[1] & 1;
	repetitive = seed[1] & 2;
	put_preamble();
	for (int i = 0; i < SAMPLES; i++) {
		sum += put_sample(record);
		sums[i] = sum;
		ends[i] = encoder.next - words;
	}
	free(record);
	srand48(nrand48(seed));

	for (int i = 0; i < 4; i++) {
		struct recast form = { i & 1 ? 4 : 8, .swap = i & 2 };

		recast(&form);
		check_cut(&form, form.size);
		for (int j = 0; j < 10; j++)
			check_cut(&form, below(form.size));
		for (int j = 0; j < 10; j++) {
			form.bytes[below(form.size)] = (char)below(256);
			decode(form.bytes, form.size, &sum);
		}
		free(form.bytes);
	}
	return 0;
}
