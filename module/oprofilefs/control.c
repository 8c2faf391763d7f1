// SPDX-License-Identifier: GPL-2.0
/* The tree, and its files of settings and statistics. */
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "arch/pmu.h"
#include "core/access.h"
#include "oprofile_arch.h"
#include "oprofilefs/fs.h"
#include "perfctr/perfctr.h"
#include "record/cookie.h"
#include "record/drain.h"
#include "record/session.h"
#include "record/stats.h"
#include "sampler/defaults.h"

#define MAX_NUMBER_SIZE 49
#define MAX_TEXT_SIZE 2048

/**
 * struct control - a small text file.  Both methods have np_session_mutex
 * @show: prints it.  @inode tells the counter or CPU, and leads back here
 * @store: takes what was written, trimmed
 * @offset: of the number that the methods are about
 * @is_text: it takes more than a number
 * @is_action: it is no setting, so may be written while sampling
 * @is_public: anyone may read it
 */
struct control {
	void (*show)(struct seq_file *m, const struct inode *inode);
	int (*store)(char *text, const struct inode *inode);
	size_t offset;
	bool is_text;
	bool is_action;
	bool is_public;
};

/* The directory of one counter. */
struct counter {
	unsigned long enabled, event, count, unit_mask, kernel, user, extra;
};

static struct np_error *const why = &np_session_error;

static struct np_session_settings files;
static struct counter counters[NP_STREAM_MAX_EVENTS];
/* The files have been written since a session last took its events. */
static bool changed;

static const struct control *control_of(const struct inode *inode)
{
	return np_node_of(inode)->data;
}

static void reset_sizes(struct np_session_settings *settings)
{
	settings->buffer_size = NP_DEFAULT_BUFFER_SIZE;
	settings->buffer_watershed = NP_DEFAULT_WATERSHED;
	settings->cpu_buffer_size = NP_DEFAULT_CPU_BUFFER_SIZE;
}

static void set_defaults(struct np_session_settings *settings)
{
	memset(settings, 0, sizeof(*settings));
	settings->source = np_default_request.source;
	settings->hz = np_default_request.hz;
	reset_sizes(settings);
}

void np_files_init(void)
{
	set_defaults(&files);
}

/* No file can be open while the superblock is being made. */
void np_files_reset_sizes(void)
{
	reset_sizes(&files);
}

/* With timer=1 the old tools must see a machine that has no counters. */
static bool has_counter(unsigned int number)
{
	return np_default_request.source != NP_SOURCE_TIMER &&
	       np_default_request.source != NP_SOURCE_NMI &&
	       number < np_pmu_info.nr_general;
}

static bool has_cpu(unsigned int number)
{
	return number < nr_cpu_ids && cpu_possible(number);
}

static int add_counter(struct np_event_list *list, unsigned int number)
{
	const struct counter *counter = &counters[number];
	struct np_sampled_event *sampled = &list->events[list->nr++];

	if (!counter->count)
		return np_fail(why, -EINVAL, "%u/count is 0", number);
	if (!counter->user && !counter->kernel)
		return np_fail(why, -EINVAL, "%u/user and %u/kernel are both 0",
			       number, number);
	np_event_raw(&sampled->event,
		     np_oprofile_raw_event(counter->event, counter->unit_mask,
					   counter->extra),
		     counter->user, counter->kernel);
	sampled->period = counter->count;
	sampled->counter = number;
	return 0;
}

int np_files_settings(struct np_session_settings *settings, bool defaults)
{
	unsigned int i;
	int err = 0;

	lockdep_assert_held(&np_session_mutex);
	if (defaults) {
		set_defaults(settings);
		return 0;
	}
	*settings = files;
	for (i = 0; !err && !files.events.nr && i < ARRAY_SIZE(counters); i++)
		if (counters[i].enabled)
			err = add_counter(&settings->events, i);
	if (!err)
		changed = false;
	return err;
}

/* As OProfile did: any base, and junk is 0. */
static unsigned long to_number(const char *text)
{
	long number;

	return sscanf(text, "%li", &number) == 1 ? number : 0;
}

static unsigned long *setting_of(const struct inode *inode)
{
	return (void *)&files + control_of(inode)->offset;
}

static void show_setting(struct seq_file *m, const struct inode *inode)
{
	seq_printf(m, "%lu\n", *setting_of(inode));
}

static int store_setting(char *text, const struct inode *inode)
{
	*setting_of(inode) = to_number(text);
	return 0;
}

static int store_depth(char *text, const struct inode *inode)
{
	return np_check_depth(to_number(text), why) ?:
						      store_setting(text, inode);
}

static unsigned long *counter_field_of(const struct inode *inode)
{
	return (void *)&counters[np_number_of(inode)] +
	       control_of(inode)->offset;
}

static void show_counter(struct seq_file *m, const struct inode *inode)
{
	seq_printf(m, "%lu\n", *counter_field_of(inode));
}

static int store_counter(char *text, const struct inode *inode)
{
	*counter_field_of(inode) = to_number(text);
	return 0;
}

static void show_enable(struct seq_file *m, const struct inode *inode)
{
	seq_printf(m, "%d\n", np_session_is_running());
}

static int start_with_new_settings(void)
{
	struct np_session_settings *settings;
	int err;

	settings = kmalloc(sizeof(*settings), GFP_KERNEL);
	if (!settings)
		return np_fail(why, -ENOMEM, "no memory for the settings");
	err = np_files_settings(settings, false) ?: np_session_start(settings);
	changed = err;
	kfree(settings);
	return err;
}

static int store_enable(char *text, const struct inode *inode)
{
	if (!to_number(text)) {
		np_session_stop();
		return 0;
	}
	if (changed && np_session_follows_files())
		return start_with_new_settings();
	return np_session_start(NULL);
}

static int store_dump(char *text, const struct inode *inode)
{
	np_session_dump();
	return 0;
}

static void show_cpu_type(struct seq_file *m, const struct inode *inode)
{
	/* The old tools compare it whole, so it has no newline. */
	seq_puts(m, has_counter(0) ? np_oprofile_cpu_type() : "timer");
}

static void show_pointer_size(struct seq_file *m, const struct inode *inode)
{
	seq_printf(m, "%zu\n", sizeof(long));
}

static void show_time_slice(struct seq_file *m, const struct inode *inode)
{
	seq_printf(m, "%u\n", jiffies_to_msecs(msecs_to_jiffies(1)));
}

static int store_time_slice(char *text, const struct inode *inode)
{
	return np_fail(why, -EINVAL, "sampled events are never multiplexed");
}

static void show_source(struct seq_file *m, const struct inode *inode)
{
	seq_printf(m, "%s\n", np_source_name(files.source));
}

static int store_source(char *text, const struct inode *inode)
{
	enum np_source_id source;
	int err = np_source_parse(&source, text, why);

	if (!err)
		files.source = source;
	return err;
}

static void show_hz(struct seq_file *m, const struct inode *inode)
{
	seq_printf(m, "%u\n", files.hz);
}

static int store_hz(char *text, const struct inode *inode)
{
	unsigned int hz;
	int err = np_parse_hz(&hz, text, why);

	if (!err)
		files.hz = hz;
	return err;
}

static void show_events(struct seq_file *m, const struct inode *inode)
{
	unsigned int i;

	for (i = 0; i < files.events.nr; i++) {
		const struct np_sampled_event *e = &files.events.events[i];

		seq_printf(m, "%s%s", i ? " " : "", e->event.name);
		if (e->period)
			seq_printf(m, "/%llu", e->period);
	}
	seq_putc(m, '\n');
}

static int store_events(char *text, const struct inode *inode)
{
	struct np_event_list *list = kmalloc(sizeof(*list), GFP_KERNEL);
	int err;

	if (!list)
		return np_fail(why, -ENOMEM, "no memory for the events");
	err = np_parse_event_list(list, text, why);
	if (!err)
		files.events = *list;
	kfree(list);
	return err;
}

static void show_status(struct seq_file *m, const struct inode *inode)
{
	np_session_show(m, files.source, files.hz);
}

static void show_cpu_stat(struct seq_file *m, const struct inode *inode)
{
	void *stats = per_cpu_ptr(&np_cpu_stats, np_number_of(inode));
	unsigned long *count = stats + control_of(inode)->offset;

	seq_printf(m, "%lu\n", READ_ONCE(*count));
}

static void show_drain_stat(struct seq_file *m, const struct inode *inode)
{
	u64 *count = (void *)&np_drain_stats + control_of(inode)->offset;

	mutex_lock(&np_drain_mutex);
	seq_printf(m, "%llu\n", *count);
	mutex_unlock(&np_drain_mutex);
}

static void show_no_mm(struct seq_file *m, const struct inode *inode)
{
	u64 counts[NP_NR_COUNTS];

	mutex_lock(&np_drain_mutex);
	np_stats_sum(counts);
	mutex_unlock(&np_drain_mutex);
	seq_printf(m, "%llu\n", counts[NP_COUNT_LOST_NO_MM]);
}

static int control_show(struct seq_file *m, void *unused)
{
	const struct inode *inode = m->private;

	if (!control_of(inode)->show)
		return -EINVAL;
	if (mutex_lock_interruptible(&np_session_mutex))
		return -ERESTARTSYS;
	control_of(inode)->show(m, inode);
	mutex_unlock(&np_session_mutex);
	return 0;
}

static int store(const struct inode *inode, char *text, size_t count,
		 loff_t pos)
{
	const struct control *control = control_of(inode);
	size_t limit = control->is_text ? MAX_TEXT_SIZE : MAX_NUMBER_SIZE;
	const char *name = np_node_of(inode)->name;
	int err;

	if (!control->store)
		return np_fail(why, -EINVAL, "%s cannot be written", name);
	if (control->store == store_dump)
		return store_dump(text, inode);
	if (pos || count > limit)
		return np_fail(
			why, -EINVAL,
			"%s takes one write of up to %zu bytes, at offset 0",
			name, limit);
	if (control->is_action)
		return control->store(strim(text), inode);
	if (np_session_is_running())
		return np_fail(why, -EBUSY,
			       "%s cannot change while enable is 1", name);
	err = control->store(strim(text), inode);
	changed |= !err;
	return err;
}

static ssize_t control_write(struct file *file, const char __user *from,
			     size_t count, loff_t *pos)
{
	char *text;
	int err;

	if (!count)
		return 0;
	text = memdup_user_nul(from, min_t(size_t, count, MAX_TEXT_SIZE));
	if (IS_ERR(text))
		return PTR_ERR(text);
	err = mutex_lock_interruptible(&np_session_mutex);
	if (!err) {
		err = store(file_inode(file), text, count, *pos);
		mutex_unlock(&np_session_mutex);
	}
	kfree(text);
	return err ?: count;
}

static int control_open(struct inode *inode, struct file *file)
{
	if ((!control_of(inode)->is_public || file->f_mode & FMODE_WRITE) &&
	    !np_privileged(file))
		return -EPERM;
	return single_open(file, control_show, inode);
}

static const struct file_operations control_fops = {
	.open = control_open,
	.llseek = seq_lseek,
	.read = seq_read,
	.write = control_write,
	.release = single_release,
};

static int cookies_open(struct inode *inode, struct file *file)
{
	if (!np_privileged(file))
		return -EPERM;
	return seq_open(file, &np_cookies_seq_ops);
}

static const struct file_operations cookies_fops = {
	.open = cookies_open,
	.llseek = seq_lseek,
	.read = seq_read,
	.release = seq_release,
};

/* clang-format off */
#define CONTROL(_name, _mode, ...) {					\
	.name = _name, .mode = S_IFREG | (_mode), .fops = &control_fops, \
	.data = &(const struct control){ __VA_ARGS__ },			\
}
#define SETTING(field, store)						\
	CONTROL(#field, 0644, show_setting, store,			\
		offsetof(struct np_session_settings, field))
#define COUNTER(field)							\
	CONTROL(#field, 0644, show_counter, store_counter,		\
		offsetof(struct counter, field))
#define CPU_STAT(name, field)						\
	CONTROL(name, 0444, show_cpu_stat, NULL,			\
		offsetof(struct np_cpu_stats, field))
#define DRAIN_STAT(name, field)						\
	CONTROL(name, 0444, show_drain_stat, NULL,			\
		offsetof(struct np_drain_stats, field))
/* clang-format on */

static const struct np_node counter_nodes[] = {
	COUNTER(enabled), COUNTER(event), COUNTER(count), COUNTER(unit_mask),
	COUNTER(kernel),  COUNTER(user),  COUNTER(extra), {},
};

static const struct np_node cpu_nodes[] = {
	CPU_STAT("sample_received", received),
	CPU_STAT("sample_lost_overflow", lost_overflow),
	CPU_STAT("backtrace_aborted", backtrace_aborted),
	CPU_STAT("sample_invalid_eip", invalid_eip),
	{},
};

static const struct np_node stats_nodes[] = {
	DRAIN_STAT("event_lost_overflow", lost_words),
	CONTROL("sample_lost_no_mm", 0444, show_no_mm),
	DRAIN_STAT("sample_lost_no_mapping", no_mapping),
	DRAIN_STAT("bt_lost_no_mapping", bt_no_mapping),
	{ "cpu", S_IFDIR | 0755, .children = cpu_nodes, .has = has_cpu },
	{},
};

static const struct np_node root_nodes[] = {
	CONTROL("enable", 0644, show_enable, store_enable, .is_action = true),
	CONTROL("dump", 0666, NULL, store_dump, .is_action = true),
	{ "buffer", S_IFREG | 0644, &np_buffer_fops },
	SETTING(buffer_size, store_setting),
	SETTING(buffer_watershed, store_setting),
	SETTING(cpu_buffer_size, store_setting),
	SETTING(backtrace_depth, store_depth),
	CONTROL("cpu_type", 0644, show_cpu_type),
	CONTROL("pointer_size", 0644, show_pointer_size),
	CONTROL("time_slice", 0644, show_time_slice, store_time_slice),
	{ "", S_IFDIR | 0755, .children = counter_nodes, .has = has_counter },
	{ "stats", S_IFDIR | 0755, .children = stats_nodes },

	CONTROL("source", 0644, show_source, store_source),
	CONTROL("hz", 0644, show_hz, store_hz),
	CONTROL("events", 0644, show_events, store_events, .is_text = true,
		.is_public = true),
	CONTROL("status", 0444, show_status, .is_public = true),
	{ "stream", S_IFREG | 0644, &np_stream_fops },
	{ "cookies", S_IFREG | 0444, &cookies_fops },
	{ "files", S_IFDIR, .make = np_pinned_directory },
	{ "perfctr", S_IFDIR, .make = np_perfctr_new_root },
	{},
};

const struct np_node np_oprofilefs_root = {
	.mode = S_IFDIR | 0755,
	.children = root_nodes,
};
