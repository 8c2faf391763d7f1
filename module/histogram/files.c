// SPDX-License-Identifier: GPL-2.0
/* The histogram's files in /proc. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "core/access.h"
#include "core/proc.h"
#include "histogram/bins.h"
#include "histogram/control.h"
#include "histogram/histogram.h"
#include "histogram/profile.h"

#define MAX_CONTROL_BYTES 16384

struct user_text {
	size_t count;
	char *copy;
};

static int edit_from_text(struct np_settings *settings, void *data,
			  struct np_error *why)
{
	struct user_text *text = data;

	if (text->count > MAX_CONTROL_BYTES)
		return np_fail(why, -E2BIG, "a write takes at most %u bytes",
			       MAX_CONTROL_BYTES);
	if (strlen(text->copy) != text->count)
		return np_fail(why, -EINVAL, "the text holds a NUL byte");
	return np_settings_parse(settings, text->copy, why);
}

static ssize_t control_write(struct file *file, const char __user *buffer,
			     size_t count, loff_t *pos)
{
	struct user_text text = { .count = count };
	int err;

	text.copy = memdup_user_nul(buffer,
				    min_t(size_t, count, MAX_CONTROL_BYTES));
	if (IS_ERR(text.copy))
		return PTR_ERR(text.copy);
	err = np_control_change(edit_from_text, &text);
	kfree(text.copy);
	np_profile_resize();
	return err ?: count;
}

static int control_open(struct inode *inode, struct file *file)
{
	if (!np_privileged(file))
		return -EPERM;
	return single_open(file, np_control_show, NULL);
}

static int status_open(struct inode *inode, struct file *file)
{
	return single_open(file, np_status_show, NULL);
}

static int events_show(struct seq_file *m, void *unused)
{
	np_hardware_show_events(m);
	return 0;
}

static int events_open(struct inode *inode, struct file *file)
{
	return single_open(file, events_show, NULL);
}

#define TEXT_FILE_OPS(open, release, write)                 \
	{                                                   \
		.proc_open = open, .proc_release = release, \
		.proc_write = write, .proc_read = seq_read, \
		.proc_lseek = seq_lseek,                    \
	}

/* Opening checks the capability, so that CAP_PERFMON needs no root. */
static const struct {
	const char *name;
	umode_t mode;
	const struct proc_ops ops;
} files[] = {
	{ "control", 0666,
	  TEXT_FILE_OPS(control_open, single_release, control_write) },
	{ "status", 0444, TEXT_FILE_OPS(status_open, single_release, NULL) },
	{ "events", 0444, TEXT_FILE_OPS(events_open, single_release, NULL) },
	{ "top", 0444, TEXT_FILE_OPS(np_top_open, np_top_release, NULL) },
};

/* Removing a file waits for its users, so nothing starts the sampler again. */
static void remove_files(unsigned int nr)
{
	while (nr--)
		remove_proc_entry(files[nr].name, np_proc_dir);
	np_profile_remove();
}

int __init np_histogram_init(struct np_error *why)
{
	unsigned int i;
	int err;

	err = np_bins_init();
	if (err)
		return err;
	err = np_control_init(why);
	if (err)
		goto err_bins;
	err = np_profile_create();
	if (err)
		goto err_control;

	for (i = 0; i < ARRAY_SIZE(files); i++) {
		if (!proc_create(files[i].name, files[i].mode, np_proc_dir,
				 &files[i].ops)) {
			err = -ENOMEM;
			goto err_files;
		}
	}
	return 0;

err_files:
	remove_files(i);
err_control:
	np_control_exit();
err_bins:
	np_bins_exit();
	return err;
}

void np_histogram_exit(void)
{
	remove_files(ARRAY_SIZE(files));
	np_control_exit();
	np_bins_exit();
}
