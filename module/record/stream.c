// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/pagemap.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>

#include "record/pin.h"
#include "record/stream.h"

#define MAX_SETTINGS_SIZE 16384

/* -EAGAIN if the reader must wait, or fault in *@wanted bytes. */
static ssize_t take(struct np_drain *drain, char __user *to, size_t count,
		    size_t *wanted)
{
	struct np_event_buffer *in = &drain->out;
	struct np_read read = { to, count };
	ssize_t size = -EAGAIN;
	size_t more;

	if (!np_unread_bytes(in) && !in->eof && drain->backlog)
		np_drain_backlog(drain, &read);

	more = min(read.room - read.filled, np_unread_bytes(in));
	if (more && np_read_add(&read, in->unread, more))
		in->unread += more;
	if (read.filled) {
		size = read.filled;
	} else if (more) {
		*wanted = more;
	} else if (in->eof || drain->ended) {
		in->eof = NULL;
		size = 0;
	}
	WRITE_ONCE(drain->ready, np_unread_bytes(in) || in->eof ||
					 drain->ended || drain->backlog);
	return size;
}

ssize_t np_stream_read(struct file *file, char __user *to, size_t count,
		       loff_t *pos)
{
	struct np_session *session = file->private_data;
	struct np_drain *drain = &session->drain;

	while (count) {
		size_t wanted = 0;
		ssize_t size;

		if (mutex_lock_interruptible(&drain->lock))
			return -ERESTARTSYS;
		size = take(drain, to, count, &wanted);
		mutex_unlock(&drain->lock);

		if (size != -EAGAIN)
			return size;
		if (wanted && fault_in_writeable(to, wanted))
			return -EFAULT;
		if (!wanted && file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(drain->reader_wait,
					     READ_ONCE(drain->ready)) ||
		    fatal_signal_pending(current))
			return -ERESTARTSYS;
	}
	return 0;
}

__poll_t np_stream_poll(struct file *file, poll_table *table)
{
	struct np_session *session = file->private_data;

	poll_wait(file, &session->drain.reader_wait, table);
	return READ_ONCE(session->drain.ready) ? EPOLLIN | EPOLLRDNORM : 0;
}

static long keep_error(struct np_session *session, long result,
		       const struct np_error *why)
{
	if (result < 0) {
		spin_lock(&session->error_lock);
		session->error = *why;
		spin_unlock(&session->error_lock);
	}
	return result;
}

static int set_up_from(struct file *file, char *words, struct np_error *why)
{
	struct np_session_settings *settings =
		kmalloc(sizeof(*settings), GFP_KERNEL);
	int err;

	if (!settings)
		return np_fail(why, -ENOMEM, "no memory for the settings");
	np_default_settings(settings);
	err = np_parse_session_settings(settings, words, why);
	if (!err)
		err = np_session_set_up(file->private_data, file, settings,
					true, why);
	kfree(settings);
	return err;
}

static int take_settings(struct file *file, const char __user *from,
			 size_t count, struct np_error *why)
{
	char *words;
	int err;

	if (count > MAX_SETTINGS_SIZE)
		return np_fail(why, -E2BIG, "the settings may have %u bytes",
			       MAX_SETTINGS_SIZE);
	words = memdup_user_nul(from, count);
	if (IS_ERR(words))
		return np_fail(why, PTR_ERR(words), "cannot read the settings");
	err = set_up_from(file, words, why);
	kfree(words);
	return err;
}

ssize_t np_stream_write(struct file *file, const char __user *from,
			size_t count, struct np_error *why)
{
	int err = take_settings(file, from, count, why);

	return keep_error(file->private_data, err, why) ?: count;
}

static long give_error(struct np_session *session, char __user *to)
{
	char text[NP_ERROR_SIZE];

	static_assert(sizeof(text) == sizeof(session->error.text));
	spin_lock(&session->error_lock);
	strscpy_pad(text, session->error.text, sizeof(text));
	spin_unlock(&session->error_lock);
	return copy_to_user(to, text, sizeof(text)) ? -EFAULT : 0;
}

/*
 * Whoever opens the descriptor anew meets the file's own permissions, but not
 * those of its directories.  A user gets as much from /proc/PID/exe, but must not
 * get to write to another's library this way.
 */
static bool may_have(const struct np_session *session, const struct file *file,
		     const struct path *path)
{
	const struct inode *inode = d_inode(path->dentry);

	if (!session->is_user)
		return file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN);
	return uid_eq(inode->i_uid, file->f_cred->fsuid) ||
	       !(inode->i_mode & 0022);
}

/* O_PATH asks nothing of the file's filesystem, in opening or in closing. */
static long give_file(struct np_session *session, const struct file *file,
		      const u64 __user *from)
{
	struct file *opened = ERR_PTR(-EPERM);
	struct path path;
	u64 cookie;
	int fd;

	if (copy_from_user(&cookie, from, sizeof(cookie)))
		return -EFAULT;
	if (cookie != (unsigned long)cookie ||
	    !np_session_get_path(session, cookie, &path))
		return -ENOENT;
	if (may_have(session, file, &path))
		opened = dentry_open(&path, O_PATH, file->f_cred);
	np_pin_put(&path);
	if (IS_ERR(opened))
		return PTR_ERR(opened);

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(opened);
	else
		fd_install(fd, opened);
	return fd;
}

static noinline long start(struct np_session *session)
{
	struct np_error why = {};

	return keep_error(session, np_session_start(session, NULL, &why), &why);
}

long np_stream_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	struct np_session *session = file->private_data;

	switch (request) {
	case NP_IOC_START:
		return start(session);
	case NP_IOC_STOP:
		np_session_stop(session);
		return 0;
	case NP_IOC_DUMP:
		np_session_dump(session);
		return 0;
	case NP_IOC_ERROR:
		return give_error(session, (char __user *)arg);
	case NP_IOC_FILE:
		return give_file(session, file, (const u64 __user *)arg);
	default:
		return -ENOTTY;
	}
}
