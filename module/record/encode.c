// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "record/encode.h"

void np_encode_header(struct np_encoder *encoder)
{
	struct np_stream_header header = {
		.version = NP_STREAM_VERSION,
		.word_size = sizeof(long),
		.big_endian = IS_ENABLED(CONFIG_CPU_BIG_ENDIAN),
	};

	memcpy(header.magic, NP_STREAM_MAGIC, sizeof(header.magic));
	memcpy(encoder->next, &header, sizeof(header));
	encoder->next += sizeof(header) / sizeof(long);
}

void *np_encode_sized(struct np_encoder *encoder, enum np_code code,
		      size_t payload)
{
	size_t words = DIV_ROUND_UP(payload, sizeof(long));
	unsigned long *start;

	np_encode_value(encoder, code, payload);
	start = encoder->next;
	encoder->next += words;
	/* The padding must not show what the buffer's memory held before. */
	if (words)
		start[words - 1] = 0;
	return start;
}

void np_encode_bytes(struct np_encoder *encoder, enum np_code code,
		     const void *payload, size_t size)
{
	memcpy(np_encode_sized(encoder, code, size), payload, size);
}

void np_encode_restart(struct np_encoder *encoder)
{
	encoder->cpu_known = false;
	encoder->task_known = false;
	encoder->time_known = false;
	encoder->mode = 0;
	encoder->cookie = NP_COOKIE_NONE;
}

static void put_task(struct np_encoder *encoder, const struct np_task *task)
{
	const struct np_task_numbers *numbers = &task->numbers;
	struct np_stream_thread thread = { .cgroup = task->cgroup,
					   .uid = numbers->uid,
					   .own_tgid = numbers->own_tgid,
					   .flags = task->flags };

	np_encode_task(encoder, numbers->tid, task->exe, numbers->tgid);
	memcpy(thread.comm, task->comm, sizeof(thread.comm));
	if (encoder->stream)
		np_encode_bytes(encoder, NP_CODE_COMM, &thread, sizeof(thread));
	encoder->task_known = true;
}

void *np_encode_sample(struct np_encoder *encoder, unsigned long cpu,
		       const struct np_task *task,
		       const struct np_record *record, unsigned int nr_user)
{
	const struct np_frame *frame = np_record_user(record);
	unsigned int counter = record->counter;
	void *stack = NULL;
	unsigned int i;

	if (!encoder->cpu_known) {
		np_encode_value(encoder, NP_CODE_CPU, cpu);
		encoder->cpu_known = true;
	}
	if (!encoder->time_known && encoder->stream)
		np_encode_bytes(encoder, NP_CODE_TIME, &encoder->time_ns,
				sizeof(encoder->time_ns));
	encoder->time_known = true;
	if (record->flags & NP_RECORD_WALL)
		np_encode_bytes(encoder, NP_CODE_WALL, np_record_wall(record),
				sizeof(struct np_stream_wall));
	if (encoder->traces)
		np_encode_code(encoder, NP_CODE_TRACE_BEGIN);
	np_encode_mode(encoder,
		       record->nr_kernel ? NP_CODE_KERNEL : NP_CODE_USER);
	if (!encoder->task_known)
		put_task(encoder, task);

	/* Callers carry 0 for their event. */
	for (i = 0; i < record->nr_kernel; i++, counter = 0)
		np_encode_pair(encoder, record->kernel[i], counter);
	for (i = 0; i < nr_user; i++, frame++, counter = 0) {
		np_encode_mode(encoder, NP_CODE_USER);
		if (encoder->cookie != frame->cookie) {
			np_encode_value(encoder, NP_CODE_COOKIE, frame->cookie);
			encoder->cookie = frame->cookie;
		}
		np_encode_pair(encoder, frame->value, counter);
	}

	if (record->flags & NP_RECORD_STACK && nr_user)
		stack = np_encode_sized(encoder, NP_CODE_STACK,
					np_record_stack(record)->size);
	if (encoder->traces && encoder->stream)
		np_encode_code(encoder, NP_CODE_TRACE_END);
	encoder->nr_samples += np_record_weight(record);
	return stack;
}
