// SPDX-License-Identifier: GPL-2.0
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/utsname.h>

#include "core/text.h"
#include "record/capture.h"
#include "record/drain.h"
#include "record/session.h"
#include "record/stats.h"
#include "task/target.h"

#define DESCRIPTION_SIZE 4096

DEFINE_MUTEX(np_session_mutex);
struct np_error np_session_error;

static struct np_error *const why = &np_session_error;

static enum {
	FREE,
	CLAIMED,
	SET_UP,
	RUNNING
} state;
static bool follows_files;

static struct {
	const char *file;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
} owner;

/* They outlive the session, for "status" to describe the last one. */
static struct np_channel channels[NP_STREAM_MAX_EVENTS];
static unsigned int nr_channels;
static bool by_period[NP_STREAM_MAX_EVENTS];
static bool channels_open;

static void close_channels(void)
{
	unsigned int i;

	for (i = 0; channels_open && i < nr_channels; i++)
		np_sampler_close(&channels[i].sampler);
	channels_open = false;
}

static int open_channel(const struct np_session_settings *settings,
			const struct np_sampled_event *sampled)
{
	struct np_channel *channel = &channels[nr_channels];
	struct np_request request = {
		.source = nr_channels ? channels[0].sampler.source :
					settings->source,
		.event = sampled->event,
		.period = sampled->period,
		.hz = settings->hz,
	};
	struct np_error reason = {};
	int err;

	memset(channel, 0, sizeof(*channel));
	channel->sampler.ops = &np_capture_ops;
	channel->sampler.hold.owner = "/dev/oprofile";
	channel->counter = sampled->counter;
	channel->depth = settings->backtrace_depth;
	by_period[nr_channels] = sampled->period;

	err = np_sampler_open(&channel->sampler, &request, &reason);
	if (!err) {
		nr_channels++;
		return 0;
	}
	*why = reason;
	/* If cycles fell back to a clock, that is the real cause. */
	if (nr_channels && request.source != settings->source)
		np_error_append(why, "%s", channels[0].sampler.reason.text);
	return err;
}

static int open_channels(const struct np_session_settings *settings)
{
	const struct np_sampled_event cycles = { .event = np_event_cycles };
	const struct np_event_list *list = &settings->events;
	int err = 0;

	nr_channels = 0;
	channels_open = true;
	if (!list->nr)
		err = open_channel(settings, &cycles);
	while (!err && nr_channels < list->nr)
		err = open_channel(settings, &list->events[nr_channels]);
	if (err) {
		close_channels();
		nr_channels = 0;
	}
	return err;
}

int np_session_claim(const char *name)
{
	lockdep_assert_held(&np_session_mutex);
	if (state != FREE)
		return np_fail(why, -EBUSY, "process %d (%s) has %s open",
			       pid_vnr(owner.pid), owner.comm, owner.file);
	owner.file = name;
	owner.pid = get_pid(task_tgid(current));
	get_task_comm(owner.comm, current);
	state = CLAIMED;
	return 0;
}

int np_session_set_up(const struct np_session_settings *settings, bool stream,
		      bool shared)
{
	int err;

	if (state != CLAIMED)
		return np_fail(why, -EBUSY, "the session is set up already");
	err = np_targets_open(settings, why);
	if (err)
		return err;
	err = np_drain_open(settings, stream, why);
	if (err)
		goto close_targets;
	err = open_channels(settings);
	if (err)
		goto close_drain;
	follows_files = shared;
	state = SET_UP;
	return 0;

close_drain:
	np_drain_close();
close_targets:
	np_targets_close();
	return err;
}

void np_session_release(void)
{
	np_session_stop();
	if (state == SET_UP) {
		close_channels();
		np_drain_close();
		np_targets_close();
	}
	put_pid(owner.pid);
	state = FREE;
}

/* The payload of NP_CODE_START. */
static void describe(char *text, size_t size)
{
	const struct np_sampler *first = &channels[0].sampler;
	const struct new_utsname *uts = init_utsname();
	const char *host = utsname()->nodename;
	bool kernel = false;
	unsigned int i;
	size_t at;

	at = scnprintf(text, size,
		       "time %llu\nkernel %s\nversion %s\nmachine %s\n"
		       "host %.*s\ncpus %u\nkhz %u\nsource %s\nreason %s\n"
		       "tasks %s\ndepth %u\n",
		       ktime_get_real_ns(), uts->release, uts->version,
		       uts->machine,
		       (int)min_t(size_t, strcspn(host, "\n"), __NEW_UTS_LEN),
		       host, num_online_cpus(), first->khz,
		       np_source_name(first->source), first->reason.text,
		       np_targets_everything() ? "all" : "some",
		       channels[0].depth);
	for (i = 0; i < nr_channels; i++) {
		const struct np_sampler *sampler = &channels[i].sampler;

		at += scnprintf(text + at, size - at,
				"event %u %s %llu %s %u\n", channels[i].counter,
				sampler->event.name, sampler->period,
				np_sampler_is_clock(sampler) ? "ns" : "events",
				by_period[i] ? 0 : sampler->hz);
		kernel |= sampler->event.kernel;
	}
	/* Only a session that passed the lockdown check learns the address. */
	if (kernel && np_etext)
		scnprintf(text + at, size - at, "text %lx %lx\n", np_stext,
			  np_etext);
}

static void stop_samplers(unsigned int nr)
{
	while (nr--)
		np_sampler_stop(&channels[nr].sampler);
	np_drain_stop();
}

static int start_samplers(void)
{
	char *description = kmalloc(DESCRIPTION_SIZE, GFP_KERNEL);
	struct np_error reason = {};
	unsigned int i;
	int err;

	if (!description)
		return np_fail(why, -ENOMEM, "no memory to start");
	describe(description, DESCRIPTION_SIZE);
	err = np_drain_start(channels[0].depth, description, why);
	kfree(description);

	for (i = 0; !err && i < nr_channels; i++) {
		err = np_sampler_start(&channels[i].sampler, &reason);
		if (err) {
			*why = reason;
			stop_samplers(i);
		}
	}
	return err;
}

int np_session_start(const struct np_session_settings *settings)
{
	int err;

	lockdep_assert_held(&np_session_mutex);
	if (state == RUNNING)
		return 0;
	if (state != SET_UP)
		return np_fail(why, -EINVAL,
			       "open buffer or stream before enabling");
	if (settings) {
		close_channels();
		err = open_channels(settings);
		if (err)
			return err;
	}
	err = start_samplers();
	if (!err)
		state = RUNNING;
	return err;
}

void np_session_stop(void)
{
	lockdep_assert_held(&np_session_mutex);
	if (state == RUNNING) {
		stop_samplers(nr_channels);
		state = SET_UP;
	}
}

void np_session_dump(void)
{
	if (state >= SET_UP)
		np_drain_dump();
}

bool np_session_follows_files(void)
{
	return state == SET_UP && follows_files;
}

bool np_session_is_running(void)
{
	return state == RUNNING;
}

static void show_channels(struct seq_file *m)
{
	const struct np_sampler *first = &channels[0].sampler;
	unsigned int i;

	seq_printf(m, "source %s\nreason %s\nevent",
		   np_source_name(first->source), first->reason.text);
	for (i = 0; i < nr_channels; i++)
		seq_printf(m, " %s", channels[i].sampler.event.name);
	seq_puts(m, "\nperiod");
	for (i = 0; i < nr_channels; i++)
		seq_printf(m, " %llu", channels[i].sampler.event_period);
	seq_puts(m, "\nhz");
	for (i = 0; i < nr_channels; i++)
		seq_printf(m, " %u", channels[i].sampler.hz);
	seq_putc(m, '\n');
}

static void show_counts(struct seq_file *m)
{
	static const char *const causes[NP_NR_COUNTS] = {
		[NP_COUNT_LOST_CPU_BUFFER] = "cpu_buffer",
		[NP_COUNT_LOST_EVENT_BUFFER] = "event_buffer",
		[NP_COUNT_LOST_NO_MM] = "no_mm",
		[NP_COUNT_LOST_NO_MAPPING] = "no_mapping",
		[NP_COUNT_LOST_NO_MEMORY] = "no_memory",
		[NP_COUNT_LOST_INVALID_PC] = "invalid_pc",
		[NP_COUNT_LOST_THROTTLED] = "throttled",
		[NP_COUNT_LOST_OVERRUN] = "overrun",
	};
	u64 counts[NP_NR_COUNTS], lost = 0, idle = 0;
	struct np_drain_stats stats;
	unsigned int i;

	mutex_lock(&np_drain_mutex);
	np_stats_sum(counts);
	stats = np_drain_stats;
	mutex_unlock(&np_drain_mutex);

	for_each_possible_cpu(i)
		idle += READ_ONCE(per_cpu(np_cpu_stats, i).idle);
	for (i = NP_COUNT_FIRST_LOST; i < NP_NR_COUNTS; i++)
		lost += counts[i];
	seq_printf(m, "samples %llu\nkernel %llu\nmodules %llu\nuser %llu\n",
		   counts[NP_COUNT_TAKEN], stats.kernel, stats.modules,
		   stats.user);
	seq_printf(m, "lost %llu\nidle %llu\nlate %llu\nstored %llu\n", lost,
		   idle, counts[NP_COUNT_LATE], counts[NP_COUNT_STORED]);
	for (i = NP_COUNT_FIRST_LOST; i < NP_NR_COUNTS; i++)
		seq_printf(m, "lost_%s %llu\n", causes[i], counts[i]);
}

void np_session_show(struct seq_file *m, enum np_source_id source,
		     unsigned int hz)
{
	seq_printf(m, "state %s\n", state == RUNNING ? "running" : "stopped");
	if (nr_channels)
		show_channels(m);
	else
		seq_printf(m, "source %s\nreason -\nevent -\nperiod -\nhz %u\n",
			   np_source_name(source), hz);
	show_counts(m);

	seq_puts(m, "owner ");
	if (state == FREE) {
		seq_puts(m, "none");
	} else {
		seq_printf(m, "%d %s ", pid_vnr(owner.pid), owner.file);
		seq_escape_str(m, owner.comm, ESCAPE_OCTAL | ESCAPE_NAP, NULL);
	}
	seq_printf(m, "\nerror %s\n", why->text[0] ? why->text : "none");
}
