// SPDX-License-Identifier: GPL-2.0
/*
 * Runs several times a second, when a ring is half full, and on demand.
 *
 * When the event buffer is full, "buffer" drops samples as OProfile did.
 * "stream" leaves them in the rings, so that its capacity grows with the CPUs,
 * and drops them only if they must be named before a module goes.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "core/text.h"
#include "record/capture.h"
#include "record/cookie.h"
#include "record/drain.h"
#include "record/stats.h"
#include "record/symbols.h"

#define BUFFER_INTERVAL (HZ / 10)
#define STREAM_INTERVAL (HZ / 4)

#define MIN_BUFFER_WORDS 32UL
/* Holds the longest record, and the deepest sample. */
#define MIN_STREAM_WORDS 4096UL
#define MAX_BUFFER_WORDS (1UL << 25)

DEFINE_MUTEX(np_drain_mutex);
DECLARE_WAIT_QUEUE_HEAD(np_reader_wait);
struct np_event_buffer np_event_buffer;

static struct np_event_buffer *const out = &np_event_buffer;
static struct np_encoder *const encoder = &np_event_buffer.encoder;

static enum {
	STOPPED,
	RUNNING,
	STOPPING
} phase;
static unsigned long watershed;
/* The CPU that found the buffer full goes last the next time. */
static unsigned int first_cpu;

static void drain_in_background(struct work_struct *work);
static DECLARE_DELAYED_WORK(periodic_work, drain_in_background);
static DECLARE_WORK(early_work, drain_in_background);

static bool has_room(size_t words)
{
	return words <= out->end - encoder->next;
}

static void wake_reader(void)
{
	WRITE_ONCE(out->ready, true);
	wake_up_interruptible_poll(&np_reader_wait, EPOLLIN | EPOLLRDNORM);
}

/* Moves the unread words to the start. */
static void compact(void)
{
	unsigned long *first =
		PTR_ALIGN_DOWN((void *)out->unread, sizeof(long));
	long words = first - out->start;

	if (words <= 0)
		return;
	memmove(out->start, first, (encoder->next - first) * sizeof(long));
	encoder->next -= words;
	out->unread -= words * sizeof(long);
	if (out->eof)
		out->eof -= words * sizeof(long);
}

/* Settles cookies up to @cookie.  False if their records do not fit. */
static noinline bool announce_cookies(unsigned long cookie)
{
	struct np_stream_file file;
	const char *path;
	char *payload;
	size_t size;

	while (np_cookies_settled < cookie) {
		if (encoder->stream &&
		    !has_room(np_sized_words(sizeof(file) + PATH_MAX)))
			return false;
		path = np_cookie_settle(&file);
		if (!path)
			break;
		if (!encoder->stream)
			continue;
		size = strlen(path) + 1;
		payload = np_encode_sized(encoder, NP_CODE_FILE,
					  sizeof(file) + size);
		memcpy(payload, &file, sizeof(file));
		memcpy(payload + sizeof(file), path, size);
	}
	return true;
}

static bool announce_symbols(const struct np_record *record)
{
	unsigned int i;

	for (i = 0; i < record->nr_kernel; i++) {
		/* A call may be the last instruction of its function. */
		unsigned long address = record->kernel[i] - (i > 0);

		if (np_symbol_is_known(address))
			continue;
		if (!has_room(np_sized_words(NP_SYMBOL_PAYLOAD)))
			return false;
		np_symbol_announce(encoder, address);
	}
	return true;
}

static void count_stored(const struct np_record *record, unsigned int nr_user)
{
	struct np_drain_stats *stats = &np_drain_stats;

	if (nr_user < record->nr_user)
		stats->bt_no_mapping++;
	if (!record->nr_kernel) {
		stats->user++;
		return;
	}
	if (np_etext &&
	    (record->kernel[0] < np_stext || record->kernel[0] >= np_etext))
		stats->modules++;
	else
		stats->kernel++;
}

/* Encodes the sample or counts it as lost, unless there is no room for it. */
static noinline bool store(const struct np_record *record,
			   const struct np_task *task, unsigned int cpu)
{
	const struct np_frame *frames = np_record_user(record);
	unsigned long newest = task->exe;
	unsigned int nr_user;

	for (nr_user = 0; nr_user < record->nr_user; nr_user++) {
		if (!np_cookie_is_valid(frames[nr_user].cookie) ||
		    frames[nr_user].value == NP_ESCAPE)
			break;
		newest = max(newest, frames[nr_user].cookie);
	}
	if (unlikely(!nr_user && !record->nr_kernel)) {
		if (frames->cookie == NP_COOKIE_NO_MEMORY)
			np_drain_stats.no_memory++;
		else
			np_drain_stats.no_mapping++;
		return true;
	}

	if (newest > np_cookies_settled && !announce_cookies(newest))
		return false;
	if (encoder->stream && !announce_symbols(record))
		return false;
	if (!has_room(np_sample_words(encoder, record->nr_kernel + nr_user)))
		return false;
	np_encode_sample(encoder, cpu, task, record, nr_user);
	count_stored(record, nr_user);
	return true;
}

/* False if it met a full event buffer. */
static bool drain_cpu(struct np_cpu_buffer *buffer, unsigned int cpu, bool drop)
{
	struct np_task *task = &buffer->drained_task;
	struct np_ring *ring = &buffer->ring;
	unsigned long at = ring->tail, end = np_ring_end(ring);
	bool fitted = true;

	np_encode_restart(encoder);
	while (at != end) {
		const struct np_record *record = np_ring_at(ring, at);
		/* Pairs with finish() in resolve.c. */
		u8 flags = smp_load_acquire(&record->flags);

		if (flags & NP_RECORD_PENDING)
			break;
		if (flags & NP_RECORD_TASK) {
			*task = *np_record_task(record);
			if (!np_cookie_is_valid(task->exe))
				task->exe = NP_COOKIE_ANON;
			encoder->task_known = false;
		}
		if (has_room(2) && np_encode_repeat(encoder, record)) {
			np_drain_stats.user++;
		} else if (unlikely(!store(record, task, cpu))) {
			fitted = false;
			if (!drop)
				break;
			np_drain_stats.lost_overflow++;
			np_drain_stats.lost_words +=
				2 * (record->nr_kernel + record->nr_user);
		}
		at += record->size;
	}
	np_ring_consume(ring, at);
	/* While the reader is behind, it is the reader that drains. */
	if (fitted || drop)
		WRITE_ONCE(buffer->kicked, false);
	return fitted;
}

static bool put_counts(enum np_code code)
{
	u64 counts[NP_NR_COUNTS];

	if (!has_room(np_sized_words(sizeof(counts))))
		return false;
	np_stats_sum(counts);
	memcpy(np_encode_sized(encoder, code, sizeof(counts)), counts,
	       sizeof(counts));
	return true;
}

static void end_stream_pass(void)
{
	if (phase == RUNNING) {
		np_stats_advance_time();
		put_counts(NP_CODE_COUNTS);
	} else if (phase == STOPPING && !out->backlog &&
		   put_counts(NP_CODE_STOP)) {
		phase = STOPPED;
		out->ended = true;
		out->eof = out->eof ?: (char *)encoder->next;
	} else if (phase == STOPPING) {
		out->backlog = true;
	}
	np_symbols_forget_transient();
	if (out->unread != (char *)encoder->next)
		wake_reader();
}

static void drain(bool drop)
{
	unsigned int i, start = first_cpu;
	bool fitted = true, settled;

	lockdep_assert_held(&np_drain_mutex);
	drop |= !encoder->stream;
	compact();
	for (i = 0; i < nr_cpu_ids && (fitted || drop); i++) {
		unsigned int cpu = (start + i) % nr_cpu_ids;
		struct np_cpu_buffer *buffer =
			cpu_possible(cpu) ? np_cpu_buffer(cpu) : NULL;

		if (buffer && !drain_cpu(buffer, cpu, drop)) {
			fitted = false;
			first_cpu = cpu + 1;
		}
		cond_resched();
	}
	/* Let go of the open files of samples that were dropped. */
	settled = announce_cookies(ULONG_MAX);
	/* Behind a stalled reader, running out is what bounds them. */
	if (settled)
		np_cookies_replenish();

	out->backlog = !fitted && !drop;
	if (encoder->stream)
		end_stream_pass();
	else if (!fitted || !has_room(watershed + 1))
		wake_reader();
}

void np_drain_backlog(void)
{
	drain(false);
}

static void schedule_periodic(void)
{
	queue_delayed_work(system_highpri_wq, &periodic_work,
			   encoder->stream ? STREAM_INTERVAL : BUFFER_INTERVAL);
}

static void drain_in_background(struct work_struct *work)
{
	mutex_lock(&np_drain_mutex);
	if (phase == RUNNING) {
		drain(false);
		schedule_periodic();
	}
	mutex_unlock(&np_drain_mutex);
}

static void drain_early(void)
{
	queue_work(system_highpri_wq, &early_work);
}

/*
 * A module's text is freed after it is announced as going, and its init text
 * after it is announced as live.  Neither runs again, so once the rings are
 * empty no sample can be named after whatever takes its place.
 */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	np_capture_flush();
	mutex_lock(&np_drain_mutex);
	drain(state != MODULE_STATE_COMING);
	if (encoder->stream && state != MODULE_STATE_COMING)
		np_symbols_forget_modules();
	if (state == MODULE_STATE_COMING && phase == RUNNING && has_room(2))
		np_encode_code(encoder, NP_CODE_MODULE_LOADED);
	mutex_unlock(&np_drain_mutex);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int np_drain_start(bool traces, const char *description, struct np_error *why)
{
	size_t size = strlen(description) + 1;
	int err = 0;

	mutex_lock(&np_drain_mutex);
	compact();
	if (encoder->stream &&
	    (phase == STOPPING || !has_room(np_sized_words(size)))) {
		err = np_fail(why, -EBUSY,
			      "the reader has yet to read the last run");
		goto unlock;
	}
	if (encoder->stream)
		memcpy(np_encode_sized(encoder, NP_CODE_START, size),
		       description, size);
	np_stats_reset();
	encoder->traces = traces;
	out->ended = false;
	phase = RUNNING;
	schedule_periodic();
unlock:
	mutex_unlock(&np_drain_mutex);
	return err;
}

void np_drain_dump(void)
{
	np_capture_flush();
	mutex_lock(&np_drain_mutex);
	drain(false);
	if (!encoder->stream)
		wake_reader();
	mutex_unlock(&np_drain_mutex);
}

void np_drain_stop(void)
{
	/* No pass may take the run for drained while a record is pending. */
	np_capture_flush();
	mutex_lock(&np_drain_mutex);
	np_stats_advance_time();
	phase = encoder->stream ? STOPPING : STOPPED;
	mutex_unlock(&np_drain_mutex);
	cancel_delayed_work_sync(&periodic_work);
	cancel_work_sync(&early_work);
	np_drain_dump();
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

int np_drain_open(const struct np_session_settings *settings, bool stream,
		  struct np_error *why)
{
	size_t size = max(settings->buffer_size, stream ? MIN_STREAM_WORDS : 0);
	unsigned long *words;
	int err;

	err = check_sizes(settings, stream, why);
	if (err)
		return err;
	words = kvmalloc_array(NP_HEADROOM + size, sizeof(long),
			       GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!words || np_symbols_open()) {
		err = np_fail(why, -ENOMEM,
			      "no memory for a buffer_size of %zu", size);
		goto free_words;
	}
	if (np_cookies_open(stream))
		err = np_fail(why, -ENOMEM, "no memory for cookies");
	else
		err = np_capture_open(settings->cpu_buffer_size, drain_early,
				      why);
	if (err)
		goto close_cookies;

	mutex_lock(&np_drain_mutex);
	out->start = words + NP_HEADROOM;
	out->end = out->start + size;
	out->unread = (char *)out->start;
	encoder->next = out->start;
	encoder->stream = stream;
	watershed = settings->buffer_watershed;
	phase = STOPPED;
	if (stream) {
		np_encode_header(encoder);
		wake_reader();
	}
	mutex_unlock(&np_drain_mutex);

	/* This fails only for a block that is registered already. */
	register_module_notifier(&module_notifier);
	return 0;

close_cookies:
	np_cookies_close();
	np_symbols_close();
free_words:
	kvfree(words);
	return err;
}

void np_drain_close(void)
{
	unregister_module_notifier(&module_notifier);

	mutex_lock(&np_drain_mutex);
	/* Account for what a stalled reader left in the rings. */
	out->unread = (char *)out->start;
	encoder->next = out->start;
	out->end = out->start;
	drain(true);
	kvfree(out->start - NP_HEADROOM);
	*out = (struct np_event_buffer){};
	mutex_unlock(&np_drain_mutex);

	np_cookies_close();
	np_capture_close();
	np_symbols_close();
}
