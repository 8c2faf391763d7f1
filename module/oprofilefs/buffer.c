// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "core/access.h"
#include "oprofilefs/buffer.h"
#include "oprofilefs/client.h"
#include "oprofilefs/node.h"
#include "record/stream.h"

/* What the words that "buffer" has handed out have said. */
struct context {
	unsigned long cpu, mode, tid, exe, tgid, cookie;
	bool has_cookie;
	bool in_trace;
};

static struct context handed_out;

/* Takes in the record at @word, and returns the next. */
static const unsigned long *follow(struct context *context,
				   const unsigned long *word)
{
	if (word[0] != NP_ESCAPE)
		return word + 2;

	switch (word[1]) {
	case NP_CODE_CPU:
		*context = (struct context){ .cpu = word[2] };
		return word + 3;
	case NP_CODE_TASK:
		context->tid = word[2];
		context->exe = word[3];
		context->tgid = word[6];
		return word + 7;
	case NP_CODE_COOKIE:
		context->cookie = word[2];
		context->has_cookie = true;
		return word + 3;
	case NP_CODE_KERNEL:
	case NP_CODE_USER:
		context->mode = word[1];
		break;
	case NP_CODE_TRACE_BEGIN:
		context->in_trace = true;
		break;
	}
	return word + 2;
}

static bool is_code(const unsigned long *word, enum np_code code)
{
	return word[0] == NP_ESCAPE && word[1] == code;
}

/* What follows needs nothing that came before. */
static bool starts_afresh(const unsigned long *word)
{
	return is_code(word, NP_CODE_CPU) ||
	       is_code(word, NP_CODE_MODULE_LOADED);
}

/* Makes the next sample bring its whole context, not just what changes. */
static void restate(struct np_event_buffer *in, struct context *context)
{
	const unsigned long *word = (unsigned long *)in->unread;
	unsigned long words[NP_HEADROOM];
	struct np_encoder encoder = { .next = words };
	size_t size;

	while (*word == NP_ESCAPE)
		word = follow(context, word);
	np_encode_value(&encoder, NP_CODE_CPU, context->cpu);
	if (context->in_trace)
		np_encode_code(&encoder, NP_CODE_TRACE_BEGIN);
	np_encode_code(&encoder, context->mode);
	np_encode_task(&encoder, context->tid, context->exe, context->tgid);
	if (context->has_cookie)
		np_encode_value(&encoder, NP_CODE_COOKIE, context->cookie);

	size = (encoder.next - words) * sizeof(long);
	in->unread = (char *)word - size;
	memcpy(in->unread, words, size);
}

/*
 * OProfile's daemon forgets the context at every read, and takes a pair for a
 * sample unless it has seen its trace begin.  So a read ends with a whole
 * sample, and the next one starts by restating the context.  Only a read too
 * short for that gets bare records.
 */
static ssize_t read_part(struct np_event_buffer *in, char __user *to,
			 size_t words)
{
	const unsigned long *first = (unsigned long *)in->unread;
	const unsigned long *word = first, *next, *cut = NULL;
	struct context context = handed_out, ahead = handed_out;
	size_t size;

	/* There are more than @words words, so @next is never the end. */
	while ((next = follow(&ahead, word)) <= first + words) {
		bool ends_sample =
			*word != NP_ESCAPE &&
			(!ahead.in_trace || is_code(next, NP_CODE_TRACE_BEGIN));

		if (ends_sample || starts_afresh(next))
			cut = next;
		if (cut == next || !cut)
			context = ahead;
		word = next;
	}
	size = ((cut ?: word) - first) * sizeof(long);
	if (!size)
		return -EINVAL;
	if (copy_to_user(to, first, size))
		return -EFAULT;
	handed_out = context;
	in->unread += size;
	if (cut && !starts_afresh(cut))
		restate(in, &context);
	return size;
}

/* -EAGAIN if the reader must wait. */
static ssize_t take(struct np_drain *drain, char __user *to, size_t count,
		    bool impatient)
{
	struct np_event_buffer *in = &drain->out;
	size_t size = np_unread_bytes(in);

	if (!drain->ready && !(impatient && size))
		return -EAGAIN;
	if (count < size)
		return read_part(in, to, count / sizeof(long));
	if (copy_to_user(to, in->unread, size))
		return -EFAULT;
	in->unread += size;
	WRITE_ONCE(drain->ready, false);
	return size;
}

static ssize_t buffer_read(struct file *file, char __user *to, size_t count,
			   loff_t *pos)
{
	struct np_session *session = file->private_data;
	bool impatient = file->f_flags & O_NONBLOCK;
	struct np_drain *drain = &session->drain;
	ssize_t size;

	while (count) {
		if (mutex_lock_interruptible(&drain->lock))
			return -ERESTARTSYS;
		size = take(drain, to, count, impatient);
		mutex_unlock(&drain->lock);

		if (size != -EAGAIN || impatient)
			return size;
		/* The old daemon counts on EINTR to act on its signals. */
		if (wait_event_interruptible(drain->reader_wait,
					     READ_ONCE(drain->ready)))
			return -EINTR;
	}
	return 0;
}

static int reader_open(struct inode *inode, struct file *file)
{
	bool stream = file->f_op->write;
	int err;

	if (!np_privileged(file))
		return -EPERM;
	if (mutex_lock_interruptible(&np_files.lock))
		return -ERESTARTSYS;
	err = np_files_claim(file, np_node_of(inode)->name);
	file->private_data = np_files.session;
	if (!err && !(stream && file->f_mode & FMODE_WRITE)) {
		err = np_files_set_up(file, stream);
		if (err)
			np_files_release();
	}
	mutex_unlock(&np_files.lock);
	return err ?: stream_open(inode, file);
}

static ssize_t stream_write(struct file *file, const char __user *from,
			    size_t count, loff_t *pos)
{
	struct np_error why = {};
	ssize_t size = np_stream_write(file, from, count, &why);

	if (why.text[0] && size < 0) {
		mutex_lock(&np_files.lock);
		np_files.error = why;
		mutex_unlock(&np_files.lock);
	}
	return size;
}

static int reader_release(struct inode *inode, struct file *file)
{
	mutex_lock(&np_files.lock);
	np_files_release();
	mutex_unlock(&np_files.lock);
	return 0;
}

const struct file_operations np_buffer_fops = {
	.open = reader_open,
	.read = buffer_read,
	.poll = np_stream_poll,
	.release = reader_release,
};

const struct file_operations np_stream_fops = {
	.open = reader_open,
	.read = np_stream_read,
	.write = stream_write,
	.unlocked_ioctl = np_stream_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.poll = np_stream_poll,
	.release = reader_release,
};
