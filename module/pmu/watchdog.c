// SPDX-License-Identifier: GPL-2.0
/*
 * A pause belongs to a descriptor, so it ends however its process does.  User
 * space could not see to that, nor tell when the watchdog can have a counter again.
 * The sysctl is the only switch that a module can reach.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/proc_fs.h>
#include <linux/user_namespace.h>
#include <linux/workqueue.h>

#include "core/proc.h"
#include "pmu/hardware.h"
#include "pmu/watchdog.h"
#include "uapi/watchdog.h"

#define SYSCTL_PATH "/proc/sys/kernel/nmi_watchdog"

/* Covers the next two.  It is taken before the hardware mutex. */
static DEFINE_MUTEX(watchdog_lock);
static unsigned int nr_pauses;
/* Open for as long as the watchdog is off by our doing. */
static struct file *sysctl;

/* Returns 1 or 0, or an error. */
static int watchdog_is_on(void)
{
	struct file *file;
	loff_t pos = 0;
	ssize_t size;
	char value;

	/* Any other kind takes no counter. */
	if (!IS_ENABLED(CONFIG_HARDLOCKUP_DETECTOR_PERF))
		return 0;
	file = filp_open(SYSCTL_PATH, O_RDONLY, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	size = kernel_read(file, &value, sizeof(value), &pos);
	fput(file);
	return size > 0 ? value == '1' : size;
}

/* A sysctl checks its writer, who may be a worker by now. */
static int write_sysctl(struct file *file, char value)
{
	const struct cred *saved = override_creds(file->f_cred);
	loff_t pos = 0;
	ssize_t size = kernel_write(file, &value, sizeof(value), &pos);

	revert_creds(saved);
	return size < 0 ? size : 0;
}

static int turn_off(void)
{
	struct file *file;
	int err = watchdog_is_on();

	if (err <= 0)
		return err;
	file = filp_open(SYSCTL_PATH, O_WRONLY, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	err = write_sysctl(file, '0');
	if (err) {
		fput(file);
		return err;
	}
	pr_info("%s[%d] paused the NMI watchdog\n", current->comm,
		task_tgid_nr(current));
	if (sysctl)
		fput(sysctl);
	sysctl = file;
	return 0;
}

/* While pmu is held the watchdog would get no counter, and never ask again. */
static void restore(struct work_struct *work)
{
	int err;

	mutex_lock(&watchdog_lock);
	if (sysctl && !nr_pauses && np_hardware_bar_pmu(work)) {
		err = write_sysctl(sysctl, '1');
		np_hardware_unbar_pmu();
		if (err)
			pr_warn("cannot turn the NMI watchdog on again: error %d\n",
				err);
		fput(sysctl);
		sysctl = NULL;
	}
	mutex_unlock(&watchdog_lock);
}

static DECLARE_WORK(restore_work, restore);

static int watchdog_open(struct inode *inode, struct file *file)
{
	if (!file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return -EPERM;
	/* It says whether this descriptor is among nr_pauses. */
	file->private_data = NULL;
	return 0;
}

static long watchdog_ioctl(struct file *file, unsigned int command,
			   unsigned long argument)
{
	long result;

	if (command != NP_IOC_PAUSE_WATCHDOG)
		return -ENOTTY;
	mutex_lock(&watchdog_lock);
	result = turn_off();
	if (!result && !file->private_data) {
		file->private_data = &nr_pauses;
		nr_pauses++;
	}
	result = result ?: !!sysctl;
	mutex_unlock(&watchdog_lock);
	return result;
}

static int watchdog_release(struct inode *inode, struct file *file)
{
	if (!file->private_data)
		return 0;
	mutex_lock(&watchdog_lock);
	nr_pauses--;
	mutex_unlock(&watchdog_lock);
	restore(&restore_work);
	return 0;
}

static const struct proc_ops watchdog_ops = {
	.proc_open = watchdog_open,
	.proc_ioctl = watchdog_ioctl,
#ifdef CONFIG_COMPAT
	.proc_compat_ioctl = watchdog_ioctl,
#endif
	.proc_lseek = noop_llseek,
	.proc_release = watchdog_release,
};

int __init np_watchdog_init(void)
{
	return proc_create("watchdog", 0200, np_proc_dir, &watchdog_ops) ?
		       0 :
		       -ENOMEM;
}

/* Removing the file releases its descriptors. */
void np_watchdog_exit(void)
{
	remove_proc_entry("watchdog", np_proc_dir);
	flush_work(&restore_work);
}
