// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "core/text.h"
#include "record/event_buffer.h"
#include "record/symbols.h"

#define MIN_BUFFER_WORDS 32UL
/* Holds the longest record, and the deepest sample. */
#define MIN_STREAM_WORDS 4096UL
#define MIN_WORDS_WITH_STACKS \
	(MIN_STREAM_WORDS + NP_STREAM_MAX_STACK_PAYLOAD / sizeof(long))
/* For a smaller stack, the checks of two user copies cost more than a memcpy(). */
#define MIN_HANDED_BYTES 1024
#define MAX_BUFFER_WORDS (1UL << 25)

bool np_read_add(struct np_read *read, const void *bytes, size_t size)
{
	bool copied;

	if (size > read->room - read->filled)
		return false;
	pagefault_disable();
	copied = !copy_to_user(read->to + read->filled, bytes, size);
	pagefault_enable();
	if (copied)
		read->filled += size;
	return copied;
}

void np_event_buffer_compact(struct np_event_buffer *out)
{
	unsigned long *first =
		PTR_ALIGN_DOWN((void *)out->unread, sizeof(long));
	long words = first - out->start;

	if (words <= 0)
		return;
	memmove(out->start, first, (out->encoder.next - first) * sizeof(long));
	out->encoder.next -= words;
	out->unread -= words * sizeof(long);
	if (out->eof)
		out->eof -= words * sizeof(long);
}

bool np_put_bytes(struct np_event_buffer *out, enum np_code code,
		  const void *payload, size_t size)
{
	if (!np_has_room(out, np_sized_words(size)))
		return false;
	np_encode_bytes(&out->encoder, code, payload, size);
	return true;
}

static bool put_cookie(struct np_event_buffer *out,
		       const struct np_cookie_info *info)
{
	const char *name = info->name ?: "";
	size_t name_size = strlen(name) + 1;
	size_t vdso_size = out->with_vdsos ? info->vdso_size : 0;
	/* Of a cgroup there is only the cookie, with which a file begins too. */
	size_t size = info->is_cgroup ? sizeof(info->file.cookie) :
					sizeof(info->file);
	char *payload;

	if (!np_has_room(out, np_sized_words(size + name_size) +
				      np_sized_words(vdso_size)))
		return false;
	payload = np_encode_sized(
		&out->encoder, info->is_cgroup ? NP_CODE_CGROUP : NP_CODE_FILE,
		size + name_size);
	memcpy(payload, &info->file, size);
	memcpy(payload + size, name, name_size);
	return !vdso_size ||
	       np_put_bytes(out, NP_CODE_VDSO, info->vdso, vdso_size);
}

bool np_put_cookies(struct np_event_buffer *out, unsigned long cookie)
{
	const struct np_cookie_info *info;

	if (out->announced >= cookie)
		return true;
	np_cookies_settle(out->cookies);
	while (out->announced < cookie &&
	       (info = np_cookie_from(out->cookies, out->announced + 1))) {
		if (out->encoder.stream && !put_cookie(out, info))
			return false;
		out->announced = info->file.cookie;
		np_cookies_announced(out->cookies, out->announced);
	}
	return true;
}

bool np_put_maps(struct np_event_buffer *out, struct np_maps *maps, u32 serial)
{
	struct np_ring *ring = &maps->ring;

	while ((!serial || (s32)(serial - maps->drained) > 0) &&
	       ring->tail != np_ring_end(ring)) {
		const struct np_maps_entry *entry =
			np_ring_at(ring, ring->tail);

		if (!np_put_cookies(out, entry->newest_cookie) ||
		    !np_put_bytes(out, NP_CODE_MAPS, &entry->maps, entry->size))
			return false;
		maps->drained = entry->maps.serial;
		np_ring_consume(ring, ring->tail +
					      offsetof(typeof(*entry), maps) +
					      entry->size);
	}
	return true;
}

static bool put_symbols(struct np_event_buffer *out,
			const struct np_record *record)
{
	for (unsigned int i = 0; i < record->nr_kernel; i++) {
		/* A call may be the last instruction of its function. */
		unsigned long address = record->kernel[i] - (i > 0);

		if (np_symbol_is_known(out->symbols, address))
			continue;
		if (!np_has_room(out, np_sized_words(NP_SYMBOL_PAYLOAD)))
			return false;
		np_symbol_announce(out->symbols, &out->encoder, address);
	}
	return true;
}

static u64 *count_of_place(struct np_drain_stats *stats,
			   const struct np_record *record)
{
	if (!record->nr_kernel)
		return &stats->user;
	if (np_etext &&
	    (record->kernel[0] < np_stext || record->kernel[0] >= np_etext))
		return &stats->modules;
	return &stats->kernel;
}

/* Stacks are nearly all of a stream's bytes, and a read spares them a copy. */
static void put_stack(struct np_event_buffer *out, char *payload,
		      const struct np_user_stack *stack)
{
	struct np_read read = out->read;

	if (stack->size >= MIN_HANDED_BYTES &&
	    np_read_add(&read, out->unread, payload - out->unread) &&
	    np_read_add(&read, &stack->header, stack->size)) {
		out->read = read;
		out->unread = payload + stack->size;
	} else {
		memcpy(payload, &stack->header, stack->size);
	}
}

/* A read that has had something ends where the next sample would not fit. */
static bool has_room_for_sample(const struct np_event_buffer *out, size_t words)
{
	const struct np_read *read = &out->read;

	return np_has_room(out, words) &&
	       (!read->filled || np_unread_bytes(out) + words * sizeof(long) <=
					 read->room - read->filled);
}

bool np_put_sample(struct np_event_buffer *out, const struct np_record *record,
		   const struct np_task *task, unsigned long cpu)
{
	const struct np_frame *frames = np_record_user(record);
	unsigned long newest = max(task->exe, task->cgroup);
	unsigned int nr_user, weight = np_record_weight(record);
	void *stack;

	for (nr_user = 0; nr_user < record->nr_user; nr_user++) {
		if (!np_cookie_is_valid(frames[nr_user].cookie) ||
		    frames[nr_user].value == NP_ESCAPE)
			break;
		newest = max(newest, frames[nr_user].cookie);
	}
	if (unlikely(!nr_user && !record->nr_kernel)) {
		if (frames->cookie == NP_COOKIE_NO_MEMORY)
			out->stats.no_memory += weight;
		else
			out->stats.no_mapping += weight;
		return true;
	}

	if (newest > out->announced && !np_put_cookies(out, newest))
		return false;
	if (out->symbols && !put_symbols(out, record))
		return false;
	if (!has_room_for_sample(out, np_sample_words(&out->encoder, record,
						      nr_user)))
		return false;
	stack = np_encode_sample(&out->encoder, cpu, task, record, nr_user);
	if (stack)
		put_stack(out, stack, np_record_stack(record));
	if (nr_user < record->nr_user)
		out->stats.bt_no_mapping += weight;
	*count_of_place(&out->stats, record) += weight;
	return true;
}

static int check_sizes(const struct np_session_settings *settings, bool stream,
		       struct np_error *why)
{
	if (settings->buffer_size > MAX_BUFFER_WORDS)
		return np_fail(why, -EINVAL,
			       "buffer_size must be %lu at most, not %lu",
			       MAX_BUFFER_WORDS, settings->buffer_size);
	if (settings->buffer_size / (PAGE_SIZE / sizeof(long)) >
	    totalram_pages() / 4)
		return np_fail(
			why, -ENOMEM,
			"a buffer_size of %lu would take over a quarter of memory",
			settings->buffer_size);
	if (stream)
		return 0;
	if (settings->buffer_watershed >= settings->buffer_size)
		return np_fail(why, -EINVAL,
			       "buffer_watershed must be below buffer_size");
	if (settings->buffer_size < MIN_BUFFER_WORDS)
		return np_fail(why, -EINVAL, "buffer_size must be %lu at least",
			       MIN_BUFFER_WORDS);
	return 0;
}

int np_event_buffer_open(struct np_event_buffer *out,
			 const struct np_session_settings *settings,
			 bool with_kernel, struct np_error *why)
{
	size_t size = settings->buffer_size;
	bool stream = out->encoder.stream;
	unsigned long *words;
	int err;

	err = check_sizes(settings, stream, why);
	if (err)
		return err;
	if (stream)
		size = max_t(size_t, size,
			     settings->stack_bytes ? MIN_WORDS_WITH_STACKS :
						     MIN_STREAM_WORDS);
	words = np_pages_alloc(&out->pages, (NP_HEADROOM + size) * sizeof(long),
			       NUMA_NO_NODE);
	with_kernel &= stream;
	out->symbols = words && with_kernel ? np_symbols_open() : NULL;
	if (!words || (with_kernel && !out->symbols)) {
		np_pages_free(&out->pages);
		return np_fail(why, -ENOMEM,
			       "no memory for a buffer_size of %zu", size);
	}

	out->start = words + NP_HEADROOM;
	out->end = out->start + size;
	out->unread = (char *)out->start;
	out->encoder.next = out->start;
	out->with_vdsos = settings->stack_bytes;
	if (stream)
		np_encode_header(&out->encoder);
	return 0;
}

void np_event_buffer_close(struct np_event_buffer *out)
{
	np_pages_free(&out->pages);
	np_symbols_close(out->symbols);
	*out = (struct np_event_buffer){ .stats = out->stats };
}
