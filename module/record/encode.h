/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the words of uapi/stream.h.  The caller checks that they fit. */
#ifndef _NMIPROF_ENCODE_H
#define _NMIPROF_ENCODE_H

#include "record/record.h"

#define NP_ESCAPE (~0UL)
/* The CPU of a sample that was taken of a thread on none. */
#define NP_NO_CPU (~1UL)

/**
 * struct np_encoder - where the next word goes, and what the reader knows
 * @next: in the event buffer
 * @stream: write the records that only "stream" has
 * @traces: bracket each sample, for it may have callers
 * @cpu_known: since np_encode_restart(), like the next four
 * @task_known: the caller clears it when the task changes
 * @time_known: likewise, when @time_ns does
 * @mode: NP_CODE_KERNEL, NP_CODE_USER or 0
 * @cookie: or NP_COOKIE_NONE
 * @time_ns: of the next sample
 * @nr_samples: counts those that are written
 */
struct np_encoder {
	unsigned long *next;
	bool stream;
	bool traces;
	bool cpu_known;
	bool task_known;
	bool time_known;
	unsigned int mode;
	unsigned long cookie;
	u64 time_ns;
	u64 nr_samples;
};

static inline size_t np_sized_words(size_t payload)
{
	return 3 + DIV_ROUND_UP(payload, sizeof(long));
}

/* The most that np_encode_sample() writes for @nr_user of its user frames. */
static inline size_t np_sample_words(const struct np_encoder *encoder,
				     const struct np_record *record,
				     unsigned int nr_user)
{
	/* The CPU, mode and task; a cookie and a pair for each frame. */
	size_t words = 3 + 2 + 7 + 5 * (record->nr_kernel + nr_user);

	if (encoder->traces)
		words += 3 * 2;
	if (encoder->stream)
		words += np_sized_words(sizeof(struct np_stream_thread)) +
			 np_sized_words(sizeof(u64)) +
			 np_sized_words(sizeof(struct np_stream_wall));
	if (record->flags & NP_RECORD_STACK)
		words += np_sized_words(np_record_stack(record)->size);
	return words;
}

static inline void np_encode_code(struct np_encoder *encoder, enum np_code code)
{
	*encoder->next++ = NP_ESCAPE;
	*encoder->next++ = code;
}

static inline void np_encode_value(struct np_encoder *encoder,
				   enum np_code code, unsigned long value)
{
	np_encode_code(encoder, code);
	*encoder->next++ = value;
}

static inline void np_encode_task(struct np_encoder *encoder, unsigned long tid,
				  unsigned long exe, unsigned long tgid)
{
	np_encode_value(encoder, NP_CODE_TASK, tid);
	*encoder->next++ = exe;
	np_encode_value(encoder, NP_CODE_TGID, tgid);
}

void np_encode_header(struct np_encoder *encoder);

/* Starts a sized record, and returns its payload for the caller to fill. */
void *np_encode_sized(struct np_encoder *encoder, enum np_code code,
		      size_t payload);

/* A whole sized record. */
void np_encode_bytes(struct np_encoder *encoder, enum np_code code,
		     const void *payload, size_t size);

/* Makes the next sample state its CPU, time, mode, task and cookie afresh. */
void np_encode_restart(struct np_encoder *encoder);

/*
 * Of the record's user frames, only the first @nr_user are written.  Returns where
 * the caller is to put its copy of a stack, or NULL.
 */
void *np_encode_sample(struct np_encoder *encoder, unsigned long cpu,
		       const struct np_task *task,
		       const struct np_record *record, unsigned int nr_user);

/* The most that np_encode_repeat() writes. */
static inline size_t np_repeat_words(const struct np_record *record)
{
	return 4 * 2 + 5 * (record->nr_kernel + record->nr_user);
}

static __always_inline void np_encode_mode(struct np_encoder *encoder,
					   enum np_code mode)
{
	if (encoder->mode != mode) {
		np_encode_code(encoder, mode);
		encoder->mode = mode;
	}
}

static __always_inline void np_encode_pair(struct np_encoder *encoder,
					   unsigned long value,
					   unsigned long counter)
{
	unsigned long *pair = encoder->next;

	encoder->next += 2;
	pair[0] = value;
	pair[1] = counter;
}

/*
 * The common case: a sample with no flags, in the task of the one before and in
 * files up to the cookie @announced.  False, with nothing added, for any other.
 * The reader must know its kernel functions.
 */
static __always_inline bool np_encode_repeat(struct np_encoder *encoder,
					     const struct np_record *record,
					     unsigned int nr_kernel,
					     unsigned long announced)
{
	const struct np_frame *frame =
		nr_kernel ? np_record_user(record) :
			    (const struct np_frame *)record->kernel;
	unsigned long counter = record->counter, left = record->nr_user;
	struct np_encoder ahead = *encoder;

	if (ahead.traces)
		np_encode_code(&ahead, NP_CODE_TRACE_BEGIN);
	if (nr_kernel)
		np_encode_mode(&ahead, NP_CODE_KERNEL);
	for (unsigned int i = 0; i < nr_kernel; i++, counter = 0)
		np_encode_pair(&ahead, record->kernel[i], counter);
	if (!nr_kernel || left) {
		np_encode_mode(&ahead, NP_CODE_USER);
		do {
			if (frame->cookie != ahead.cookie) {
				if (frame->cookie > announced)
					return false;
				ahead.cookie = frame->cookie;
				np_encode_value(&ahead, NP_CODE_COOKIE,
						ahead.cookie);
			}
			if (frame->value == NP_ESCAPE)
				return false;
			np_encode_pair(&ahead, frame++->value, counter);
			counter = 0;
		} while (--left);
	}
	if (ahead.traces && ahead.stream)
		np_encode_code(&ahead, NP_CODE_TRACE_END);
	encoder->next = ahead.next;
	encoder->mode = ahead.mode;
	encoder->cookie = ahead.cookie;
	encoder->nr_samples++;
	return true;
}

#endif
