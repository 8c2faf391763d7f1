// SPDX-License-Identifier: GPL-2.0
/* /dev/stuck_mmap, whose mmap holds the caller's mmap_lock until it is killed. */

#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/sched/signal.h>

static int sleep_until_killed(struct file *file, struct vm_area_struct *vma)
{
	while (!fatal_signal_pending(current))
		schedule_timeout_killable(MAX_SCHEDULE_TIMEOUT);
	return -EINTR;
}

static const struct file_operations stuck_fops = {
	.owner = THIS_MODULE,
	.mmap = sleep_until_killed,
};

static struct miscdevice stuck_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "stuck_mmap",
	.fops = &stuck_fops,
};
module_misc_device(stuck_device);

MODULE_DESCRIPTION("A driver that sleeps in mmap, for the tests");
MODULE_LICENSE("GPL");
