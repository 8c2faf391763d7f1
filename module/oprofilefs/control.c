// SPDX-License-Identifier: GPL-2.0
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "arch/pmu.h"
#include "core/access.h"
#include "oprofile_arch.h"
#include "oprofilefs/buffer.h"
#include "oprofilefs/client.h"
#include "oprofilefs/control.h"
#include "oprofilefs/pinned.h"
#include "oprofilefs/status.h"
#include "sampler/defaults.h"

#define MAX_NUMBER_SIZE 49
#define MAX_TEXT_SIZE 2048

/**
 * struct control - a small text file.  Both methods have np_files.lock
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

struct inode *(*np_new_perfctr_root)(struct super_block *sb);

static struct np_error *const why = &np_files.error;
static struct np_session_settings *const files = &np_files.settings;

static const struct control *control_of(const struct inode *inode)
{
	return np_node_of(inode)->data;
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

/* As OProfile did: any base, and junk is 0. */
static unsigned long to_number(const char *text)
{
	long number;

	return sscanf(text, "%li", &number) == 1 ? number : 0;
}

static unsigned long *setting_of(const struct inode *inode)
{
	return (void *)files + control_of(inode)->offset;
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

static int store_stack_bytes(char *text, const struct inode *inode)
{
	return np_check_stack_bytes(to_number(text), why) ?:
		       store_setting(text, inode);
}

static unsigned long *counter_field_of(const struct inode *inode)
{
	return (void *)&np_files.counters[np_number_of(inode)] +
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
	struct np_session *session = np_registry_featured();

	seq_printf(m, "%d\n", np_session_is_running(session));
	np_session_put(session);
}

static int store_enable(char *text, const struct inode *inode)
{
	if (to_number(text))
		return np_files_start();
	np_files_act(np_session_stop);
	return 0;
}

static int store_dump(char *text, const struct inode *inode)
{
	np_files_act(np_session_dump);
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
	seq_printf(m, "%s\n", np_source_name(files->source));
}

static int store_source(char *text, const struct inode *inode)
{
	enum np_source_id source;
	int err = np_source_parse(&source, text, why);

	if (!err)
		files->source = source;
	return err;
}

static void show_hz(struct seq_file *m, const struct inode *inode)
{
	seq_printf(m, "%u\n", files->hz);
}

static int store_hz(char *text, const struct inode *inode)
{
	unsigned int hz;
	int err = np_parse_hz(&hz, text, why);

	if (!err)
		files->hz = hz;
	return err;
}

static void show_events(struct seq_file *m, const struct inode *inode)
{
	unsigned int i;

	for (i = 0; i < files->events.nr; i++) {
		const struct np_event_request *e = &files->events.events[i];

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
		files->events = *list;
	kfree(list);
	return err;
}

static void show_status(struct seq_file *m, const struct inode *inode)
{
	np_show_status(m);
}

static void show_cpu_stat(struct seq_file *m, const struct inode *inode)
{
	struct np_session *session = np_registry_featured();
	unsigned long count = 0;

	if (session) {
		void *stats = &np_buffer_of(&session->capture.buffers,
					    np_number_of(inode))
				       ->stats;

		count = READ_ONCE(
			*(unsigned long *)(stats + control_of(inode)->offset));
	}
	seq_printf(m, "%lu\n", count);
	np_session_put(session);
}

static void show_total(struct seq_file *m, const struct inode *inode)
{
	struct np_session *session = np_registry_featured();
	struct np_session_totals totals;

	np_session_totals(session, &totals);
	seq_printf(m, "%llu\n",
		   *(u64 *)((void *)&totals + control_of(inode)->offset));
	np_session_put(session);
}

static int control_show(struct seq_file *m, void *unused)
{
	const struct inode *inode = m->private;

	if (!control_of(inode)->show)
		return -EINVAL;
	if (mutex_lock_interruptible(&np_files.lock))
		return -ERESTARTSYS;
	control_of(inode)->show(m, inode);
	mutex_unlock(&np_files.lock);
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
	if (np_session_is_running(np_files.session))
		return np_fail(why, -EBUSY,
			       "%s cannot change while enable is 1", name);
	err = control->store(strim(text), inode);
	np_files.changed |= !err;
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
	err = mutex_lock_interruptible(&np_files.lock);
	if (!err) {
		err = store(file_inode(file), text, count, *pos);
		mutex_unlock(&np_files.lock);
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

static struct inode *make_perfctr(struct super_block *sb)
{
	return np_new_perfctr_root(sb);
}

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
		offsetof(struct np_counter_files, field))
#define CPU_STAT(name, field)						\
	CONTROL(name, 0444, show_cpu_stat, NULL,			\
		offsetof(struct np_cpu_stats, field))
#define TOTAL(name, field)						\
	CONTROL(name, 0444, show_total, NULL,				\
		offsetof(struct np_session_totals, field))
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
	TOTAL("event_lost_overflow", drain.lost_words),
	TOTAL("sample_lost_no_mm", counts[NP_COUNT_LOST_NO_MM]),
	TOTAL("sample_lost_no_mapping", drain.no_mapping),
	TOTAL("bt_lost_no_mapping", drain.bt_no_mapping),
	{ "cpu", S_IFDIR | 0755, .children = cpu_nodes, .has = has_cpu },
	{},
};

static const struct np_node root_nodes[] = {
	CONTROL("enable", 0644, show_enable, store_enable, .is_action = true),
	CONTROL("dump", 0666, NULL, store_dump),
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

	SETTING(stack_bytes, store_stack_bytes),
	CONTROL("source", 0644, show_source, store_source),
	CONTROL("hz", 0644, show_hz, store_hz),
	CONTROL("events", 0644, show_events, store_events, .is_text = true,
		.is_public = true),
	CONTROL("status", 0444, show_status, .is_public = true),
	{ "stream", S_IFREG | 0644, &np_stream_fops },
	{ "cookies", S_IFREG | 0444, &np_cookies_fops },
	{ "files", S_IFDIR, .make = np_pinned_directory },
	{ "perfctr", S_IFDIR, .make = make_perfctr },
	{},
};

const struct np_node np_oprofilefs_root = {
	.mode = S_IFDIR | 0755,
	.children = root_nodes,
};
