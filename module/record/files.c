// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/proc_fs.h>

#include "core/access.h"
#include "core/proc.h"
#include "record/files.h"
#include "record/pin.h"
#include "record/registry.h"
#include "record/stream.h"

/* Who may have a session is decided when it is opened. */
#define STREAM_MODE 0666

static int open_session(struct inode *inode, struct file *file)
{
	struct np_session *session;
	struct np_error why;

	if (!np_privileged(file) && !np_users_allowed())
		return -EPERM;
	/* procfs would revoke the file at unload, and end a recording unasked. */
	if (!try_module_get(THIS_MODULE))
		return -ENOENT;
	session = np_registry_open(file, "stream", &why);
	if (IS_ERR(session)) {
		module_put(THIS_MODULE);
		return PTR_ERR(session);
	}
	file->private_data = session;
	return stream_open(inode, file);
}

static int release_session(struct inode *inode, struct file *file)
{
	np_registry_close(file->private_data);
	module_put(THIS_MODULE);
	return 0;
}

static ssize_t write_settings(struct file *file, const char __user *from,
			      size_t count, loff_t *pos)
{
	struct np_error why = {};
	ssize_t size = np_stream_write(file, from, count, &why);

	if (size >= 0)
		np_registry_feature(file->private_data, false);
	return size;
}

static const struct proc_ops stream_ops = {
	.proc_open = open_session,
	.proc_read = np_stream_read,
	.proc_write = write_settings,
	.proc_poll = np_stream_poll,
	.proc_ioctl = np_stream_ioctl,
#ifdef CONFIG_COMPAT
	.proc_compat_ioctl = np_stream_ioctl,
#endif
	.proc_release = release_session,
};

int np_record_init(void)
{
	int err = np_buffers_register();

	if (err)
		return err;
	if (!proc_create_single("recorders", 0444, np_proc_dir,
				np_registry_show))
		goto unregister;
	if (proc_create("stream", STREAM_MODE, np_proc_dir, &stream_ops))
		return 0;
	remove_proc_entry("recorders", np_proc_dir);
unregister:
	np_buffers_unregister();
	return -ENOMEM;
}

void np_record_exit(void)
{
	remove_proc_entry("stream", np_proc_dir);
	remove_proc_entry("recorders", np_proc_dir);
	np_registry_exit();
	np_watchers_exit();
	np_pins_exit();
	np_buffers_unregister();
}
