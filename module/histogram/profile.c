// SPDX-License-Identifier: GPL-2.0
/* /proc/profile, in the kernel's own format: the step, then the bins. */
#include <linux/fs.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "core/access.h"
#include "core/proc.h"
#include "histogram/bins.h"
#include "histogram/control.h"
#include "histogram/profile.h"

/* This nests outside np_histogram_lock, and covers the three below. */
static DEFINE_MUTEX(entries_lock);
static struct proc_dir_entry *own_entry, *root_entry;
static loff_t entry_size;

static loff_t file_size(void)
{
	return (READ_ONCE(np_bins.nr) + 1) * sizeof(u32);
}

/* Fills @words from word @first on, and returns how many there were. */
static size_t fill_words(u32 *words, unsigned long first, size_t room)
{
	struct np_totals totals;
	size_t nr = 0, i;

	mutex_lock(&np_histogram_lock);
	if (first <= np_bins.nr)
		nr = min_t(size_t, room, np_bins.nr + 1 - first);
	for (i = 0; i < nr; i++) {
		if (!first && !i)
			words[i] = 1U << np_bins.shift;
		else if (np_bins.counts)
			words[i] = atomic_read(&np_bins.counts[first + i - 1]);
		else
			words[i] = 0;
	}
	/* As in Linux 6.1, the last bin gathers the hits outside the text. */
	if (nr && np_bins.nr && first + nr > np_bins.nr) {
		np_bins_totals(&totals);
		words[nr - 1] += totals.modules;
	}
	mutex_unlock(&np_histogram_lock);
	return nr;
}

/*
 * readprofile wants the whole file from one call.  Anyone may read, so the
 * lock is never held across a fault on their buffer.
 */
static ssize_t profile_read(struct file *file, char __user *buffer,
			    size_t count, loff_t *pos)
{
	u32 *words = (u32 *)__get_free_page(GFP_KERNEL);
	size_t done = 0;
	int err = 0;

	if (!words)
		return -ENOMEM;
	mutex_lock(&np_histogram_lock);
	np_bins_drain();
	mutex_unlock(&np_histogram_lock);

	while (done < count && *pos < file_size()) {
		size_t skip = (unsigned long)*pos % sizeof(u32);
		size_t nr = fill_words(words, (unsigned long)*pos / sizeof(u32),
				       PAGE_SIZE / sizeof(u32));
		size_t size = min(nr * sizeof(u32) - skip, count - done);

		if (!nr)
			break;
		if (copy_to_user(buffer + done, (char *)words + skip, size)) {
			err = -EFAULT;
			break;
		}
		done += size;
		*pos += size;
		cond_resched();
	}
	free_page((unsigned long)words);
	return done ?: err;
}

static int edit_reset(struct np_settings *settings, void *multiplier,
		      struct np_error *why)
{
	settings->reset = true;
	if (multiplier)
		settings->multiplier = *(unsigned int *)multiplier;
	return 0;
}

/* "echo 123" also writes four bytes, but a usable multiplier has a zero. */
static bool is_text(const u8 *bytes, size_t size)
{
	return !memchr(bytes, 0, size) && !memchr(bytes, 0xff, size);
}

static ssize_t profile_write(struct file *file, const char __user *buffer,
			     size_t count, loff_t *pos)
{
	unsigned int multiplier;
	bool scale = false;

	if (count == sizeof(multiplier)) {
		if (copy_from_user(&multiplier, buffer, count))
			return -EFAULT;
		scale = !is_text((u8 *)&multiplier, count);
	}
	return np_control_change(edit_reset, scale ? &multiplier : NULL) ?:
									   count;
}

static int profile_open(struct inode *inode, struct file *file)
{
	return (file->f_mode & FMODE_WRITE) && !np_privileged(file) ? -EPERM :
								      0;
}

static const struct proc_ops profile_ops = {
	.proc_open = profile_open,
	.proc_read = profile_read,
	.proc_write = profile_write,
	.proc_lseek = default_llseek,
};

static struct proc_dir_entry *create_entry(struct proc_dir_entry *parent)
{
	struct proc_dir_entry *entry;

	entry = proc_create("profile", 0644, parent, &profile_ops);
	if (entry)
		proc_set_size(entry, entry_size);
	return entry;
}

static int create_entries(void)
{
	entry_size = file_size();
	own_entry = create_entry(np_proc_dir);
	if (np_kernel_owns_proc_profile())
		return own_entry ? 0 : -ENOMEM;
	root_entry = create_entry(NULL);
	return own_entry && root_entry ? 0 : -ENOMEM;
}

void np_profile_remove(void)
{
	proc_remove(root_entry);
	proc_remove(own_entry);
	root_entry = NULL;
	own_entry = NULL;
}

/*
 * An inode keeps the size that it was made with, so a new size takes new
 * entries.  That also fails the reads of whoever has the old step.
 */
void np_profile_resize(void)
{
	mutex_lock(&entries_lock);
	if (entry_size != file_size()) {
		np_profile_remove();
		/* Out of memory: try again at the next change. */
		if (create_entries())
			entry_size = 0;
	}
	mutex_unlock(&entries_lock);
}

int __init np_profile_create(void)
{
	int err = create_entries();

	if (err)
		np_profile_remove();
	return err;
}
