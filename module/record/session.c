// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/utsname.h>

#include "compat/task.h"
#include "core/access.h"
#include "core/text.h"
#include "record/detail.h"
#include "record/session.h"
#include "record/take.h"

#define DESCRIPTION_SIZE 4096
/* Threads whose waits are followed. */
#define MAX_THREADS 65536
#define USER_MAX_THREADS 16384

/* Hard interrupt context. */
static void sample_wall(struct np_sampler *sampler, struct pt_regs *regs,
			bool late)
{
	struct np_session *session =
		container_of(sampler, struct np_session, events[0].sampler);

	np_waits_running(session->follower.waits, regs);
}

/* The next sample's weight makes up for it. */
static void ignore_missed(struct np_sampler *sampler, enum np_miss cause,
			  unsigned int count)
{
}

static const struct np_sampler_ops wall_ops = {
	.sample = sample_wall,
	.missed = ignore_missed,
};

static void close_events(struct np_session *session)
{
	np_follower_stop(&session->follower);
	for (unsigned int i = 0; i < session->nr_events; i++)
		np_sampler_close(&session->events[i].sampler);
}

/* The one whose source the counters' other events must share, or else NULL. */
static const struct np_sampler *first_counter(const struct np_session *session)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (np_event_takes_counter(&session->events[i].sampler.event))
			return &session->events[i].sampler;
	return NULL;
}

/* What one event needs of the kernel's driver binds the others too. */
static bool needs_perf(const struct np_session_settings *settings)
{
	for (unsigned int i = 0; i < settings->events.nr; i++) {
		const struct np_event *event =
			&settings->events.events[i].event;

		if (np_event_takes_counter(event) &&
		    (event->precise || event->numbered))
			return true;
	}
	return settings->branches;
}

static int open_event(struct np_session *session,
		      const struct np_session_settings *settings,
		      const struct np_event_request *wanted,
		      struct np_error *why)
{
	struct np_sampled_event *event = &session->events[session->nr_events];
	const struct np_sampler *first = first_counter(session);
	const struct np_targets *targets = &session->capture.targets;
	struct np_sampler *sampler = &event->sampler;
	struct np_request request = {
		.source = first ? first->source : settings->source,
		.event = wanted->event,
		.period = wanted->period,
		.hz = settings->hz,
	};
	struct np_error reason = {};
	int err;

	memset(event, 0, sizeof(*event));
	event->capture = &session->capture;
	event->counter = wanted->counter;
	event->kernel = wanted->event.kernel;
	event->by_period = wanted->period;
	sampler->on_perf = needs_perf(settings);
	sampler->branches = settings->branches && !first &&
			    np_event_takes_counter(&wanted->event);
	sampler->ops = settings->wall ? &wall_ops : &np_capture_ops;
	if (sampler->branches || wanted->event.precise)
		sampler->ops = &np_capture_detail_ops;
	sampler->hold.owner = session->label;
	sampler->hold.discreet = session->is_user;
	sampler->max_hz = session->is_user ? NP_USER_MAX_HZ : 0;
	sampler->cpus = targets->cpus;
	sampler->gated = np_samplers_are_gated(targets);

	err = np_sampler_open(sampler, &request, &reason);
	if (!err) {
		session->capture.any_lock_held |=
			!np_event_takes_counter(&wanted->event);
		session->nr_events++;
		return 0;
	}
	*why = reason;
	/* If cycles fell back to a clock, that is the real cause. */
	if (request.source != settings->source &&
	    np_event_takes_counter(&wanted->event))
		np_error_append(why, "%s", first->reason.text);
	return err;
}

static int number_branches(struct np_session *session, struct np_error *why)
{
	if (!first_counter(session))
		return np_fail(
			why, -EINVAL,
			"branch stacks need a hardware event, such as cycles");
	if (session->nr_events + NP_NR_BRANCH_LISTS > NP_STREAM_MAX_EVENTS)
		return np_fail(why, -E2BIG,
			       "branch stacks go with %u events at most",
			       NP_STREAM_MAX_EVENTS - NP_NR_BRANCH_LISTS);
	session->capture.branch_counter = session->nr_events;
	return 0;
}

static int open_events(struct np_session *session,
		       const struct np_session_settings *settings,
		       struct np_error *why)
{
	const struct np_event_request cycles = { .event = np_event_cycles };
	const struct np_event_list *list = &settings->events;
	int err = 0;

	session->nr_events = 0;
	session->capture.branch_counter = 0;
	if (!list->nr)
		err = open_event(session, settings, &cycles, why);
	while (!err && session->nr_events < list->nr)
		err = open_event(session, settings,
				 &list->events[session->nr_events], why);
	if (!err && settings->branches)
		err = number_branches(session, why);
	if (err) {
		close_events(session);
		session->nr_events = 0;
	}
	session->follower.nr_events = session->nr_events;
	session->capture.depth = settings->backtrace_depth;
	if (!session->capture.depth &&
	    (session->capture.stack_bytes || settings->wall))
		session->capture.depth = NP_STREAM_MAX_DEPTH;
	return err;
}

static int check_wall(struct np_session_settings *settings,
		      struct np_error *why)
{
	const struct np_event_request *first = settings->events.events;

	if (!np_irq_work_has_interrupt())
		return np_fail(
			why, -EOPNOTSUPP,
			"the wall clock needs a CPU that can interrupt itself");
	if (settings->targets.cpus)
		return np_fail(
			why, -EINVAL,
			"the wall clock cannot be kept to some CPUs, as a thread that waits is on none");
	if (settings->events.nr > 1 || settings->branches ||
	    (settings->events.nr && (!np_event_is_cycles(&first->event) ||
				     !first->event.user || first->period)))
		return np_fail(
			why, -EINVAL,
			"the wall clock is sampled alone, and by a rate");
	settings->source = NP_SOURCE_TIMER;
	return 0;
}

static int open_waits(struct np_session *session,
		      const struct np_session_settings *settings,
		      struct np_error *why)
{
	struct np_sampled_event *event = session->events;

	/* With ":u", time in the kernel counts for where it was entered. */
	event->sampler.event.kernel = true;
	event->sampler.reason = (struct np_error){};
	np_error_append(
		&event->sampler.reason,
		"using a timer for running threads, and the scheduler for waits");
	session->with_idle = settings->idle ||
			     !np_targets_all_tasks(&session->capture.targets);
	session->follower.waits = np_waits_open(
		event, session->is_user ? USER_MAX_THREADS : MAX_THREADS,
		session->with_idle);
	session->drain.waits = session->follower.waits;
	if (!session->follower.waits)
		return np_fail(why, -ENOMEM, "no memory to follow the threads");
	return 0;
}

static int set_up(struct np_session *session, const struct file *file,
		  struct np_session_settings *settings, bool stream,
		  struct np_error *why)
{
	struct np_capture *capture = &session->capture;
	int err;

	if (session->state != NP_SESSION_NEW)
		return np_fail(why, -EBUSY, "the session is set up already");
	err = session->is_user ? np_restrict_settings(settings, why) : 0;
	if (!err && settings->wall)
		err = check_wall(settings, why);
	if (!err)
		err = np_targets_open(&capture->targets, &settings->targets,
				      session->is_user ? file : NULL, why);
	if (err)
		return err;

	if (!stream)
		settings->stack_bytes = 0;
	capture->stack_bytes = settings->stack_bytes;
	capture->timestamps = settings->timestamps;
	capture->cgroups = stream;
	capture->buffers.cpus = capture->targets.cpus;
	err = np_drain_open(&session->drain, settings, stream,
			    !session->is_user, why);
	if (err)
		goto close_targets;
	err = open_events(session, settings, why);
	if (err)
		goto close_drain;
	err = settings->wall ? open_waits(session, settings, why) : 0;
	if (err)
		goto close_samplers;
	WRITE_ONCE(session->state, NP_SESSION_SET_UP);
	return 0;

close_samplers:
	close_events(session);
close_drain:
	np_drain_close(&session->drain);
close_targets:
	np_targets_close(&capture->targets);
	return err;
}

int np_session_set_up(struct np_session *session, const struct file *file,
		      struct np_session_settings *settings, bool stream,
		      struct np_error *why)
{
	int err;

	if (mutex_lock_interruptible(&session->lock))
		return -ERESTARTSYS;
	err = set_up(session, file, settings, stream, why);
	mutex_unlock(&session->lock);
	return err;
}

/* The payload of NP_CODE_START. */
static void describe(const struct np_session *session, char *text, size_t size)
{
	const struct np_sampler *first = first_counter(session) ?:
						 &session->events[0].sampler;
	const struct np_capture *capture = &session->capture;
	const struct new_utsname *uts = init_utsname();
	const char *host = utsname()->nodename;
	bool wall = session->follower.waits, kernel = false, precise = false;
	size_t at;

	at = scnprintf(text, size,
		       "time %llu\nkernel %s\nversion %s\nmachine %s\n"
		       "host %.*s\ncpus %u\nkhz %u\nsource %s\nreason %s\n"
		       "tasks %s\ndepth %u\nstack_bytes %u\ntimestamps %d\n"
		       "wall %d\n",
		       ktime_get_real_ns(), uts->release, uts->version,
		       uts->machine,
		       (int)min_t(size_t, strcspn(host, "\n"), __NEW_UTS_LEN),
		       host, num_online_cpus(), first->khz,
		       np_source_name(first->source), first->reason.text,
		       np_targets_all_tasks(&capture->targets) ? "all" : "some",
		       capture->depth, capture->stack_bytes,
		       capture->timestamps, wall);
	if (wall && !session->with_idle)
		at += scnprintf(
			text + at, size - at,
			"left_out interruptible sleeps of kernel threads, and of others from %u ms up; --idle keeps them\n",
			NP_IDLE_SLEEP_MS);
	for (unsigned int i = 0; i < session->nr_events; i++) {
		const struct np_sampled_event *event = &session->events[i];
		const struct np_sampler *sampler = &event->sampler;

		at += scnprintf(text + at, size - at,
				"event %u %s %llu %s %u\n", event->counter,
				sampler->event.name, sampler->period,
				np_sampler_is_clock(sampler) ? "ns" : "events",
				event->by_period ? 0 : sampler->hz);
		kernel |= event->kernel;
		precise |= sampler->event.precise;
	}
	if (capture->branch_counter)
		at += scnprintf(
			text + at, size - at,
			"event %u " NP_EVENT_TAKEN " 0 events 0\n"
			"event %u " NP_EVENT_MISPREDICTED " 0 events 0\n",
			capture->branch_counter + NP_BRANCHES_TAKEN,
			capture->branch_counter + NP_BRANCHES_MISPREDICTED);
	if (precise)
		at += scnprintf(text + at, size - at, "precise 1\n");
	/* Only a session that passed the lockdown check learns the address. */
	if (kernel && np_etext)
		scnprintf(text + at, size - at, "text %lx %lx\n", np_stext,
			  np_etext);
}

static void stop_samplers(struct np_session *session)
{
	if (session->follower.waits)
		np_waits_stop(session->follower.waits);
	for (unsigned int i = 0; i < session->nr_events; i++)
		np_sampler_stop(&session->events[i].sampler);
	np_drain_stop(&session->drain);
}

static int start_samplers(struct np_session *session, struct np_error *why)
{
	char *description = kmalloc(DESCRIPTION_SIZE, GFP_KERNEL);
	struct np_error reason = {};
	int err;

	if (!description)
		return np_fail(why, -ENOMEM, "no memory to start");
	describe(session, description, DESCRIPTION_SIZE);
	err = np_drain_start(&session->drain,
			     session->capture.depth ||
				     session->capture.branch_counter,
			     description, why);
	kfree(description);
	if (err)
		return err;

	session->has_run = true;
	err = np_follower_start(&session->follower, &reason);
	if (!err && session->follower.waits)
		np_waits_start(session->follower.waits);
	for (unsigned int i = 0; !err && i < session->nr_events; i++)
		err = np_sampler_start(&session->events[i].sampler, &reason);
	if (err) {
		*why = reason;
		stop_samplers(session);
	}
	return err;
}

static int start(struct np_session *session,
		 const struct np_session_settings *settings,
		 struct np_error *why)
{
	int err;

	if (session->state == NP_SESSION_RUNNING)
		return 0;
	if (session->state != NP_SESSION_SET_UP)
		return np_fail(why, -EINVAL,
			       "open buffer or stream before enabling");
	if (session->follower.waits && session->has_run)
		return np_fail(why, -EINVAL,
			       "the wall clock cannot be started again");
	if (settings) {
		close_events(session);
		err = open_events(session, settings, why);
		if (err)
			return err;
	}
	if (!session->nr_events)
		return np_fail(why, -EINVAL, "the session has no event");
	err = start_samplers(session, why);
	if (!err)
		WRITE_ONCE(session->state, NP_SESSION_RUNNING);
	return err;
}

int np_session_start(struct np_session *session,
		     const struct np_session_settings *settings,
		     struct np_error *why)
{
	int err;

	if (mutex_lock_interruptible(&session->lock))
		return -ERESTARTSYS;
	err = start(session, settings, why);
	mutex_unlock(&session->lock);
	return err;
}

void np_session_stop(struct np_session *session)
{
	mutex_lock(&session->lock);
	if (session->state == NP_SESSION_RUNNING) {
		stop_samplers(session);
		WRITE_ONCE(session->state, NP_SESSION_SET_UP);
	}
	mutex_unlock(&session->lock);
}

void np_session_dump(struct np_session *session)
{
	mutex_lock(&session->lock);
	if (session->state == NP_SESSION_SET_UP ||
	    session->state == NP_SESSION_RUNNING)
		np_drain_dump(&session->drain);
	mutex_unlock(&session->lock);
}

static void close_waits(struct np_session *session)
{
	mutex_lock(&session->drain.lock);
	session->drain.waits = NULL;
	mutex_unlock(&session->drain.lock);
	np_waits_close(session->follower.waits);
	session->follower.waits = NULL;
}

void np_session_close(struct np_session *session)
{
	mutex_lock(&session->lock);
	if (session->state == NP_SESSION_RUNNING)
		stop_samplers(session);
	if (session->state != NP_SESSION_NEW) {
		close_events(session);
		if (session->follower.waits)
			close_waits(session);
		np_drain_close(&session->drain);
		np_targets_close(&session->capture.targets);
	}
	WRITE_ONCE(session->state, NP_SESSION_CLOSED);
	mutex_unlock(&session->lock);
}

void np_session_totals(struct np_session *session,
		       struct np_session_totals *totals)
{
	unsigned int cpu;

	*totals = (struct np_session_totals){};
	if (!session)
		return;
	mutex_lock(&session->drain.lock);
	totals->drain = session->drain.out.stats;
	np_stats_sum(&totals->drain, &session->capture.buffers, totals->counts);
	mutex_unlock(&session->drain.lock);
	for (unsigned int i = NP_COUNT_FIRST_LOST; i < NP_NR_COUNTS; i++)
		totals->lost += totals->counts[i];
	for_each_possible_cpu(cpu)
		totals->idle +=
			READ_ONCE(np_buffer_of(&session->capture.buffers, cpu)
					  ->stats.idle);
}

bool np_session_get_path(struct np_session *session, unsigned long cookie,
			 struct path *path)
{
	struct np_drain *drain = &session->drain;
	bool found;

	mutex_lock(&drain->lock);
	found = drain->out.cookies &&
		np_cookie_get_path(drain->out.cookies, cookie, path);
	mutex_unlock(&drain->lock);
	return found;
}

struct np_session *np_session_new(const struct file *file,
				  const char *file_name)
{
	struct np_session *session =
		kvzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session || np_buffers_init(&session->capture.buffers)) {
		kvfree(session);
		return NULL;
	}
	kref_init(&session->refs);
	session->is_user = !np_privileged(file);
	session->uid = file->f_cred->euid;
	session->pid = get_pid(task_tgid(current));
	get_task_comm(session->comm, current);
	session->file_name = file_name;
	snprintf(session->label, sizeof(session->label), "%s[%d]",
		 session->comm, task_tgid_nr(current));

	spin_lock_init(&session->error_lock);
	mutex_init(&session->lock);
	np_drain_init(&session->drain, &session->capture);
	session->follower.targets = &session->capture.targets;
	session->follower.events = session->events;
	return session;
}

static void release(struct kref *refs)
{
	struct np_session *session =
		container_of(refs, struct np_session, refs);

	np_buffers_exit(&session->capture.buffers);
	put_pid(session->pid);
	kvfree(session);
}

void np_session_put(struct np_session *session)
{
	if (session)
		kref_put(&session->refs, release);
}
