// SPDX-License-Identifier: GPL-2.0
/*
 * Runs several times a second, when a ring is half full, and on demand.
 *
 * When the event buffer is full, "buffer" drops samples as OProfile did.
 * "stream" leaves them in the rings, so that its capacity grows with the CPUs,
 * and drops them only if they must be named before a module goes.
 *
 * If samples have copies of stacks, the reader is first asked to make the pass.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "record/drain.h"
#include "record/symbols.h"

#define BUFFER_INTERVAL (HZ / 10)
#define STREAM_INTERVAL (HZ / 4)
/* Samples wait in the reader for the tables that the first ones make it fetch. */
#define FIRST_INTERVAL (HZ / 64)
#define READER_GRACE max(HZ / 100, 2)
#define PENDING_POLL_US 100

/**
 * struct pass - one round of the rings
 * @drop: samples that do not fit are lost, not left in their ring
 * @patience: the jiffies for which it waits for records that are pending
 * @began: the jiffies at its start
 * @fitted: no sample has found the event buffer full
 * @emptied: no ring has been left with a record
 */
struct pass {
	bool drop;
	unsigned long patience;
	unsigned long began;
	bool fitted;
	bool emptied;
};

/* All that was pending at the start of a pass is resolved within this. */
#define FOR_THOSE_SO_FAR (2 * NP_RESOLVE_TIMEOUT)
#define FOR_ALL MAX_JIFFY_OFFSET

static void wake_reader(struct np_drain *drain)
{
	WRITE_ONCE(drain->ready, true);
	wake_up_interruptible_poll(&drain->reader_wait, EPOLLIN | EPOLLRDNORM);
}

static bool is_pending(const struct np_record *record, const struct pass *pass)
{
	/* Pairs with finish() in resolve.c. */
	while (smp_load_acquire(&record->flags) & NP_RECORD_PENDING) {
		if (jiffies - pass->began >= pass->patience)
			return true;
		usleep_range(PENDING_POLL_US, 4 * PENDING_POLL_US);
	}
	return false;
}

static void take_context(struct np_encoder *encoder,
			 struct np_cpu_buffer *buffer,
			 const struct np_record *record)
{
	struct np_task *task = &buffer->drained_task;

	if (record->flags & NP_RECORD_TASK) {
		*task = *np_record_task(record);
		if (!np_cookie_is_valid(task->exe))
			task->exe = NP_COOKIE_ANON;
		if (!np_cookie_is_valid(task->cgroup))
			task->cgroup = 0;
		encoder->task_known = false;
	}
	if (record->flags & NP_RECORD_TIME) {
		buffer->drained_time = *np_record_time(record);
		encoder->time_ns = buffer->drained_time;
		encoder->time_known = false;
	}
}

static bool put_maps_of(struct np_drain *drain, struct np_cpu_buffer *buffer,
			const struct np_record *record)
{
	const struct np_stream_stack *stack = &np_record_stack(record)->header;

	if (!(record->flags & NP_RECORD_STACK) || !stack->maps_serial)
		return true;
	return np_put_maps(&drain->out,
			   stack->maps_writer == nr_cpu_ids ?
				   drain->capture->buffers.resolver.maps :
				   buffer->resolver->maps,
			   stack->maps_serial);
}

/* False if the record is to stay in its ring. */
static noinline bool take_record(struct np_drain *drain,
				 struct np_cpu_buffer *buffer,
				 unsigned long cpu,
				 const struct np_record *record,
				 struct pass *pass)
{
	struct np_event_buffer *out = &drain->out;

	if (is_pending(record, pass))
		return false;
	take_context(&out->encoder, buffer, record);
	if (!put_maps_of(drain, buffer, record) ||
	    !np_put_sample(out, record, &buffer->drained_task, cpu)) {
		pass->fitted = false;
		if (!pass->drop)
			return false;
		out->stats.lost_overflow += np_record_weight(record);
		out->stats.lost_words +=
			2 * (record->nr_kernel + record->nr_user);
	}
	/* If it was lost, the next must not pass for a repeat of the last. */
	out->encoder.task_known &= out->encoder.time_known;
	return true;
}

/* A call may be the last instruction of its function. */
static __always_inline bool has_known_symbols(const struct np_known_core *core,
					      const struct np_record *record)
{
	if (!np_in_known_core(core, record->kernel[0]))
		return false;
	for (unsigned int i = 1; i < record->nr_kernel; i++)
		if (!np_in_known_core(core, record->kernel[i] - 1))
			return false;
	return true;
}

/* Goes as far as samples are plain, with all that it needs in registers. */
static __always_inline unsigned long
take_repeats(struct np_event_buffer *out, const struct np_ring *ring,
	     unsigned long at, unsigned long end, bool traces)
{
	const unsigned long announced = out->announced, mask = ring->size - 1;
	const struct np_known_core core = np_symbols_core(out->symbols);
	const unsigned long *limit = out->end;
	struct np_encoder encoder = out->encoder;
	const char *data = ring->data;
	unsigned long in_kernel = 0;

	if (!encoder.task_known)
		return at;
	encoder.traces = traces;
	while (at != end) {
		const struct np_record *record =
			(const void *)data + (at & mask);

		/* Pairs with finish() in resolve.c. */
		if (smp_load_acquire(&record->flags) ||
		    encoder.next + np_repeat_words(record) > limit)
			break;
		if (likely(!record->nr_kernel)) {
			if (!np_encode_repeat(&encoder, record, 0, announced))
				break;
		} else if (has_known_symbols(&core, record) &&
			   np_encode_repeat(&encoder, record, record->nr_kernel,
					    announced)) {
			in_kernel++;
		} else {
			break;
		}
		at += record->units * NP_RECORD_UNIT;
	}
	out->stats.kernel += in_kernel;
	out->stats.user +=
		encoder.nr_samples - out->encoder.nr_samples - in_kernel;
	out->encoder.nr_samples = encoder.nr_samples;
	out->encoder.mode = encoder.mode;
	out->encoder.cookie = encoder.cookie;
	out->encoder.next = encoder.next;
	return at;
}

static void drain_ring(struct np_drain *drain, struct np_cpu_buffer *buffer,
		       unsigned long cpu, struct pass *pass)
{
	struct np_event_buffer *out = &drain->out;
	struct np_ring *ring = &buffer->ring;
	unsigned long at = ring->tail, end = np_ring_end(ring);

	np_encode_restart(&out->encoder);
	out->encoder.time_ns = buffer->drained_time;
	while (at != end) {
		const struct np_record *record = np_ring_at(ring, at);

		if (!take_record(drain, buffer, cpu, record, pass))
			break;
		at += record->units * NP_RECORD_UNIT;
		/* After a copy of a stack, expect another. */
		if (record->flags & NP_RECORD_STACK)
			continue;
		at = out->encoder.traces ?
			     take_repeats(out, ring, at, end, true) :
			     take_repeats(out, ring, at, end, false);
	}
	np_ring_consume(ring, at);
	pass->emptied &= at == end;
	/* A list whose samples were all lost must not stay in the way. */
	if (at == end && buffer->resolver->maps)
		np_put_maps(out, buffer->resolver->maps, 0);
	/* While the reader is behind, it is the reader that drains. */
	if (pass->fitted || pass->drop)
		WRITE_ONCE(buffer->kicked, false);
}

static void drain_rings(struct np_drain *drain, struct pass *pass)
{
	struct np_event_buffer *out = &drain->out;
	unsigned int start = drain->first_writer;

	lockdep_assert_held(&drain->lock);
	pass->drop |= !out->encoder.stream;
	pass->began = jiffies;
	pass->fitted = true;
	pass->emptied = true;
	np_event_buffer_compact(out);
	for (unsigned int i = 0;
	     i < np_nr_writers() && (pass->fitted || pass->drop); i++) {
		unsigned int writer = (start + i) % np_nr_writers();
		struct np_cpu_buffer *buffer =
			np_buffer_of(&drain->capture->buffers, writer);

		if (!np_buffer_has_ring(buffer))
			continue;
		drain_ring(drain, buffer,
			   writer == nr_cpu_ids ? NP_NO_CPU : writer, pass);
		if (!pass->fitted)
			drain->first_writer = writer + 1;
		cond_resched();
	}
	if (pass->emptied && drain->capture->buffers.resolver.maps)
		np_put_maps(out, drain->capture->buffers.resolver.maps, 0);
	/* This also settles the cookies of samples that are still to come. */
	np_put_cookies(out, ULONG_MAX);
	out->stats.stored = out->encoder.nr_samples;
	drain->backlog = !pass->fitted && !pass->drop;
}

static bool put_counts(struct np_drain *drain, enum np_code code)
{
	u64 counts[NP_NR_COUNTS];

	np_stats_sum(&drain->out.stats, &drain->capture->buffers, counts);
	return np_put_bytes(&drain->out, code, counts, sizeof(counts));
}

/* Goes on from where the last call found the event buffer full. */
static void finish_run(struct np_drain *drain, bool drop)
{
	struct np_event_buffer *out = &drain->out;
	struct pass pass = { .drop = drop, .patience = FOR_ALL };
	bool swept;

	do {
		swept = !drain->waits || np_waits_sweep(drain->waits);
		drain_rings(drain, &pass);
	} while (!swept && pass.fitted);

	drain->backlog = !swept || drain->backlog ||
			 !put_counts(drain, NP_CODE_STOP);
	if (drain->backlog)
		return;
	drain->phase = NP_DRAIN_STOPPED;
	drain->ended = true;
	out->eof = out->eof ?: (char *)out->encoder.next;
}

static void make_pass(struct np_drain *drain, struct pass pass)
{
	struct np_event_buffer *out = &drain->out;

	if (drain->phase == NP_DRAIN_STOPPING)
		finish_run(drain, pass.drop);
	else
		drain_rings(drain, &pass);

	if (!out->encoder.stream) {
		if (!pass.fitted || !np_has_room(out, drain->watershed + 1))
			wake_reader(drain);
		return;
	}
	if (drain->phase == NP_DRAIN_RUNNING &&
	    (pass.fitted || !out->read.filled)) {
		np_stats_advance_time(&out->stats, &drain->capture->buffers);
		put_counts(drain, NP_CODE_COUNTS);
	}
	if (out->symbols)
		np_symbols_forget_transient(out->symbols);
	if (out->unread != (char *)out->encoder.next)
		wake_reader(drain);
}

void np_drain_backlog(struct np_drain *drain, struct np_read *read)
{
	drain->out.read = *read;
	make_pass(drain, (struct pass){});
	*read = drain->out.read;
	drain->out.read = (struct np_read){};
}

static bool has_copies(const struct np_drain *drain)
{
	return drain->capture->stack_bytes && drain->out.encoder.stream;
}

static unsigned long usual_interval(const struct np_drain *drain)
{
	return drain->out.encoder.stream ? STREAM_INTERVAL : BUFFER_INTERVAL;
}

static void schedule_periodic(struct np_drain *drain)
{
	queue_delayed_work(system_highpri_wq, &drain->periodic_work,
			   drain->interval);
	drain->interval = min_t(unsigned long, 2 * drain->interval,
				usual_interval(drain));
}

static void leave_to_reader(struct np_drain *drain)
{
	np_cookies_settle(drain->out.cookies);
	drain->backlog = true;
	wake_reader(drain);
	queue_delayed_work(system_highpri_wq, &drain->tardy_work, READER_GRACE);
}

static void drain_if_running(struct np_drain *drain)
{
	if (drain->phase != NP_DRAIN_RUNNING)
		np_cookies_settle(drain->out.cookies);
	else if (has_copies(drain))
		leave_to_reader(drain);
	else
		make_pass(drain, (struct pass){});
}

static void drain_for_tardy_reader(struct work_struct *work)
{
	struct np_drain *drain =
		container_of(work, struct np_drain, tardy_work.work);

	mutex_lock(&drain->lock);
	if (drain->phase == NP_DRAIN_RUNNING && drain->backlog)
		make_pass(drain, (struct pass){});
	mutex_unlock(&drain->lock);
}

static void drain_periodically(struct work_struct *work)
{
	struct np_drain *drain =
		container_of(work, struct np_drain, periodic_work.work);

	mutex_lock(&drain->lock);
	drain_if_running(drain);
	if (drain->phase == NP_DRAIN_RUNNING && drain->waits)
		np_waits_sweep(drain->waits);
	if (drain->phase != NP_DRAIN_STOPPED ||
	    (drain->brief_pins && np_cookie_next_pinned(drain->out.cookies, 1)))
		schedule_periodic(drain);
	mutex_unlock(&drain->lock);
}

static void drain_early(struct work_struct *work)
{
	struct np_drain *drain =
		container_of(work, struct np_drain, early_work);

	mutex_lock(&drain->lock);
	drain_if_running(drain);
	mutex_unlock(&drain->lock);
}

/*
 * A module's text is freed after it is announced as going, and its init text
 * after it is announced as live.  Neither runs again, so once the rings are
 * empty no sample can be named after whatever takes its place.
 */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	struct np_drain *drain =
		container_of(block, typeof(*drain), module_notifier);
	struct np_event_buffer *out = &drain->out;
	bool is_coming = state == MODULE_STATE_COMING;

	mutex_lock(&drain->lock);
	make_pass(drain, (struct pass){ !is_coming, FOR_THOSE_SO_FAR });
	if (out->symbols && !is_coming)
		np_symbols_forget_modules(out->symbols);
	if (is_coming && drain->phase == NP_DRAIN_RUNNING &&
	    np_has_room(out, 2))
		np_encode_code(&out->encoder, NP_CODE_MODULE_LOADED);
	mutex_unlock(&drain->lock);
	return NOTIFY_OK;
}

int np_drain_start(struct np_drain *drain, bool traces, const char *description,
		   struct np_error *why)
{
	struct np_event_buffer *out = &drain->out;
	int err = 0;

	mutex_lock(&drain->lock);
	np_event_buffer_compact(out);
	if (out->encoder.stream &&
	    (drain->phase == NP_DRAIN_STOPPING ||
	     !np_put_bytes(out, NP_CODE_START, description,
			   strlen(description) + 1))) {
		err = np_fail(why, -EBUSY,
			      "the reader has yet to read the last run");
		goto unlock;
	}
	np_capture_reset(drain->capture);
	np_stats_reset(&out->stats, &drain->capture->buffers);
	out->encoder.nr_samples = 0;
	out->encoder.traces = traces;
	drain->ended = false;
	drain->phase = NP_DRAIN_RUNNING;
	drain->interval = has_copies(drain) ? FIRST_INTERVAL :
					      usual_interval(drain);
	schedule_periodic(drain);
unlock:
	mutex_unlock(&drain->lock);
	return err;
}

static void dump(struct np_drain *drain, unsigned long patience)
{
	make_pass(drain, (struct pass){ .patience = patience });
	if (!drain->out.encoder.stream)
		wake_reader(drain);
}

void np_drain_dump(struct np_drain *drain)
{
	mutex_lock(&drain->lock);
	dump(drain, FOR_THOSE_SO_FAR);
	mutex_unlock(&drain->lock);
}

void np_drain_stop(struct np_drain *drain)
{
	mutex_lock(&drain->lock);
	np_stats_advance_time(&drain->out.stats, &drain->capture->buffers);
	drain->phase = drain->out.encoder.stream ? NP_DRAIN_STOPPING :
						   NP_DRAIN_STOPPED;
	dump(drain, FOR_ALL);
	mutex_unlock(&drain->lock);
}

void np_drain_init(struct np_drain *drain, struct np_capture *capture)
{
	mutex_init(&drain->lock);
	init_waitqueue_head(&drain->reader_wait);
	INIT_DELAYED_WORK(&drain->periodic_work, drain_periodically);
	INIT_WORK(&drain->early_work, drain_early);
	INIT_DELAYED_WORK(&drain->tardy_work, drain_for_tardy_reader);
	drain->capture = capture;
	capture->buffers.drain_work = &drain->early_work;
}

int np_drain_open(struct np_drain *drain,
		  const struct np_session_settings *settings, bool stream,
		  bool with_kernel, struct np_error *why)
{
	const struct np_buffers_request request = { settings->cpu_buffer_size,
						    settings->stack_bytes,
						    settings->wall };
	struct np_event_buffer out = { .encoder.stream = stream };
	struct np_cookies *cookies;
	int err;

	cookies = np_cookies_open(
		(stream ? NP_COOKIES_SPECIAL : 0) |
			(settings->brief_pins ? NP_COOKIES_BRIEF_PINS : 0),
		&drain->early_work);
	if (!cookies)
		return np_fail(why, -ENOMEM, "no memory for cookies");
	out.cookies = cookies;
	err = np_event_buffer_open(&out, settings, with_kernel, why);
	if (err)
		goto close_cookies;
	err = np_buffers_open(&drain->capture->buffers, &request, cookies, why);
	if (err)
		goto close_out;

	mutex_lock(&drain->lock);
	drain->out = out;
	drain->watershed = settings->buffer_watershed;
	drain->brief_pins = settings->brief_pins;
	if (stream)
		wake_reader(drain);
	mutex_unlock(&drain->lock);

	drain->module_notifier.notifier_call = with_kernel ? module_changed :
							     NULL;
	/* This fails only for a block that is registered already. */
	if (with_kernel)
		register_module_notifier(&drain->module_notifier);
	return 0;

close_out:
	np_event_buffer_close(&out);
close_cookies:
	np_cookies_close(cookies);
	return err;
}

void np_drain_close(struct np_drain *drain)
{
	struct np_event_buffer *out = &drain->out;
	struct np_cookies *cookies = out->cookies;

	if (drain->module_notifier.notifier_call)
		unregister_module_notifier(&drain->module_notifier);

	mutex_lock(&drain->lock);
	/* Account for what a stalled reader left in the rings. */
	out->unread = (char *)out->start;
	out->encoder.next = out->start;
	out->end = out->start;
	out->eof = NULL;
	drain_rings(drain, &(struct pass){ true, FOR_ALL });
	drain->phase = NP_DRAIN_STOPPED;
	drain->brief_pins = false;
	drain->backlog = false;
	mutex_unlock(&drain->lock);

	/* With the rings gone, nothing queues these again. */
	np_buffers_close(&drain->capture->buffers);
	cancel_delayed_work_sync(&drain->periodic_work);
	cancel_work_sync(&drain->early_work);
	cancel_delayed_work_sync(&drain->tardy_work);

	mutex_lock(&drain->lock);
	np_event_buffer_close(out);
	WRITE_ONCE(drain->ready, false);
	mutex_unlock(&drain->lock);
	np_cookies_close(cookies);
}
